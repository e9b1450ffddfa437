//! Ready-made answers to plain requests for embedded files.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{self, ACCEPT_ENCODING, HeaderName};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use quick_cache::sync::Cache;

use crate::reply::Reply;
use crate::site::BY_CODING;
use crate::{ResponseBody, absence};

const MAX_REMEMBERED: usize = 4096;
const MAX_KEY_LEN: usize = 512;

/// Answers by their [`key`].
pub(crate) struct Repeats(Cache<Vec<u8>, Arc<Repeat>>);

struct Repeat {
    headers: HeaderMap,
    body: Box<[Bytes]>,
    /// It stays right for this generation of the resolver, while nothing is at these paths.
    generation: u64,
    absent: Vec<PathBuf>,
}

impl Default for Repeats {
    fn default() -> Self {
        Self(Cache::new(MAX_REMEMBERED))
    }
}

impl Repeats {
    /// The earlier reply to a request like this one, or else that of `answer`, which also gives
    /// the paths that it found absent.
    pub fn reply(
        &self,
        request: &Parts,
        generation: u64,
        answer: impl FnOnce() -> Option<(Reply, Vec<PathBuf>)>,
    ) -> Option<Reply> {
        let Some(key) = key(request) else { return Some(answer()?.0) };
        if let Some(earlier) = self.0.get(&key).filter(|earlier| earlier.holds(generation)) {
            let mut reply = Reply::new(ResponseBody::of_bytes(earlier.body.iter().cloned()));
            *reply.headers_mut() = earlier.headers.clone();
            return Some(reply);
        }
        let (reply, absent) = answer()?;
        let follows_from_key = reply.status() == StatusCode::OK
            && reply.headers().get(header::VARY).is_some_and(|vary| vary == BY_CODING);
        if let Some(body) = reply.body().to_bytes().filter(|_| follows_from_key) {
            let headers = reply.headers().clone();
            self.0.insert(key, Arc::new(Repeat { headers, body, generation, absent }));
        }
        Some(reply)
    }
}

impl Repeat {
    fn holds(&self, generation: u64) -> bool {
        self.generation == generation && self.absent.iter().all(|path| absence::is_known(path))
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
