//! From the chosen file to a response: its validators, and all or part of its bytes.

use std::ops::Range;
use std::time::SystemTime;

use headers::{ContentLength, ContentRange, HeaderMapExt, LastModified};
use http::header::{ACCEPT_RANGES, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, VARY};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use pak_core::AssetReader;

use crate::accept::Coding;
use crate::body::Piece;
use crate::conditional::Validators;
use crate::range::{self, Selection};
use crate::reply::{self, Reply};
use crate::{ResponseBody, slash};

const FOR_A_YEAR: HeaderValue = HeaderValue::from_static("max-age=31536000, immutable");

/// A file in the form in which it will be sent.
pub(crate) struct Representation {
    /// The compressed sibling, if there is a coding.
    pub file: AssetReader,
    pub coding: Coding,
    /// Whether [`slash::SCRIPT`] follows the file.
    pub adds_script: bool,
    pub media_type: HeaderValue,
    pub vary: HeaderValue,
    pub is_immutable: bool,
}

impl Representation {
    pub fn into_reply(self, tag: HeaderValue, request: &Parts) -> Reply {
        let validators = Validators { tag, modified: self.modified() };
        let (vary, is_immutable) = (self.vary.clone(), self.is_immutable);
        let mut reply = match validators.check_preconditions(&request.headers) {
            Ok(()) => self.content(&validators, request),
            Err(StatusCode::NOT_MODIFIED) => reply::not_modified(),
            Err(status) => reply::refusal(status),
        };
        let is_refusal = reply.status().is_client_error();
        let headers = reply.headers_mut();
        headers.insert(VARY, vary);
        if !is_refusal {
            headers.insert(ETAG, validators.tag);
            if is_immutable {
                headers.insert(CACHE_CONTROL, FOR_A_YEAR);
            }
        }
        reply
    }

    /// HTTP has no dates before 1970, and forbids a `Last-Modified` in the future.
    fn modified(&self) -> Option<SystemTime> {
        let is_plausible = |time: &_| (SystemTime::UNIX_EPOCH..=SystemTime::now()).contains(time);
        self.file.metadata().modified().filter(is_plausible)
    }

    fn select(&self, validators: &Validators, request: &Parts) -> Selection {
        if request.method != Method::GET || self.adds_script {
            return Selection::Whole;
        }
        match range::select(&request.headers, self.file.metadata().size()) {
            // `Content-Encoding` would claim that the multipart wrapping is compressed too.
            Selection::Several(_) if self.coding != Coding::Identity => Selection::Whole,
            selection if validators.allow_range(&request.headers) => selection,
            _ => Selection::Whole,
        }
    }

    fn content(self, validators: &Validators, request: &Parts) -> Reply {
        let size = self.file.metadata().size();
        let selection = self.select(validators, request);
        let Self { file, coding, mut media_type, .. } = self;
        let mut reply = reply::new(match selection {
            Selection::Whole => StatusCode::OK,
            _ => StatusCode::PARTIAL_CONTENT,
        });
        let body = match selection {
            Selection::Whole => {
                let script = self.adds_script.then(|| Piece::Bytes(slash::SCRIPT.into()));
                ResponseBody::new(file, [Piece::File(0..size)].into_iter().chain(script))
            }
            Selection::One(range) => {
                reply.headers_mut().typed_insert(content_range(&range, size));
                ResponseBody::new(file, [Piece::File(range)])
            }
            Selection::Several(ranges) => {
                let pieces;
                (media_type, pieces) =
                    range::multipart(&ranges, size, &media_type, &validators.tag);
                ResponseBody::new(file, pieces)
            }
            Selection::Unsatisfiable => {
                let mut reply = reply::refusal(StatusCode::RANGE_NOT_SATISFIABLE);
                reply.headers_mut().typed_insert(ContentRange::unsatisfied_bytes(size));
                return reply;
            }
        };

        let headers = reply.headers_mut();
        headers.insert(CONTENT_TYPE, media_type);
        headers.typed_insert(ContentLength(body.len()));
        headers.insert(ACCEPT_RANGES, const { HeaderValue::from_static("bytes") });
        if coding != Coding::Identity {
            headers.insert(CONTENT_ENCODING, HeaderValue::from_static(coding.token()));
        }
        if let Some(time) = validators.modified {
            headers.typed_insert(LastModified::from(time));
        }
        *reply.body_mut() = body;
        reply
    }
}

fn content_range(range: &Range<u64>, size: u64) -> ContentRange {
    ContentRange::bytes(range.clone(), size).expect("a selected range is never empty")
}
