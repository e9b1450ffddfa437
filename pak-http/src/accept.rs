//! What a client says that it wants (RFC 9110, section 12.5).

use std::cmp::Reverse;

use http::header::{ACCEPT, ACCEPT_ENCODING};
use http::{HeaderMap, HeaderName};

const SEC_FETCH_MODE: HeaderName = HeaderName::from_static("sec-fetch-mode");

/// A q-value, in thousandths.
type Weight = u16;

/// A way in which a file may have been compressed beforehand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coding {
    Brotli,
    Zstd,
    Gzip,
    Identity,
}

impl Coding {
    /// The usual order of size, which settles ties.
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
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Brotli => Some(".br"),
            Self::Zstd => Some(".zst"),
            Self::Gzip => Some(".gz"),
            Self::Identity => None,
        }
    }

    /// The file that `name` is a sibling of, if it has a sibling's extension.
    pub fn original_of(name: &str) -> Option<&str> {
        Self::ALL.into_iter().find_map(|coding| name.strip_suffix(coding.extension()?))
    }

    fn is_called(self, token: &str) -> bool {
        token.eq_ignore_ascii_case(self.token())
            || (self == Self::Gzip && token.eq_ignore_ascii_case("x-gzip"))
    }
}

/// The codings that the client takes, the most wanted first.
pub(crate) fn codings(request: &HeaderMap) -> impl Iterator<Item = Coding> + use<> {
    let mut named = Coding::ALL.map(|coding| (coding, None));
    let mut others = None;
    for (token, weight) in weighted(request, ACCEPT_ENCODING) {
        if token == "*" {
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
        // Browsers say so only over HTTPS and to localhost. But they ask for HTML by name only
        // when they navigate.
        None => weighted(request, ACCEPT)
            .any(|(media_type, weight)| weight > 0 && media_type.eq_ignore_ascii_case("text/html")),
    }
}

/// The members of a list such as `br, gzip;q=0.5`, but for those whose weight is malformed.
fn weighted(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = (&str, Weight)> {
    let lines = request.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).filter_map(|member| {
        let mut parts = member.split(';').map(str::trim_ascii);
        let token = parts.next()?;
        let q = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('='));
        let q = q.map_or(Ok(1.0), str::parse::<f32>).ok().filter(|q| (0.0..=1.0).contains(q))?;
        Some((token, (q * 1000.0).round() as Weight))
    })
}
