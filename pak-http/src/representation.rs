//! From the chosen form to a response: its validators, and all or part of its bytes.

use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use headers::{ContentLength, ContentRange, HeaderMapExt, LastModified};
use http::header::{ACCEPT_RANGES, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, VARY};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};

use crate::ResponseBody;
use crate::accept::Coding;
use crate::conditional::Validators;
use crate::fingerprint::Fingerprint;
use crate::form::Form;
use crate::range::{self, Selection};
use crate::reply::{self, Reply};

const FOR_A_YEAR: HeaderValue = HeaderValue::from_static("max-age=31536000, immutable");

/// What is said of a file, whichever form it is sent in.
pub(crate) struct Representation {
    pub media_type: HeaderValue,
    pub vary: HeaderValue,
    pub role: Role,
}

/// What a file is to the URL that was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Changing,
    Immutable,
    /// The page that says that there is nothing, and so nothing to validate or take part of.
    NotFound,
}

impl Representation {
    pub fn into_reply(self, form: Form, fingerprint: Arc<Fingerprint>, request: &Parts) -> Reply {
        let mut reply = if self.role == Role::NotFound {
            let mut page = content(form, fingerprint, Selection::Whole, self.media_type);
            *page.status_mut() = StatusCode::NOT_FOUND;
            page
        } else {
            conditional(form, fingerprint, self.media_type, request)
        };
        if self.role == Role::Immutable && !reply.status().is_client_error() {
            reply.headers_mut().insert(CACHE_CONTROL, FOR_A_YEAR);
        }
        reply.headers_mut().insert(VARY, self.vary);
        reply
    }
}

/// As much of the form as the request's conditions and ranges call for.
fn conditional(
    form: Form,
    fingerprint: Arc<Fingerprint>,
    media_type: HeaderValue,
    request: &Parts,
) -> Reply {
    let validators = Validators { tag: fingerprint.tag.clone(), modified: modified(&form) };
    let mut reply = match validators.check_preconditions(&request.headers) {
        Ok(()) => {
            let selection = select(&form, &validators, request);
            content(form, fingerprint, selection, media_type)
        }
        Err(StatusCode::NOT_MODIFIED) => reply::not_modified(),
        Err(status) => reply::refusal(status),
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

/// HTTP has no dates before 1970, and forbids a `Last-Modified` in the future.
fn modified(form: &Form) -> Option<SystemTime> {
    let is_plausible = |time: &_| (SystemTime::UNIX_EPOCH..=SystemTime::now()).contains(time);
    form.file.metadata().modified().filter(is_plausible)
}

fn select(form: &Form, validators: &Validators, request: &Parts) -> Selection {
    if request.method != Method::GET || form.has_script() {
        return Selection::Whole;
    }
    match range::select(&request.headers, form.len()) {
        // `Content-Encoding` would claim that the multipart wrapping is compressed too.
        Selection::Several(_) if form.coding != Coding::Identity => Selection::Whole,
        // Each step backwards would decode from the start again.
        Selection::Several(_) if form.file.stored().is_some() => Selection::Whole,
        selection if validators.allow_range(&request.headers) => selection,
        _ => Selection::Whole,
    }
}

fn content(
    form: Form,
    fingerprint: Arc<Fingerprint>,
    selection: Selection,
    mut media_type: HeaderValue,
) -> Reply {
    let (size, coding) = (form.len(), form.coding);
    let mut reply = reply::new(match selection {
        Selection::Whole => StatusCode::OK,
        _ => StatusCode::PARTIAL_CONTENT,
    });
    let pieces = match selection {
        Selection::Whole => form.pieces(&(0..size)).into(),
        Selection::One(range) => {
            reply.headers_mut().typed_insert(content_range(&range, size));
            form.pieces(&range).into()
        }
        Selection::Several(ranges) => {
            let pieces;
            (media_type, pieces) = range::multipart(&ranges, &form, &media_type, &fingerprint.tag);
            pieces
        }
        Selection::Unsatisfiable => {
            let mut reply = reply::refusal(StatusCode::RANGE_NOT_SATISFIABLE);
            reply.headers_mut().typed_insert(ContentRange::unsatisfied_bytes(size));
            return reply;
        }
    };
    let body = ResponseBody::new(form.file, fingerprint, pieces);

    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, media_type);
    headers.typed_insert(ContentLength(body.len()));
    if coding != Coding::Identity {
        headers.insert(CONTENT_ENCODING, HeaderValue::from_static(coding.token()));
    }
    *reply.body_mut() = body;
    reply
}

fn content_range(range: &Range<u64>, size: u64) -> ContentRange {
    ContentRange::bytes(range.clone(), size).expect("a selected range is never empty")
}
