//! Finding the file that answers a request, and the ways in which it might be sent.

use std::io;

use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use pak_core::adapter::Version;
use pak_core::{AssetReader, Codec, ErrorKind, OriginKind};

use crate::accept::{self, Coding};
use crate::cache::Cache;
use crate::file_reply::{FileReply, Role};
use crate::reply::{self, Reply};
use crate::route::{self, INDEX, Target};
use crate::saved_reply::Question;
use crate::site::Site;
use crate::variant::File;
use crate::{absence, media_type, sibling};

const VARY_BY_CODING: HeaderValue = HeaderValue::from_static("accept-encoding");
const VARY_BY_CODING_AND_NAVIGATION: HeaderValue =
    HeaderValue::from_static("accept-encoding, accept, sec-fetch-mode");

/// What a lookup decides.
pub(crate) enum Outcome {
    File(Found),
    /// A redirect, an error or a saved reply.
    Ready(Reply),
}

/// A file to send. Nothing of it has been read yet.
pub(crate) struct Found {
    pub name: String,
    pub choices: Choices,
    pub file_reply: FileReply,
    /// The version of the file, if the reply may be saved for as long as it has that version.
    pub save_for: Option<Version>,
}

/// The ways to send a file that the client accepts.
pub(crate) struct Choices {
    pub file: File,
    /// An `.svgz` file has the media type of an SVG, so browsers must be told if it is gzipped.
    pub is_svgz: bool,
    /// The most wanted comes first. Any of them may prove to be out of date.
    pub siblings: Vec<(Coding, File)>,
    pub last: Last,
}

/// What to send if no sibling will do.
pub(crate) enum Last {
    Plain,
    /// The compressed bytes that an archive holds for the file.
    Stored(Coding, File),
    Nothing,
}

/// The lookup of one request.
pub(crate) struct Lookup<'a> {
    pub site: &'a Site,
    pub cache: &'a Cache,
    pub request: &'a Parts,
    /// If not, the lookup fails with [`io::ErrorKind::WouldBlock`] where it would wait for a disk.
    pub may_block: bool,
}

impl Lookup<'_> {
    pub fn run(&self) -> io::Result<Outcome> {
        let Self { site, request, .. } = *self;
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Ok(Outcome::Ready(reply::method_not_allowed()));
        }
        if let Some(reply) = self.saved_reply() {
            return Ok(Outcome::Ready(reply));
        }
        let (name, file, is_first_choice) =
            match route::find(site, request, |name| self.open_visible(name))? {
                Target::File(name, file) => (name, file, true),
                Target::Page(name, file) => (name.into(), file, false),
                Target::Redirect(reply) => return Ok(Outcome::Ready(reply)),
                Target::Nothing => return self.fall_back(),
            };
        // A saved reply is checked against only one name. It must be for an embedded file, because
        // beside any other a sibling may yet appear.
        let is_embedded = file.metadata().origin().kind() == OriginKind::Embedded;
        let save_for = if is_first_choice && is_embedded { file.version() } else { None };
        let role = if site.is_immutable(&name) { Role::Immutable } else { Role::Named };
        Ok(Outcome::File(Found { save_for, ..self.found(&name, file, role, VARY_BY_CODING) }))
    }

    /// The reply to an earlier request like this one, if its file is still the one that answers.
    fn saved_reply(&self) -> Option<Reply> {
        if route::bare_mount_point(self.site, self.request).is_some() {
            return None;
        }
        let saved = self.cache.saved_reply(&Question::new(self.request)?)?;
        match &self.ask_resolver(&saved.name) {
            Some(Ok(file)) if file.version()? == saved.version => Some(saved.to_reply()),
            _ => None,
        }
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
            return Ok(Outcome::File(self.found(INDEX, app, Role::SpaFallback, vary)));
        }
        if let Some(name) = &site.not_found
            && let Some(page) = self.open(name)?
        {
            return Ok(Outcome::File(self.found(name, page, Role::NotFoundPage, vary)));
        }
        Ok(Outcome::Ready(reply::refusal(StatusCode::NOT_FOUND, vary)))
    }

    fn found(&self, name: &str, file: File, role: Role, vary: HeaderValue) -> Found {
        let media_type = self.site.media_type(name);
        let is_svgz = media_type::extension(name).eq_ignore_ascii_case("svgz")
            && media_type.as_bytes().starts_with(b"image/svg+xml");
        let file_reply = FileReply { media_type, modified: file.metadata().modified(), vary, role };

        let mut choices = Choices { file, is_svgz, siblings: Vec::new(), last: Last::Nothing };
        for coding in accept::codings(&self.request.headers) {
            if coding == Coding::Identity {
                choices.last = Last::Plain;
                break;
            }
            if let Some(sibling) = self.open_sibling(name, &choices.file, coding) {
                choices.siblings.push((coding, sibling));
            }
            if let Some(stored) = stored_as(&choices.file, coding) {
                choices.last = Last::Stored(coding, stored);
                break;
            }
        }
        Found { name: name.into(), choices, file_reply, save_for: None }
    }

    /// Opens the precompressed copy of `file`, such as `app.js.gz`, if it has one.
    fn open_sibling(&self, name: &str, file: &AssetReader, coding: Coding) -> Option<File> {
        let sibling_name = [name, coding.extension()].concat();
        // This asks the layer that `file` came from, so it blocks only if opening `file` did.
        let opened = absent_if_refused(file.open_beside(&sibling_name));
        let sibling =
            opened.inspect_err(|cause| sibling::log_skipped(name, coding, cause)).ok()??;
        // The 404 page is sent even if it is hidden, and then so are its siblings.
        let hidden = &self.site.hidden;
        (!hidden.by_pattern(&sibling_name) || hidden.by_pattern(name)).then_some(sibling)
    }

    fn open_visible(&self, name: &str) -> io::Result<Option<File>> {
        if self.site.hidden.covers(name) { Ok(None) } else { self.open(name) }
    }

    fn open(&self, name: &str) -> io::Result<Option<File>> {
        absent_if_refused(self.ask_resolver(name).ok_or(io::ErrorKind::WouldBlock)?.map(Some))
    }

    /// `None` if the answer would have to be waited for, and this lookup may not block.
    fn ask_resolver(&self, name: &str) -> Option<pak_core::Result<AssetReader>> {
        if self.may_block {
            Some(self.site.resolver.open(name))
        } else {
            self.site.resolver.open_without_blocking(name, absence::is_known)
        }
    }
}

/// The compressed bytes that an archive holds for `file`, if they can be sent as `coding`.
fn stored_as(file: &AssetReader, coding: Coding) -> Option<File> {
    let codec = match coding {
        Coding::Zstd => Codec::Zstd,
        // A gzip file ends in the original's CRC.
        Coding::Gzip if file.metadata().crc32().is_some() => Codec::Deflate,
        _ => return None,
    };
    file.stored().filter(|stored| stored.0 == codec).map(|stored| stored.1.into())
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
