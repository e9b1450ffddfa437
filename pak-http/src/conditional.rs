//! Conditional requests (RFC 9110, section 13).

use std::time::{Duration, SystemTime};

use headers::{
    ETag, Header, HeaderMapExt, IfMatch, IfModifiedSince, IfNoneMatch, IfRange, IfUnmodifiedSince,
};
use http::header::{IF_MATCH, IF_NONE_MATCH, IF_RANGE};
use http::{HeaderMap, HeaderValue, StatusCode};

/// What a client's copy is compared with.
pub(crate) struct Validators {
    pub tag: HeaderValue,
    pub modified: Option<SystemTime>,
}

impl Validators {
    /// Steps 1 to 4 of section 13.2.2. A date counts only where no tag was sent.
    pub fn check_preconditions(&self, request: &HeaderMap) -> Result<(), StatusCode> {
        let is_as_expected = if request.contains_key(IF_MATCH) {
            request
                .typed_get::<IfMatch>()
                .is_some_and(|tags| tags.precondition_passes(&self.etag()))
        } else {
            self.with_date::<IfUnmodifiedSince>(request)
                .is_none_or(|(time, since)| since.precondition_passes(time))
        };
        if !is_as_expected {
            return Err(StatusCode::PRECONDITION_FAILED);
        }
        let is_news = if request.contains_key(IF_NONE_MATCH) {
            request.typed_get::<IfNoneMatch>().is_none_or(|t| t.precondition_passes(&self.etag()))
        } else {
            self.with_date::<IfModifiedSince>(request)
                .is_none_or(|(time, since)| since.is_modified(time))
        };
        if is_news { Ok(()) } else { Err(StatusCode::NOT_MODIFIED) }
    }

    /// Step 5: whether the part that the client has, if any, is of this very version.
    pub fn allow_range(&self, request: &HeaderMap) -> bool {
        // `IfRange::is_modified` would also pass a later date, where section 13.1.5 wants the same
        // one. And a date is no proof while its second may yet see another edit.
        let is_same_date = |time: SystemTime| {
            time.elapsed().is_ok_and(|age| age >= Duration::from_secs(1))
                && request.typed_get() == Some(IfRange::date(time))
        };
        request
            .get(IF_RANGE)
            .is_none_or(|sent| sent == self.tag || self.modified.is_some_and(is_same_date))
    }

    fn with_date<H: Header>(&self, request: &HeaderMap) -> Option<(SystemTime, H)> {
        Some((self.modified?, request.typed_get()?))
    }

    fn etag(&self) -> ETag {
        ETag::decode(&mut [&self.tag].into_iter()).expect("our own tags are well formed")
    }
}
