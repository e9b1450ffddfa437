//! Adding or removing a URL's trailing slash, so that a page's relative URLs work.

use std::fmt::Display;

use headers::{ContentLength, HeaderMapExt};
use http::header::LOCATION;
use http::{StatusCode, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::reply::{self, Reply};

/// A backslash is encoded too, because browsers treat it as a slash.
const UNSAFE: &AsciiSet = &CONTROLS.add(b'\\');

/// Redirects `/docs` to `/docs/`, followed by `page`.
pub(crate) fn add(uri: &Uri, page: &str) -> Reply {
    redirect(format!("./{}/{page}", last_segment(uri.path())), uri)
}

/// Redirects `/about/` to `/about`.
pub(crate) fn remove(uri: &Uri) -> Reply {
    let path = uri.path();
    redirect(format!("../{}", last_segment(path.strip_suffix('/').unwrap_or(path))), uri)
}

fn last_segment(path: &str) -> impl Display {
    utf8_percent_encode(path.rsplit('/').next().unwrap_or_default(), UNSAFE)
}

/// The target is relative, which keeps any prefix that a router or proxy took off. It starts with
/// a dot, so nothing in the request can be read as a scheme or a host.
fn redirect(mut location: String, uri: &Uri) -> Reply {
    if let Some(query) = uri.query() {
        location.push('?');
        location.extend(utf8_percent_encode(query, CONTROLS));
    }
    let mut reply = reply::new(StatusCode::PERMANENT_REDIRECT);
    let headers = reply.headers_mut();
    headers.insert(LOCATION, location.try_into().expect("all but printable ASCII was encoded"));
    headers.typed_insert(ContentLength(0));
    reply
}
