//! Remembering the responses for embedded files, because most requests are repeats.
//!
//! A request's path is still resolved every time. The cache only skips what follows from the file that
//! was found: looking for its siblings, and building the headers.

use std::sync::Arc;

use http::header::{ACCEPT_ENCODING, RANGE};
use http::request::Parts;
use http::{HeaderMap, HeaderName, StatusCode};
use pak_core::{AssetReader, OriginKind, Version};
use quick_cache::sync::Cache;

use crate::body::ResponseBody;
use crate::reply::Reply;
use crate::url;
use crate::variant::Piece;

const MAX_RESPONSES: usize = 4096;
/// Clients choose the text in a key, so its length is limited.
const MAX_KEY_TEXT: usize = 512;

/// Everything that a response depends on, besides the site's settings.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    file: Version,
    url_version: Option<u64>,
    /// The file's name, and then each line of `Accept-Encoding`.
    text: Vec<u8>,
}

impl Key {
    /// `None` unless `file` is embedded, so that its siblings cannot change, and the request is for
    /// all of it with no conditions.
    pub fn new(name: &str, file: &AssetReader, request: &Parts) -> Option<Self> {
        if file.metadata().origin().kind() != OriginKind::Embedded
            || request.headers.keys().any(is_range_or_condition)
        {
            return None;
        }
        let mut text = Vec::with_capacity(MAX_KEY_TEXT / 4);
        text.extend(name.as_bytes());
        for line in request.headers.get_all(ACCEPT_ENCODING) {
            text.push(b'\n');
            text.extend(line.as_bytes());
        }
        let key = Self { file: file.version()?, url_version: url::version_in(&request.uri), text };
        (key.text.len() <= MAX_KEY_TEXT).then_some(key)
    }
}

fn is_range_or_condition(header: &HeaderName) -> bool {
    header == RANGE || header.as_str().starts_with("if-")
}

/// The headers and bodies of the responses that are most in demand.
pub(crate) struct ResponseCache(Cache<Key, Arc<(HeaderMap, Vec<Piece>)>>);

impl Default for ResponseCache {
    fn default() -> Self {
        Self(Cache::new(MAX_RESPONSES))
    }
}

impl ResponseCache {
    pub fn get(&self, key: &Key) -> Option<Reply> {
        let (headers, pieces) = &*self.0.get(key)?;
        let mut reply = Reply::new(ResponseBody::of_pieces(pieces.clone()));
        *reply.headers_mut() = headers.clone();
        Some(reply)
    }

    /// Remembers `reply`, whose body must be in memory.
    pub fn insert(&self, key: Key, reply: &Reply) {
        debug_assert_eq!(reply.status(), StatusCode::OK);
        self.0.insert(key, Arc::new((reply.headers().clone(), reply.body().to_pieces())));
    }
}
