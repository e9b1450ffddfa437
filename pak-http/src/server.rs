//! From a request to its response.

use std::io;
use std::sync::Arc;

use http::Method;
use http::request::Parts;

use crate::file_reply::Role;
use crate::hashing::Fingerprints;
use crate::lookup::{Lookup, Outcome};
use crate::reply::{self, Reply};
use crate::response_cache::ResponseCache;
use crate::site::Site;
use crate::small_files::SmallFiles;
use crate::variant::Variant;
use crate::{pool, url};

/// A site and its caches.
#[derive(Clone)]
pub(crate) struct Server {
    pub site: Site,
    pub fingerprints: Arc<Fingerprints>,
    small_files: Arc<SmallFiles>,
    responses: Arc<ResponseCache>,
}

impl Server {
    pub fn new(site: Site) -> Self {
        Self {
            site,
            fingerprints: Arc::default(),
            small_files: Arc::default(),
            responses: Arc::default(),
        }
    }

    pub fn site_mut(&mut self) -> &mut Site {
        // Of the caches, only this one depends on the settings.
        self.responses = Arc::default();
        &mut self.site
    }

    /// Answers a request. A step waits only if it needs the disk or has a file to hash, so most
    /// requests finish the first time that this is polled.
    pub async fn respond(self: Arc<Self>, request: Arc<Parts>) -> io::Result<Reply> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Ok(reply::method_not_allowed());
        }
        let (variant, mut file_reply, key) = match self.look_up(&request).await? {
            Outcome::File(variant, file_reply, key) => (variant, file_reply, key),
            Outcome::Ready(reply) => return Ok(reply),
        };
        let (mut variant, fingerprint) = self.fingerprints.get(variant).await?;

        if let (Role::Named, Some(asked)) = (file_reply.role, url::version_in(&request.uri)) {
            // A URL's version is that of the original file, whichever coding is sent.
            let current = match variant.original.take() {
                Some(file) => self.fingerprints.get(Variant::plain(file)).await?.1.url_version(),
                None => fingerprint.url_version(),
            };
            if asked == current {
                file_reply.role = Role::Immutable;
            }
        }

        let variant = self.small_files.load(variant, &fingerprint).await?;
        let reply = file_reply.build(variant, fingerprint, &request);
        if let Some(key) = key {
            self.responses.insert(key, &reply);
        }
        Ok(reply)
    }

    /// Looks the request up on this thread, or on the pool if that turns out to need the disk.
    async fn look_up(self: &Arc<Self>, request: &Arc<Parts>) -> io::Result<Outcome> {
        match self.non_blocking(request).run() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            outcome => return outcome,
        }
        let (server, request) = (Arc::clone(self), Arc::clone(request));
        pool::run(move || Lookup { may_block: true, ..server.non_blocking(&request) }.run()).await
    }

    fn non_blocking<'a>(&'a self, request: &'a Parts) -> Lookup<'a> {
        Lookup { site: &self.site, responses: &self.responses, request, may_block: false }
    }
}
