//! Conditional requests (RFC 9110, section 13).

use std::time::SystemTime;

use headers::{Header, HeaderMapExt, IfModifiedSince, IfUnmodifiedSince};
use http::header::{IF_MATCH, IF_NONE_MATCH, IF_RANGE};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

/// What a client's copy is compared with.
pub(crate) struct Validators {
    pub tag: HeaderValue,
    pub modified: Option<SystemTime>,
}

impl Validators {
    /// Steps 1 to 4 of section 13.2.2. A date counts only where no tag was sent.
    pub fn check_preconditions(&self, request: &HeaderMap) -> Result<(), StatusCode> {
        let is_as_expected = if request.contains_key(IF_MATCH) {
            members(request, IF_MATCH).any(|sent| self.matches(sent))
        } else {
            self.with_date::<IfUnmodifiedSince>(request)
                .is_none_or(|(time, since)| since.precondition_passes(time))
        };
        if !is_as_expected {
            return Err(StatusCode::PRECONDITION_FAILED);
        }
        let is_modified = if request.contains_key(IF_NONE_MATCH) {
            !members(request, IF_NONE_MATCH)
                .any(|sent| self.matches(sent.strip_prefix(b"W/").unwrap_or(sent)))
        } else {
            self.with_date::<IfModifiedSince>(request)
                .is_none_or(|(time, since)| since.is_modified(time))
        };
        if is_modified { Ok(()) } else { Err(StatusCode::NOT_MODIFIED) }
    }

    /// Step 5: whether the part that the client has, if any, is of this very version.
    ///
    /// A date is no proof, as a file may have changed twice within its second. Every client that
    /// has a date was sent the tag too.
    pub fn allow_range(&self, request: &HeaderMap) -> bool {
        request.get(IF_RANGE).is_none_or(|sent| sent == self.tag)
    }

    fn with_date<H: Header>(&self, request: &HeaderMap) -> Option<(SystemTime, H)> {
        Some((self.modified?, request.typed_get()?))
    }

    fn matches(&self, sent: &[u8]) -> bool {
        sent == b"*" || sent == self.tag.as_bytes()
    }
}

/// Splits a list of tags. The `headers` crate is not used for this, because in a debug build its
/// parser panics if a tag holds a space.
fn members(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    request.get_all(name).into_iter().flat_map(|line| {
        let mut is_quoted = false;
        let ends_member = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            byte == b',' && !is_quoted
        };
        line.as_bytes().split(ends_member).map(<[u8]>::trim_ascii)
    })
}
