//! Getting a browser to a trailing slash, or off one, so that a page's relative URLs work.

use std::fmt::Display;
use std::io::{self, Read};

use headers::{ContentLength, HeaderMapExt};
use http::header::LOCATION;
use http::request::Parts;
use http::{StatusCode, Uri};
use pak_core::AssetReader;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::reply::{self, Reply};

/// Redirects from inside the page, for when only the browser knows its address.
///
/// It goes at the end, where it cannot upset the doctype. By then the page's own scripts may have
/// changed `location`, so it goes by the address that was loaded.
pub(crate) const SCRIPT: &str = "<script>{\
    const url=new URL(performance.getEntriesByType('navigation')[0].name);\
    if(!url.pathname.endsWith('/')){url.pathname+='/';url.hash||=location.hash;location.replace(url)}\
    }</script>\n";

/// Browsers take a backslash for a slash.
const UNSAFE: &AsciiSet = &CONTROLS.add(b'\\');

/// Redirects `/docs` to `/docs/`.
pub(crate) fn add(uri: &Uri) -> Reply {
    redirect(format!("./{}/", last_segment(uri.path())), uri)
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

/// Whether a router may have made this request's `/` out of a bare mount point such as `/ui`.
/// Routers leave extensions on a request; one that comes straight from a server has none.
pub(crate) fn may_be_hidden(request: &Parts) -> bool {
    request.uri.path() == "/" && !request.extensions.is_empty()
}

/// At the end of a page in UTF-16, [`SCRIPT`] would show as nonsense.
pub(crate) fn can_take_script(page: &mut AssetReader) -> io::Result<bool> {
    let mut start = Vec::new();
    page.take(2).read_to_end(&mut start)?;
    Ok(!matches!(start[..], [0xff, 0xfe] | [0xfe, 0xff]))
}
