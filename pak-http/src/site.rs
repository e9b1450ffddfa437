//! From a request to the file that answers it.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use http::header::VARY;
use http::request::Parts;
use http::{Extensions, HeaderValue, Method, StatusCode, Uri};
use pak_core::Pattern;
use pak_core::name::normalize;
use pak_core::{AssetReader, ErrorKind, OriginKind, Resolver};
use percent_encoding::percent_decode_str;

use crate::accept::{self, Coding};
use crate::etag::Tags;
use crate::repeats::Repeats;
use crate::reply::{self, Reply};
use crate::representation::Representation;
use crate::{media_type, slash};

const INDEX: &str = "index.html";

const BY_CODING: HeaderValue = HeaderValue::from_static("accept-encoding");
const BY_CODING_AND_PURPOSE: HeaderValue =
    HeaderValue::from_static("accept-encoding, accept, sec-fetch-mode");

/// The files and the settings.
#[derive(Clone)]
pub(crate) struct Site {
    pub resolver: Resolver,
    pub spa: bool,
    pub immutable: Vec<Pattern>,
    pub original_uri: fn(&Extensions) -> Option<&Uri>,
    tags: Arc<Tags>,
    pub repeats: Arc<Repeats>,
}

/// What a request's path leads to.
enum Target<'a> {
    File(Cow<'a, str>, AssetReader),
    FolderWithoutSlash(&'a Uri),
    Nothing,
}

/// How far a request can be taken before the contents of a file are needed.
enum Choice {
    Answered(Reply),
    Send(Representation),
}

impl Site {
    pub fn new(resolver: Resolver) -> Self {
        let (immutable, tags, repeats) = Default::default();
        Self { resolver, spa: false, immutable, original_uri: |_| None, tags, repeats }
    }

    /// The reply, if it takes neither a system call nor hashing.
    pub fn answer_from_memory(&self, request: &Parts) -> Option<Reply> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Some(reply::method_not_allowed());
        }
        // Asked each time, because a refresh can find new packs.
        if self.resolver.layers().iter().any(|layer| layer.kind() != OriginKind::Embedded) {
            return None;
        }
        self.repeats.reply(request, || match self.choose(request).ok()? {
            Choice::Answered(reply) => Some(reply),
            Choice::Send(chosen) => {
                let tag = self.tags.recall(&chosen)?;
                Some(chosen.into_reply(tag, request))
            }
        })
    }

    /// The reply to a GET or HEAD. This may block.
    pub fn answer(&self, request: &Parts) -> io::Result<Reply> {
        let mut chosen = match self.choose(request)? {
            Choice::Answered(reply) => return Ok(reply),
            Choice::Send(chosen) => chosen,
        };
        let tag = self.tags.work_out(&mut chosen)?;
        let mut reply = chosen.into_reply(tag, request);
        if request.method == Method::GET {
            reply.body_mut().read_ahead()?;
        }
        Ok(reply)
    }

    fn choose(&self, request: &Parts) -> io::Result<Choice> {
        let original = (self.original_uri)(&request.extensions);
        let is_navigation = || accept::is_navigation(&request.headers);

        let (name, mut file, is_fallback) = match self.find(&request.uri, original)? {
            Target::File(name, file) => (name, file, false),
            Target::FolderWithoutSlash(uri) => return Ok(Choice::Answered(slash::redirect(uri))),
            Target::Nothing if !self.spa => {
                return Ok(Choice::Answered(reply::refusal(StatusCode::NOT_FOUND)));
            }
            Target::Nothing => match is_navigation().then(|| self.open(INDEX)).transpose()? {
                Some(Some(file)) => (INDEX.into(), file, true),
                _ => return Ok(refuse(StatusCode::NOT_FOUND, BY_CODING_AND_PURPOSE)),
            },
        };

        let is_unsure = original.is_none() && slash::may_be_hidden(request);
        let vary = if is_fallback || is_unsure { BY_CODING_AND_PURPOSE } else { BY_CODING };
        let codings = || accept::codings(&request.headers);
        let adds_script = is_unsure
            && is_navigation()
            && codings().any(|coding| coding == Coding::Identity)
            && slash::can_take_script(&mut file)?;
        let codings = codings().filter(|&coding| !adds_script || coding == Coding::Identity);
        let Some((coding, file)) = self.first_available(codings, &name, file)? else {
            return Ok(refuse(StatusCode::NOT_ACCEPTABLE, vary));
        };

        let is_immutable =
            !is_fallback && self.immutable.iter().any(|pattern| pattern.covers(&name));
        let media_type = media_type::of(&name);
        Ok(Choice::Send(Representation {
            file,
            coding,
            adds_script,
            media_type,
            vary,
            is_immutable,
        }))
    }

    fn find<'a>(&self, uri: &'a Uri, original: Option<&'a Uri>) -> io::Result<Target<'a>> {
        let Some(name) = name_of(uri.path()) else { return Ok(Target::Nothing) };
        // Only at the top can a router have added the slash.
        let as_sent = original.filter(|_| uri.path() == "/").unwrap_or(uri);
        if !uri.path().ends_with('/') {
            if let Some(file) = self.open(&name)? {
                return Ok(Target::File(name, file));
            }
        }
        let index = if name.is_empty() { INDEX.to_owned() } else { format!("{name}/{INDEX}") };
        Ok(match self.open(&index)? {
            Some(file) if as_sent.path().ends_with('/') => Target::File(index.into(), file),
            Some(_) => Target::FolderWithoutSlash(as_sent),
            None => Target::Nothing,
        })
    }

    fn open(&self, name: &str) -> io::Result<Option<AssetReader>> {
        servable(self.resolver.open(name).map(Some))
    }

    /// The first of `codings` in which the layer that holds `file` has it.
    fn first_available(
        &self,
        codings: impl Iterator<Item = Coding>,
        name: &str,
        file: AssetReader,
    ) -> io::Result<Option<(Coding, AssetReader)>> {
        for coding in codings {
            let Some(extension) = coding.extension() else { return Ok(Some((coding, file))) };
            let sibling =
                self.resolver.open_in(file.metadata().origin(), &[name, extension].concat());
            if let Some(sibling) = servable(sibling)? {
                return Ok(Some((coding, sibling)));
            }
        }
        Ok(None)
    }
}

fn refuse(status: StatusCode, vary: HeaderValue) -> Choice {
    let mut reply = reply::refusal(status);
    reply.headers_mut().insert(VARY, vary);
    Choice::Answered(reply)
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

/// Takes what a client may not have for absent, so that it cannot tell the two apart.
fn servable(opened: pak_core::Result<Option<AssetReader>>) -> io::Result<Option<AssetReader>> {
    opened.or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::IsADirectory | ErrorKind::InvalidName => Ok(None),
        ErrorKind::Escape | ErrorKind::Ambiguous | ErrorKind::InvalidInput => {
            tracing::warn!("not served: {error}");
            Ok(None)
        }
        _ => Err(error.into()),
    })
}
