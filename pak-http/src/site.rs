//! The files and the settings, and what they choose for a request.

use std::io;

use http::header::VARY;
use http::request::Parts;
use http::{Extensions, HeaderValue, StatusCode, Uri};
use pak_core::{AssetReader, ErrorKind, Pattern, Resolver};

use crate::accept::{self, Coding};
use crate::form::Form;
use crate::hide::Hidden;
use crate::reply::{self, Reply};
use crate::representation::{Representation, Role};
use crate::route::{self, INDEX, Target};
use crate::{media_type, slash};

pub(crate) const BY_CODING: HeaderValue = HeaderValue::from_static("accept-encoding");
const BY_CODING_AND_PURPOSE: HeaderValue =
    HeaderValue::from_static("accept-encoding, accept, sec-fetch-mode");

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub resolver: Resolver,
    pub spa: bool,
    pub clean_urls: bool,
    pub not_found: Option<String>,
    pub hidden: Hidden,
    pub immutable: Vec<Pattern>,
    pub media_types: Vec<(Pattern, HeaderValue)>,
    pub original_uri: fn(&Extensions) -> Option<&Uri>,
}

/// [`Site::open`], or a stand-in for it.
type Open<'a> = &'a mut dyn FnMut(&str) -> io::Result<Option<AssetReader>>;

/// How far a request can be taken before the contents of a file are needed.
pub(crate) enum Choice {
    Answered(Reply),
    Send(Form, Representation),
}

impl Site {
    pub fn new(resolver: Resolver) -> Self {
        Self {
            resolver,
            spa: false,
            clean_urls: false,
            not_found: None,
            hidden: Hidden::default(),
            immutable: Vec::new(),
            media_types: Vec::new(),
            original_uri: |_| None,
        }
    }

    /// What to answer a GET with. Every name is looked up by way of `open`.
    pub fn choose(&self, request: &Parts, open: Open<'_>) -> io::Result<Choice> {
        let original = (self.original_uri)(&request.extensions);
        let visible = |name: &str| self.open_visible(name, open);
        let is_unsure = original.is_none() && slash::may_be_hidden(request);

        let (name, file, role) =
            match route::find(&request.uri, original, self.clean_urls, visible)? {
                Target::File(name, file) if self.is_immutable(&name) => {
                    (name, file, Role::Immutable)
                }
                Target::File(name, file) => (name, file, Role::Changing),
                Target::Redirect(reply) => return Ok(Choice::Answered(reply)),
                Target::Nothing => return self.choose_stand_in(request, open),
            };
        let vary = if is_unsure { BY_CODING_AND_PURPOSE } else { BY_CODING };
        let form = if is_unsure && accept::is_navigation(&request.headers) {
            self.form_with_script(request, &name, file)?
        } else {
            self.form(request, &name, file)?
        };
        Ok(self.send(form, &name, role, vary))
    }

    /// For a path that names nothing: the app, the site's own page, or a bare 404.
    fn choose_stand_in(&self, request: &Parts, open: Open<'_>) -> io::Result<Choice> {
        if !self.spa && self.not_found.is_none() {
            return Ok(Choice::Answered(reply::refusal(StatusCode::NOT_FOUND)));
        }
        let vary = if self.spa { BY_CODING_AND_PURPOSE } else { BY_CODING };
        if self.spa && accept::is_navigation(&request.headers) {
            if let Some(app) = self.open_visible(INDEX, open)? {
                return Ok(self.send(self.form(request, INDEX, app)?, INDEX, Role::Changing, vary));
            }
        }
        if let Some(name) = &self.not_found {
            if let Some(page) = open(name)? {
                return Ok(self.send(self.form(request, name, page)?, name, Role::NotFound, vary));
            }
        }
        Ok(refuse(StatusCode::NOT_FOUND, vary))
    }

    fn send(&self, form: Option<Form>, name: &str, role: Role, vary: HeaderValue) -> Choice {
        match form {
            Some(form) => {
                Choice::Send(form, Representation { media_type: self.media_type(name), vary, role })
            }
            None if role == Role::NotFound => refuse(StatusCode::NOT_FOUND, vary),
            None => refuse(StatusCode::NOT_ACCEPTABLE, vary),
        }
    }

    /// The most wanted of the forms that the mount that holds `file` has it in.
    fn form(&self, request: &Parts, name: &str, mut file: AssetReader) -> io::Result<Option<Form>> {
        for coding in accept::codings(&request.headers) {
            let Some(extension) = coding.extension() else {
                return Ok(Some(Form::new(file, coding)));
            };
            let sibling = [name, extension].concat();
            let opened = servable(file.open_beside(&sibling))?;
            // The page for a 404 may be hidden itself, and its siblings then go with it.
            let is_visible = |_: &_| !self.hidden.covers(&sibling) || self.hidden.covers(name);
            if let Some(opened) = opened.filter(is_visible) {
                return Ok(Some(Form::new(opened, coding)));
            }
            file = match Form::as_stored(file, coding) {
                Ok(stored) => return Ok(Some(stored)),
                Err(file) => file,
            };
        }
        Ok(None)
    }

    /// As [`form`](Self::form), but with [`slash::SCRIPT`] if it can be added.
    fn form_with_script(
        &self,
        request: &Parts,
        name: &str,
        mut page: AssetReader,
    ) -> io::Result<Option<Form>> {
        let takes_plain = accept::codings(&request.headers).any(|it| it == Coding::Identity);
        if takes_plain && slash::can_take_script(&mut page)? {
            return Ok(Some(Form::with_script(page)));
        }
        self.form(request, name, page)
    }

    pub fn open(&self, name: &str) -> io::Result<Option<AssetReader>> {
        servable(self.resolver.open(name).map(Some))
    }

    fn open_visible(&self, name: &str, open: Open<'_>) -> io::Result<Option<AssetReader>> {
        if self.hidden.covers(name) { Ok(None) } else { open(name) }
    }

    fn is_immutable(&self, name: &str) -> bool {
        self.immutable.iter().any(|pattern| pattern.covers(name))
    }

    fn media_type(&self, name: &str) -> HeaderValue {
        match self.media_types.iter().rfind(|(pattern, _)| pattern.covers(name)) {
            Some((_, chosen)) => chosen.clone(),
            None => media_type::header(name),
        }
    }
}

fn refuse(status: StatusCode, vary: HeaderValue) -> Choice {
    let mut reply = reply::refusal(status);
    reply.headers_mut().insert(VARY, vary);
    Choice::Answered(reply)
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
