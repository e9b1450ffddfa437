//! Choosing the file that answers a request, and the variant of it to send.

use std::io::{self, Read, Seek};
use std::time::{Duration, UNIX_EPOCH};

use http::header::VARY;
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use pak_core::{AssetReader, ErrorKind};

use crate::accept::{self, Coding};
use crate::file_reply::{FileReply, Role};
use crate::reply::{self, Reply};
use crate::response_cache::{Key, ResponseCache};
use crate::route::{self, INDEX, Target};
use crate::site::Site;
use crate::variant::{File, Variant};
use crate::{absence, media_type, slash, sniff};

const VARY_BY_CODING: HeaderValue = HeaderValue::from_static("accept-encoding");
const VARY_BY_CODING_AND_NAVIGATION: HeaderValue =
    HeaderValue::from_static("accept-encoding, accept, sec-fetch-mode");

/// What a lookup decides.
pub(crate) enum Outcome {
    /// A file to send, and the key under which its response may be cached.
    File(Variant, FileReply, Option<Key>),
    /// A redirect, an error or a cached response.
    Ready(Reply),
}

/// The lookup of one request.
pub(crate) struct Lookup<'a> {
    pub site: &'a Site,
    pub responses: &'a ResponseCache,
    pub request: &'a Parts,
    /// If not, the lookup fails with [`io::ErrorKind::WouldBlock`] where it would wait for a disk.
    pub may_block: bool,
}

