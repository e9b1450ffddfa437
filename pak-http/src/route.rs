//! From a URL's path to the file that it names.

use std::borrow::Cow;
use std::io;

use http::Uri;
use pak_core::AssetReader;
use pak_core::name::normalize;
use percent_encoding::percent_decode_str;

use crate::reply::Reply;
use crate::slash;

pub(crate) const INDEX: &str = "index.html";

/// What a request's path leads to.
pub(crate) enum Target<'a> {
    File(Cow<'a, str>, AssetReader),
    Redirect(Reply),
    Nothing,
}

/// Tries the file itself, then its page if URLs are clean, then the folder's index. A trailing
/// slash asks for the index first. `original` is the URI before a router took its prefix off.
pub(crate) fn find<'a>(
    uri: &'a Uri,
    original: Option<&Uri>,
    clean_urls: bool,
    mut open: impl FnMut(&str) -> io::Result<Option<AssetReader>>,
) -> io::Result<Target<'a>> {
    let Some(name) = name_of(uri.path()) else { return Ok(Target::Nothing) };
    let has_slash = uri.path().ends_with('/');
    let page = || (clean_urls && !name.is_empty()).then(|| format!("{name}.html"));

    if !has_slash {
        if let Some(file) = open(&name)? {
            return Ok(Target::File(name, file));
        }
        if let Some(page) = page() {
            if let Some(file) = open(&page)? {
                return Ok(Target::File(page.into(), file));
            }
        }
    }

    let index = if name.is_empty() { INDEX.to_owned() } else { format!("{name}/{INDEX}") };
    if let Some(file) = open(&index)? {
        // Only at the top can a router have added the slash.
        let as_sent = original.filter(|_| uri.path() == "/").unwrap_or(uri);
        return Ok(if as_sent.path().ends_with('/') {
            Target::File(index.into(), file)
        } else {
            Target::Redirect(slash::add(as_sent))
        });
    }

    Ok(match page() {
        Some(page) if has_slash && open(&page)?.is_some() => Target::Redirect(slash::remove(uri)),
        _ => Target::Nothing,
    })
}

/// The stored name that a URL's path spells, if any.
fn name_of(path: &str) -> Option<Cow<'_, str>> {
    let path = path.strip_prefix('/')?;
    let decoded = percent_decode_str(path).decode_utf8().ok()?;
    // The resolver would take these for separators, while browsers, routers and whatever guards
    // a route have taken them for part of a segment.
    let has_encoded_slash =
        decoded.len() < path.len() && decoded.matches('/').count() > path.matches('/').count();
    if has_encoded_slash || decoded.contains('\\') {
        return None;
    }
    match decoded {
        Cow::Borrowed(name) => normalize(name).ok(),
        Cow::Owned(name) => Some(normalize(&name).ok()?.into_owned().into()),
    }
}
