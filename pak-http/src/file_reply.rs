//! The response that sends a file: its validators, and all or part of its bytes.

use std::ops::Range;
use std::time::SystemTime;

use headers::{ContentRange, HeaderMapExt, LastModified};
use http::header::{
    ACCEPT_RANGES, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, ETAG, VARY,
};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};

use crate::accept::Coding;
use crate::body::ResponseBody;
use crate::conditional::Validators;
use crate::range::{self, Selection};
use crate::reply::{self, Reply};
use crate::variant::Variant;

const FOR_A_YEAR: HeaderValue = HeaderValue::from_static("max-age=31536000, immutable");

/// The parts of a response that are the same for every variant of a file.
pub(crate) struct FileReply {
    pub media_type: HeaderValue,
    pub modified: Option<SystemTime>,
    pub vary: HeaderValue,
    pub role: Role,
}

/// Why a file is being sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The URL names it, and may name other bytes later.
    Named,
    /// The URL names it, and will never name other bytes.
    Immutable,
    /// It is the top page of a single-page app, and the URL names no file.
    SpaFallback,
    /// It is the site's 404 page, to which conditions and ranges do not apply.
    NotFoundPage,
}

impl FileReply {
    pub fn build(self, variant: Variant, request: &Parts) -> Reply {
        let mut reply = if self.role == Role::NotFoundPage {
            let mut page = content(variant, Selection::Whole, self.media_type);
            *page.status_mut() = StatusCode::NOT_FOUND;
            page
        } else {
            conditional(variant, self.modified, self.media_type, request)
        };
        if self.role == Role::Immutable && !reply.status().is_client_error() {
            reply.headers_mut().insert(CACHE_CONTROL, FOR_A_YEAR);
        }
        reply.headers_mut().insert(VARY, self.vary);
        reply
    }

    /// The answer to a client that accepts no variant of the file.
    pub fn refuse(self) -> Reply {
        let status = match self.role {
            Role::NotFoundPage => StatusCode::NOT_FOUND,
            _ => StatusCode::NOT_ACCEPTABLE,
        };
        reply::refusal(status, self.vary)
    }
}

/// Sends as much of the variant as the request's conditions and ranges call for.
fn conditional(
    variant: Variant,
    modified: Option<SystemTime>,
    media_type: HeaderValue,
    request: &Parts,
) -> Reply {
    // HTTP has no dates before 1970, and forbids a `Last-Modified` in the future.
    let modified =
        modified.filter(|time| (SystemTime::UNIX_EPOCH..=SystemTime::now()).contains(time));
    let validators = Validators { tag: variant.fingerprint.tag.clone(), modified };
    let mut reply = match validators.check_preconditions(&request.headers) {
        Ok(()) => {
            let selection = select(&variant, &validators, request);
            content(variant, selection, media_type)
        }
        Err(StatusCode::NOT_MODIFIED) => reply::not_modified(),
        Err(status) => reply::error(status),
    };
    let (status, headers) = (reply.status(), reply.headers_mut());
    if status.is_success() {
        headers.insert(ACCEPT_RANGES, const { HeaderValue::from_static("bytes") });
        if let Some(time) = validators.modified {
            headers.typed_insert(LastModified::from(time));
        }
    }
    if !status.is_client_error() {
        headers.insert(ETAG, validators.tag);
    }
    reply
}

fn select(variant: &Variant, validators: &Validators, request: &Parts) -> Selection {
    if request.method != Method::GET {
        return Selection::Whole;
    }
    match range::select(&request.headers, variant.len()) {
        // `Content-Encoding` would claim that the multipart wrapping is compressed too.
        Selection::Several(_) if variant.coding != Coding::Identity => Selection::Whole,
        // Each step backwards would decode from the start again.
        Selection::Several(_) if variant.file.is_compressed() => Selection::Whole,
        selection if validators.allow_range(&request.headers) => selection,
        _ => Selection::Whole,
    }
}

fn content(variant: Variant, selection: Selection, mut media_type: HeaderValue) -> Reply {
    let (size, coding) = (variant.len(), variant.coding);
    let mut reply = reply::new(match selection {
        Selection::Whole => StatusCode::OK,
        _ => StatusCode::PARTIAL_CONTENT,
    });
    let pieces = match selection {
        Selection::Whole => variant.pieces(&(0..size)).into(),
        Selection::One(range) => {
            reply.headers_mut().typed_insert(content_range(&range, size));
            variant.pieces(&range).into()
        }
        Selection::Several(ranges) => {
            let pieces;
            (media_type, pieces) = range::multipart(&ranges, &variant, &media_type);
            pieces
        }
        Selection::Unsatisfiable => {
            let mut reply = reply::error(StatusCode::RANGE_NOT_SATISFIABLE);
            reply.headers_mut().typed_insert(ContentRange::unsatisfied_bytes(size));
            return reply;
        }
    };
    let body = ResponseBody::new(pieces, variant.file, variant.fingerprint);

    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, media_type);
    headers.insert(CONTENT_LENGTH, body.len().into());
    if coding != Coding::Identity {
        headers.insert(CONTENT_ENCODING, HeaderValue::from_static(coding.token()));
    }
    *reply.body_mut() = body;
    reply
}

fn content_range(range: &Range<u64>, size: u64) -> ContentRange {
    ContentRange::bytes(range.clone(), size).expect("a selected range is never empty")
}