impl Lookup<'_> {
    pub fn run(&self) -> io::Result<Outcome> {
        let Self { site, request, .. } = *self;
        let (name, file) = match route::find(site, request, |name| self.open_visible(name))? {
            Target::File(name, file) => (name, file),
            Target::Redirect(reply) => return Ok(Outcome::Ready(reply)),
            Target::Nothing => return self.fall_back(),
        };
        let role = if site.is_immutable(&name) { Role::Immutable } else { Role::Named };
        if slash::may_be_missing(site, request) {
            let variant = self.variant_with_script(&name, file)?;
            return Ok(self.send(variant, &name, role, VARY_BY_CODING_AND_NAVIGATION));
        }

        let key = Key::new(&name, &file, request);
        if let Some(reply) = key.as_ref().and_then(|key| self.responses.get(key)) {
            return Ok(Outcome::Ready(reply));
        }
        Ok(match self.send(self.variant(&name, file)?, &name, role, VARY_BY_CODING) {
            // A file that must be decompressed has no bytes in the executable to point to.
            Outcome::File(variant, file_reply, _) if variant.bytes.is_some() => {
                Outcome::File(variant, file_reply, key)
            }
            other => other,
        })
    }

    /// Answers a path that names no file: with the app, the site's own 404 page, or a bare 404.
    fn fall_back(&self) -> io::Result<Outcome> {
        let Self { site, request, .. } = *self;
        if !site.spa && site.not_found.is_none() {
            return Ok(Outcome::Ready(reply::error(StatusCode::NOT_FOUND)));
        }
        let vary = if site.spa { VARY_BY_CODING_AND_NAVIGATION } else { VARY_BY_CODING };
        if site.spa
            && accept::is_navigation(&request.headers)
            && let Some(app) = self.open_visible(INDEX)?
        {
            return Ok(self.send(self.variant(INDEX, app)?, INDEX, Role::SpaFallback, vary));
        }
        if let Some(name) = &site.not_found
            && let Some(page) = self.open(name)?
        {
            return Ok(self.send(self.variant(name, page)?, name, Role::NotFoundPage, vary));
        }
        Ok(refuse(StatusCode::NOT_FOUND, vary))
    }

    fn send(&self, variant: Option<Variant>, name: &str, role: Role, vary: HeaderValue) -> Outcome {
        let media_type = self.site.media_type(name);
        match variant {
            Some(variant) => Outcome::File(variant, FileReply { media_type, vary, role }, None),
            None if role == Role::NotFoundPage => refuse(StatusCode::NOT_FOUND, vary),
            None => refuse(StatusCode::NOT_ACCEPTABLE, vary),
        }
    }

    /// The variant of `file` that the client likes best, or `None` if it accepts none of them.
    fn variant(&self, name: &str, mut file: File) -> io::Result<Option<Variant>> {
        if self.is_gzipped_svg(name, &mut file)? {
            return Ok(Some(Variant::new(file, Coding::Gzip)));
        }
        for coding in accept::codings(&self.request.headers) {
            if coding == Coding::Identity {
                return Ok(Some(Variant::plain(file)));
            }
            if let Some(sibling) = self.usable_sibling(name, &file, coding)? {
                return Ok(Some(Variant::sibling(file, sibling, coding)));
            }
            file = match Variant::as_stored(file, coding) {
                Ok(stored) => return Ok(Some(stored)),
                Err(file) => file,
            };
        }
        Ok(None)
    }

    /// Like [`variant`](Self::variant), but a browser gets [`slash::SCRIPT`] after the page.
    fn variant_with_script(&self, name: &str, mut page: File) -> io::Result<Option<Variant>> {
        let headers = &self.request.headers;
        // At the end of a page in UTF-16, the script would show as nonsense.
        let takes_script = accept::is_navigation(headers)
            && accept::codings(headers).any(|coding| coding == Coding::Identity)
            && !sniff::is_utf16(&self.start_of(&mut page)?);
        if takes_script {
            return Ok(Some(Variant::with_script(page, slash::SCRIPT)));
        }
        self.variant(name, page)
    }

    /// An `.svgz` file has the media type of an SVG, so browsers must be told that it is gzipped.
    fn is_gzipped_svg(&self, name: &str, file: &mut AssetReader) -> io::Result<bool> {
        Ok(media_type::extension(name).eq_ignore_ascii_case("svgz")
            && self.site.media_type(name).as_bytes().starts_with(b"image/svg+xml")
            && sniff::is_gzip(&self.start_of(file)?))
    }

    /// Opens the precompressed copy of `file`, such as `app.js.gz`, if it has one that can be sent.
    fn usable_sibling(
        &self,
        name: &str,
        file: &AssetReader,
        coding: Coding,
    ) -> io::Result<Option<File>> {
        let sibling_name = [name, coding.extension()].concat();
        // This asks the layer that `file` came from, so it blocks only if opening `file` did.
        let Some(mut sibling) = absent_if_refused(file.open_beside(&sibling_name))? else {
            return Ok(None);
        };
        // The 404 page is sent even if it is hidden, and then so are its siblings.
        if self.site.hidden.covers(&sibling_name) && !self.site.hidden.covers(name) {
            return Ok(None);
        }
        let flaw = if is_older(&sibling, file) {
            "it is older than its original"
        } else if coding == Coding::Zstd && sniff::has_huge_window(&self.start_of(&mut sibling)?) {
            "browsers refuse a zstd window of over 8 MiB"
        } else {
            return Ok(Some(sibling));
        };
        tracing::debug!("{sibling_name:?} is not sent, as {flaw}");
        Ok(None)
    }

    fn open_visible(&self, name: &str) -> io::Result<Option<File>> {
        if self.site.hidden.covers(name) { Ok(None) } else { self.open(name) }
    }

    fn open(&self, name: &str) -> io::Result<Option<File>> {
        let resolver = &self.site.resolver;
        let opened = if self.may_block {
            resolver.open(name)
        } else {
            let opened = resolver.open_without_blocking(name, absence::is_known);
            opened.ok_or(io::ErrorKind::WouldBlock)?
        };
        absent_if_refused(opened.map(Some))
    }

    /// Reads enough of the start of a file for the functions in [`sniff`].
    fn start_of(&self, file: &mut AssetReader) -> io::Result<Vec<u8>> {
        if !self.may_block && file.resident().is_none() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let mut start = Vec::new();
        file.take(sniff::LENGTH).read_to_end(&mut start)?;
        file.rewind()?;
        Ok(start)
    }
}

fn refuse(status: StatusCode, vary: HeaderValue) -> Outcome {
    let mut reply = reply::error(status);
    reply.headers_mut().insert(VARY, vary);
    Outcome::Ready(reply)
}

/// Whether both are loose files, and `original` was modified after its `sibling`.
fn is_older(sibling: &AssetReader, original: &AssetReader) -> bool {
    let time = |file: &AssetReader| file.modified_on_disk()?.duration_since(UNIX_EPOCH).ok();
    let (Some(sibling), Some(original)) = (time(sibling), time(original)) else { return false };
    // Some compressors give their output the original's time, rounded down to a second.
    sibling < original && sibling != Duration::from_secs(original.as_secs())
}

/// Treats a file that the resolver refuses as absent, so that a client cannot tell that it exists.
fn absent_if_refused(opened: pak_core::Result<Option<AssetReader>>) -> io::Result<Option<File>> {
    opened.map(|file| file.map(Box::new)).or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::IsADirectory | ErrorKind::InvalidName => Ok(None),
        ErrorKind::Escape | ErrorKind::Ambiguous | ErrorKind::InvalidInput => {
            tracing::warn!("not served: {error}");
            Ok(None)
        }
        _ => Err(error.into()),
    })
}
