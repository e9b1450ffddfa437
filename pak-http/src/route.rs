//! From a URL's path to the file that it names.

use std::borrow::Cow;
use std::io;

use http::Uri;
use http::request::Parts;
use pak_core::name::normalize;
use percent_encoding::percent_decode_str;

use crate::reply::Reply;
use crate::site::Site;
use crate::slash;
use crate::variant::File;

pub(crate) const INDEX: &str = "index.html";

/// What a request's path leads to.
pub(crate) enum Target<'a> {
    /// The first name that the path may mean: a file, or after a slash the folder's index.
    File(Cow<'a, str>, File),
    /// The page for a clean URL, where no file has the path's own name.
    Page(String, File),
    Redirect(Reply),
    Nothing,
}

/// Tries the file itself, then its page if URLs are clean, then the folder's index. A trailing
/// slash asks for the index first.
pub(crate) fn find<'a>(
    site: &Site,
    request: &'a Parts,
    mut open: impl FnMut(&str) -> io::Result<Option<File>>,
) -> io::Result<Target<'a>> {
    let uri = &request.uri;
    let Some(name) = name_of(uri.path()) else { return Ok(Target::Nothing) };
    let has_slash = uri.path().ends_with('/');
    let page = || (site.clean_urls && !name.is_empty()).then(|| format!("{name}.html"));

    if !has_slash {
        if let Some(file) = open(&name)? {
            return Ok(Target::File(name, file));
        }
        if let Some(page) = page()
            && let Some(file) = open(&page)?
        {
            return Ok(Target::Page(page, file));
        }
    }

    let index = if name.is_empty() { INDEX.to_owned() } else { format!("{name}/{INDEX}") };
    if let Some(file) = open(&index)? {
        return Ok(match bare_mount_point(site, request) {
            Some(original) => {
                let has_route = (site.routes_trailing_slash)(&request.extensions);
                Target::Redirect(slash::add(original, if has_route { "" } else { INDEX }))
            }
            None if has_slash => Target::File(index.into(), file),
            None => Target::Redirect(slash::add(uri, "")),
        });
    }

    Ok(match page() {
        Some(page) if has_slash && open(&page)?.is_some() => Target::Redirect(slash::remove(uri)),
        _ => Target::Nothing,
    })
}

/// The URI that the client sent, if that is `/ui` and a router that mounts the service there has
/// turned it into `/`.
pub(crate) fn bare_mount_point<'a>(site: &Site, request: &'a Parts) -> Option<&'a Uri> {
    if request.uri.path() != "/" {
        return None;
    }
    (site.original_uri)(&request.extensions).filter(|original| !original.path().ends_with('/'))
}

/// The stored name that a URL's path spells, if any.
fn name_of(path: &str) -> Option<Cow<'_, str>> {
    let path = path.strip_prefix('/')?;
    // The resolver would take a backslash or an encoded slash for a separator, while browsers,
    // routers and whatever guards a route have taken it for part of a segment.
    if path.contains('\\') {
        return None;
    }
    if !path.contains('%') {
        return normalize(path).ok();
    }
    let decoded = percent_decode_str(path).decode_utf8().ok()?;
    if decoded.contains('\\') || decoded.matches('/').count() > path.matches('/').count() {
        return None;
    }
    Some(normalize(&decoded).ok()?.into_owned().into())
}
