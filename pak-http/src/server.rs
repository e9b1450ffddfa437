//! From a request to its response.

use std::io;
use std::sync::Arc;

use http::Method;
use http::request::Parts;

use crate::file_reply::Role;
use crate::hashing::Fingerprints;
use crate::lookup::{Lookup, Outcome};
use crate::reply::{self, Reply};
use crate::site::Site;
use crate::small_files::SmallFiles;
use crate::variant::Variant;
use crate::{pool, url};

/// A site and its caches. Nothing in the caches depends on the site's settings.
#[derive(Clone)]
pub(crate) struct Server {
    pub site: Site,
    pub fingerprints: Arc<Fingerprints>,
    small_files: Arc<SmallFiles>,
}

impl Server {
    pub fn new(site: Site) -> Self {
        Self { site, fingerprints: Arc::default(), small_files: Arc::default() }
    }

    /// Answers a request. A step waits only if it needs the disk or has a file to hash, so most
    /// requests finish the first time that this is polled.
    pub async fn respond(self: Arc<Self>, request: Arc<Parts>) -> io::Result<Reply> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Ok(reply::method_not_allowed());
        }
        let (variant, mut file_reply) = match self.look_up(&request).await? {
            Outcome::File(variant, file_reply) => (variant, file_reply),
            Outcome::NoFile(reply) => return Ok(reply),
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
        Ok(file_reply.build(variant, fingerprint, &request))
    }

    /// Looks the request up on this thread, or on the pool if that turns out to need the disk.
    async fn look_up(self: &Arc<Self>, request: &Arc<Parts>) -> io::Result<Outcome> {
        match Lookup::non_blocking(&self.site, request).run() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            outcome => return outcome,
        }
        let (server, request) = (Arc::clone(self), Arc::clone(request));
        pool::run(move || Lookup::blocking(&server.site, &request).run()).await
    }
}
