//! From a request to its response.

use std::io;
use std::sync::Arc;

use http::request::Parts;

use crate::accept::Coding;
use crate::cache::{Cache, Entry, Form};
use crate::file_reply::Role;
use crate::lookup::{Choices, Found, Last, Lookup, Outcome};
use crate::reply::Reply;
use crate::saved_reply::{Question, SavedReply};
use crate::sibling::{self, Original};
use crate::site::Site;
use crate::variant::Variant;
use crate::{pool, url};

/// A site and its cache.
#[derive(Clone)]
pub(crate) struct Server {
    pub site: Site,
    pub cache: Arc<Cache>,
}

impl Server {
    /// The first step of a response. Most requests need no other.
    pub fn look_up(&self, request: &Parts, may_block: bool) -> io::Result<Outcome> {
        Lookup { site: &self.site, cache: &self.cache, request, may_block }.run()
    }

    /// Answers a request whose lookup has to wait for a disk.
    pub async fn look_up_on_pool(self: Arc<Self>, request: Parts) -> io::Result<Reply> {
        let job = move || Ok((self.look_up(&request, true)?, self, request));
        match pool::run(job).await? {
            (Outcome::Ready(reply), ..) => Ok(reply),
            (Outcome::File(found), server, request) => server.send(found, request).await,
        }
    }

    /// Answers with a file. This waits only if the file has to be read.
    pub async fn send(self: Arc<Self>, found: Found, request: Parts) -> io::Result<Reply> {
        let Found { name, mut choices, mut file_reply, save_for } = found;
        // Whichever coding is sent, the file itself gives the version and has its CRC checked.
        let entry;
        (choices.file, entry) = self.cache.get(&name, choices.file, Form::Plain).await?;
        if file_reply.role == Role::Named
            && url::version_in(&request.uri) == Some(entry.fingerprint.url_version())
        {
            file_reply.role = Role::Immutable;
        }

        let Some(variant) = self.choose(&name, choices, &entry).await? else {
            return Ok(file_reply.refuse());
        };
        let save_for = save_for.filter(|_| variant.file.resident().is_some());
        let reply = file_reply.build(variant, &request);
        if let Some(version) = save_for
            && let Some(question) = Question::new(&request)
        {
            self.cache.save_reply(&question, SavedReply::new(&question, name, version, &reply));
        }
        Ok(reply)
    }

    /// The variant that the client likes best, or `None` if it accepts none. `entry` is the file's.
    async fn choose(
        &self,
        name: &str,
        choices: Choices,
        entry: &Entry,
    ) -> io::Result<Option<Variant>> {
        let Choices { file, is_svgz, siblings, last } = choices;
        if is_svgz && entry.fingerprint.is_gzip {
            return Variant::new(file, entry, Coding::Gzip).await.map(Some);
        }

        let original = Original { size: file.metadata().size(), digest: entry.fingerprint.digest };
        for (coding, sibling) in siblings {
            match self.cache.get(name, sibling, Form::Sibling(coding, original)).await {
                Ok((sibling, entry)) if entry.is_sendable => {
                    return Variant::new(sibling, &entry, coding).await.map(Some);
                }
                Ok(_) => {}
                Err(cause) => sibling::log_skipped(name, coding, &cause),
            }
        }

        Ok(match last {
            Last::Plain => Some(Variant::new(file, entry, Coding::Identity).await?),
            Last::Stored(coding, stored) => {
                let (stored, entry) = self.cache.get(name, stored, Form::Stored(coding)).await?;
                Some(Variant::new(stored, &entry, coding).await?.framed_for(&file))
            }
            Last::Nothing => None,
        })
    }
}
