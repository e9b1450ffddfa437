//! The files to serve, and the settings that apply to them.

use http::{Extensions, HeaderValue, Uri};
use pak_core::{Pattern, Resolver};

use crate::hide::Hidden;
use crate::media_type;

/// What the builder methods of [`ServePak`](crate::ServePak) set.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub resolver: Resolver,
    pub spa: bool,
    pub clean_urls: bool,
    pub not_found: Option<String>,
    pub hidden: Hidden,
    pub immutable: Vec<Pattern>,
    pub media_types: Vec<(Pattern, HeaderValue)>,
    /// Finds a request's URI as it was before a router removed its prefix.
    pub original_uri: fn(&Extensions) -> Option<&Uri>,
    /// Tells whether the router that passed on a request for `/ui` would pass on `/ui/` too.
    pub routes_trailing_slash: fn(&Extensions) -> bool,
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
            routes_trailing_slash: |_| true,
        }
    }

    pub fn is_immutable(&self, name: &str) -> bool {
        self.immutable.iter().any(|pattern| pattern.covers(name))
    }

    pub fn media_type(&self, name: &str) -> HeaderValue {
        match self.media_types.iter().rfind(|(pattern, _)| pattern.covers(name)) {
            Some((_, chosen)) => chosen.clone(),
            None => media_type::header(name),
        }
    }
}
