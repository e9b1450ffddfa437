//! Saving the response that sent an embedded file, because most requests are repeats.
//!
//! The resolver is still asked for the file every time. A saved reply skips the rest: routing,
//! looking for siblings, and building the headers.

use http::HeaderMap;
use http::header::{ACCEPT_ENCODING, RANGE};
use http::request::Parts;
use pak_core::adapter::Version;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::body::ResponseBody;
use crate::reply::Reply;
use crate::url;

/// Clients choose the text of a question, so its length is limited.
const MAX_TEXT: usize = 512;

/// What a response depends on, besides the file's version and the site's settings.
pub(crate) struct Question<'a> {
    path: &'a [u8],
    accept_encoding: &'a [u8],
    url_version: Option<u64>,
}

impl<'a> Question<'a> {
    /// `None` unless the request is of the usual kind, with no range and no conditions.
    pub fn new(request: &'a Parts) -> Option<Self> {
        let mut accept_encoding = None;
        for (header, value) in &request.headers {
            if header == ACCEPT_ENCODING {
                if accept_encoding.replace(value.as_bytes()).is_some() {
                    return None;
                }
            } else if header == RANGE || header.as_str().starts_with("if-") {
                return None;
            }
        }
        let (path, accept_encoding) =
            (request.uri.path().as_bytes(), accept_encoding.unwrap_or_default());
        let url_version = url::version_in(&request.uri);
        (path.len() + accept_encoding.len() <= MAX_TEXT).then_some(Self {
            path,
            accept_encoding,
            url_version,
        })
    }

    pub fn digest(&self) -> u64 {
        let seed = xxh3_64_with_seed(self.accept_encoding, self.url_version.unwrap_or_default());
        xxh3_64_with_seed(self.path, seed)
    }
}

/// A 200 response whose body is in the executable.
pub(crate) struct SavedReply {
    /// The file that it sends. The reply holds for as long as that name gives this `version`.
    pub name: String,
    pub version: Version,
    /// The question's path, and then its `Accept-Encoding`.
    text: Vec<u8>,
    path_length: usize,
    url_version: Option<u64>,
    headers: HeaderMap,
    body: ResponseBody,
}

impl SavedReply {
    pub fn new(question: &Question<'_>, name: String, version: Version, reply: &Reply) -> Self {
        Self {
            name,
            version,
            text: [question.path, question.accept_encoding].concat(),
            path_length: question.path.len(),
            url_version: question.url_version,
            headers: reply.headers().clone(),
            body: reply.body().share(),
        }
    }

    pub fn answers(&self, question: &Question<'_>) -> bool {
        self.text.split_at(self.path_length) == (question.path, question.accept_encoding)
            && self.url_version == question.url_version
    }

    pub fn to_reply(&self) -> Reply {
        let mut reply = Reply::new(self.body.share());
        *reply.headers_mut() = self.headers.clone();
        reply
    }
}
