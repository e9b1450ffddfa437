//! What a client says that it wants (RFC 9110, section 12.5).

use std::cmp::Reverse;

use http::header::{ACCEPT, ACCEPT_ENCODING};
use http::{HeaderMap, HeaderName};

const SEC_FETCH_MODE: HeaderName = HeaderName::from_static("sec-fetch-mode");

/// A q-value, in thousandths.
type Weight = u16;

/// A way in which a file may have been compressed beforehand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Coding {
    Brotli,
    Zstd,
    Gzip,
    Identity,
}

impl Coding {
    /// In the usual order of size, smallest first. This order settles ties between q-values.
    const ALL: [Self; 4] = [Self::Brotli, Self::Zstd, Self::Gzip, Self::Identity];

    pub fn token(self) -> &'static str {
        match self {
            Self::Brotli => "br",
            Self::Zstd => "zstd",
            Self::Gzip => "gzip",
            Self::Identity => "identity",
        }
    }

    /// What a sibling in this coding adds to the file's name.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Brotli => ".br",
            Self::Zstd => ".zst",
            Self::Gzip => ".gz",
            Self::Identity => "",
        }
    }

    /// The file that `name` is a sibling of, if it has a sibling's extension.
    pub fn original_of(name: &str) -> Option<&str> {
        let mut compressed = Self::ALL.into_iter().filter(|&coding| coding != Self::Identity);
        compressed.find_map(|coding| name.strip_suffix(coding.extension()))
    }

    fn is_called(self, token: &[u8]) -> bool {
        token.eq_ignore_ascii_case(self.token().as_bytes())
            || (self == Self::Gzip && token.eq_ignore_ascii_case(b"x-gzip"))
    }
}

/// The codings that the client takes, the most wanted first.
pub(crate) fn codings(request: &HeaderMap) -> impl Iterator<Item = Coding> + use<> {
    let mut named = Coding::ALL.map(|coding| (coding, None));
    let mut others = None;
    for (token, weight) in weighted(request, ACCEPT_ENCODING) {
        if token == b"*" {
            others = Some(weight);
        } else if let Some(entry) = named.iter_mut().find(|(coding, _)| coding.is_called(token)) {
            entry.1 = Some(weight);
        }
    }
    // Identity is acceptable unless it is ruled out, and then comes last.
    let mut ranked = named.map(|(coding, weight)| {
        (coding, weight.or(others).unwrap_or(Weight::from(coding == Coding::Identity)))
    });
    ranked.sort_by_key(|&(_, weight)| Reverse(weight));
    ranked.into_iter().filter(|&(_, weight)| weight > 0).map(|(coding, _)| coding)
}

/// Whether the request is for a page to show, rather than for something that a page uses.
pub(crate) fn is_navigation(request: &HeaderMap) -> bool {
    match request.get(SEC_FETCH_MODE) {
        Some(mode) => mode == "navigate",
        // Browsers send that header only over HTTPS and to localhost. Elsewhere a navigation is
        // the only request for which they list `text/html`.
        None => weighted(request, ACCEPT).any(|(media_type, weight)| {
            weight > 0 && media_type.eq_ignore_ascii_case(b"text/html")
        }),
    }
}

/// The members of a list such as `br, gzip;q=0.5`, skipping any whose weight is malformed.
fn weighted(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = (&[u8], Weight)> {
    let lines = request.get_all(name).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).filter_map(|member| {
        let mut parts = member.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
        let token = parts.next()?;
        let q = parts.find_map(|part| part.strip_prefix(b"q=").or(part.strip_prefix(b"Q=")));
        Some((token, q.map_or(Some(1000), parse_weight)?))
    })
}

fn parse_weight(q: &[u8]) -> Option<Weight> {
    let q: f32 = std::str::from_utf8(q).ok()?.parse().ok()?;
    (0.0..=1.0).contains(&q).then(|| (q * 1000.0).round() as Weight)
}
