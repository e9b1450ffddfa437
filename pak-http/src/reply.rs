//! What every response has, and the responses that hold no file.

use std::fmt::Display;

use headers::{ContentLength, HeaderMapExt};
use http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, VARY, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderMap, HeaderValue, Response, StatusCode};

use crate::body::ResponseBody;

pub(crate) type Reply = Response<ResponseBody>;

/// Room for the headers of a file, so that the map does not grow.
const USUAL_HEADERS: usize = 12;

pub(crate) fn new(status: StatusCode) -> Reply {
    let mut headers = HeaderMap::with_capacity(USUAL_HEADERS);
    headers.insert(CACHE_CONTROL, const { HeaderValue::from_static("no-cache") });
    headers.insert(X_CONTENT_TYPE_OPTIONS, const { HeaderValue::from_static("nosniff") });
    let mut reply = Reply::default();
    *reply.status_mut() = status;
    *reply.headers_mut() = headers;
    reply
}

/// An error whose body is only the name of its status, so that it reveals nothing.
pub(crate) fn error(status: StatusCode) -> Reply {
    let body = ResponseBody::of_text(status.canonical_reason().unwrap_or_default());
    let mut reply = new(status);
    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    headers.typed_insert(ContentLength(body.len()));
    *reply.body_mut() = body;
    reply
}

/// An error that a request with other headers might not get.
pub(crate) fn refusal(status: StatusCode, vary: HeaderValue) -> Reply {
    let mut reply = error(status);
    reply.headers_mut().insert(VARY, vary);
    reply
}

pub(crate) fn not_modified() -> Reply {
    new(StatusCode::NOT_MODIFIED).map(|_| ResponseBody::omitted())
}

pub(crate) fn method_not_allowed() -> Reply {
    let mut reply = error(StatusCode::METHOD_NOT_ALLOWED);
    reply.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
    reply
}

/// A 500. The cause names paths on the server, so it goes only to the log.
pub(crate) fn failure(cause: &dyn Display) -> Reply {
    tracing::error!("{cause}");
    error(StatusCode::INTERNAL_SERVER_ERROR)
}
