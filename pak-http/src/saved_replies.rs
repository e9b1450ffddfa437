//! The latest responses that sent an embedded file, because most requests are repeats.
//!
//! A request's path is still resolved every time. A saved reply only skips what follows from the
//! file that was found: looking for its siblings, and building the headers.

use std::collections::VecDeque;
use std::sync::{PoisonError, RwLock};

use http::header::{ACCEPT_ENCODING, RANGE};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use pak_core::{AssetReader, OriginKind};

use crate::body::ResponseBody;
use crate::reply::Reply;
use crate::url;

/// Enough for the few ways in which browsers and proxies spell `Accept-Encoding`.
const MAX_REPLIES: usize = 4;
/// Clients choose that text, so its length is limited.
const MAX_ACCEPT_ENCODING: usize = 128;

/// What a response depends on, besides the file's version and the site's settings.
pub(crate) struct Question<'a> {
    name: &'a str,
    accept_encoding: &'a [u8],
    url_version: Option<u64>,
}

impl<'a> Question<'a> {
    /// `None` unless the request is of the usual kind, with no range and no conditions.
    pub fn new(name: &'a str, request: &'a Parts) -> Option<Self> {
        let mut accept_encoding = None;
        for (header, value) in &request.headers {
            if header == ACCEPT_ENCODING {
                if accept_encoding.is_some() || value.len() > MAX_ACCEPT_ENCODING {
                    return None;
                }
                accept_encoding = Some(value.as_bytes());
            } else if header == RANGE || header.as_str().starts_with("if-") {
                return None;
            }
        }
        let accept_encoding = accept_encoding.unwrap_or_default();
        Some(Self { name, accept_encoding, url_version: url::version_in(&request.uri) })
    }
}

/// The replies for one version of a file, the newest first.
#[derive(Default)]
pub(crate) struct SavedReplies(RwLock<VecDeque<Saved>>);

struct Saved {
    name: Box<str>,
    accept_encoding: Box<[u8]>,
    url_version: Option<u64>,
    headers: HeaderMap,
    body: ResponseBody,
}

impl SavedReplies {
    /// Roughly how much memory they can come to take.
    pub const MAX_BYTES: u64 = MAX_REPLIES as u64 * 1024;

    /// Whether this file's replies may be saved. Beside any other file, a sibling may yet appear.
    pub fn suit(file: &AssetReader) -> bool {
        file.metadata().origin().kind() == OriginKind::Embedded
    }

    pub fn get(&self, question: &Question<'_>) -> Option<Reply> {
        let replies = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let saved = replies.iter().find(|saved| {
            *saved.name == *question.name
                && *saved.accept_encoding == *question.accept_encoding
                && saved.url_version == question.url_version
        })?;
        let mut reply = Reply::new(saved.body.try_clone()?);
        *reply.headers_mut() = saved.headers.clone();
        Some(reply)
    }

    /// Saves `reply`, if it is a success whose body is in memory.
    pub fn insert(&self, question: &Question<'_>, reply: &Reply) {
        let (StatusCode::OK, Some(body)) = (reply.status(), reply.body().try_clone()) else {
            return;
        };
        let mut replies = self.0.write().unwrap_or_else(PoisonError::into_inner);
        replies.truncate(MAX_REPLIES - 1);
        replies.push_front(Saved {
            name: question.name.into(),
            accept_encoding: question.accept_encoding.into(),
            url_version: question.url_version,
            headers: reply.headers().clone(),
            body,
        });
    }
}
