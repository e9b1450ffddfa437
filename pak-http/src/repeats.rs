//! Ready-made answers to plain requests for embedded files, which cannot change.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{self, ACCEPT_ENCODING, HeaderName};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use quick_cache::sync::Cache;

use crate::ResponseBody;
use crate::reply::Reply;
use crate::site::BY_CODING;

const MAX_REMEMBERED: usize = 4096;
const MAX_KEY_LEN: usize = 512;

/// Headers and embedded bytes, by [`key`].
pub(crate) struct Repeats(Cache<Vec<u8>, Arc<(HeaderMap, Box<[Bytes]>)>>);

impl Default for Repeats {
    fn default() -> Self {
        Self(Cache::new(MAX_REMEMBERED))
    }
}

impl Repeats {
    /// The earlier reply to a request like this one, or else that of `answer`.
    pub fn reply(&self, request: &Parts, answer: impl FnOnce() -> Option<Reply>) -> Option<Reply> {
        let Some(key) = key(request) else { return answer() };
        if let Some(earlier) = self.0.get(&key) {
            let mut reply = Reply::new(ResponseBody::of_bytes(earlier.1.iter().cloned()));
            *reply.headers_mut() = earlier.0.clone();
            return Some(reply);
        }
        let reply = answer()?;
        let follows_from_key = reply.status() == StatusCode::OK
            && reply.headers().get(header::VARY).is_some_and(|vary| vary == BY_CODING);
        if let Some(bytes) = reply.body().to_bytes().filter(|_| follows_from_key) {
            self.0.insert(key, Arc::new((reply.headers().clone(), bytes)));
        }
        Some(reply)
    }
}

/// The path and the accepted codings, unless something else has a say in the answer.
fn key(request: &Parts) -> Option<Vec<u8>> {
    let path = request.uri.path();
    // The answer to `/` depends on what a router took off.
    if path == "/" || request.headers.keys().any(is_conditional_or_partial) {
        return None;
    }
    let mut key = Vec::with_capacity(path.len() + 32);
    key.extend_from_slice(path.as_bytes());
    for line in request.headers.get_all(ACCEPT_ENCODING) {
        key.push(b'\n');
        key.extend_from_slice(line.as_bytes());
    }
    (key.len() <= MAX_KEY_LEN).then_some(key)
}

fn is_conditional_or_partial(name: &HeaderName) -> bool {
    name == header::RANGE || name.as_str().starts_with("if-")
}
