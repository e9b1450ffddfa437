//! The choice of thread for each step of an answer.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use http::Method;
use http::request::Parts;
use pak_core::AssetReader;

use crate::fingerprint::{Fingerprint, Fingerprints};
use crate::form::Form;
use crate::repeats::Repeats;
use crate::reply::{self, Reply};
use crate::representation::Representation;
use crate::site::{Choice, Site};
use crate::{absence, pool};

/// A site, and what has been worked out about it.
#[derive(Clone)]
pub(crate) struct Server {
    pub site: Site,
    fingerprints: Arc<Fingerprints>,
    repeats: Arc<Repeats>,
}

/// What one trip to the pool comes back with.
enum Stage {
    Answered(Reply),
    Unhashed(Form, Representation, Parts),
}

impl Server {
    pub fn new(site: Site) -> Self {
        Self { site, fingerprints: Arc::default(), repeats: Arc::default() }
    }

    pub fn site_mut(&mut self) -> &mut Site {
        // They were answered under the old settings.
        self.repeats = Arc::default();
        &mut self.site
    }

    /// The reply, if it takes neither the disk nor hashing.
    pub fn answer_from_memory(&self, request: &Parts) -> Option<Reply> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Some(reply::method_not_allowed());
        }
        self.repeats.reply(request, self.site.resolver.generation(), || {
            let mut absent = Vec::new();
            let open = &mut |name: &str| self.open_without_waiting(name, &mut absent);
            let reply = match self.site.choose(request, open).ok()? {
                Choice::Answered(reply) => reply,
                Choice::Send(form, representation) => {
                    let fingerprint = self.fingerprints.recall(&form)?;
                    representation.into_reply(form, fingerprint, request)
                }
            };
            Some((reply, absent))
        })
    }

    /// Adds to `absent` the paths at which a file would have changed the outcome.
    fn open_without_waiting(
        &self,
        name: &str,
        absent: &mut Vec<PathBuf>,
    ) -> io::Result<Option<AssetReader>> {
        let paths = self.site.resolver.override_paths(name);
        let paths = paths.filter(|paths| paths.iter().all(|path| absence::is_known(path)));
        absent.extend(paths.ok_or(io::ErrorKind::WouldBlock)?);
        self.site.open(name)
    }

    /// The reply to a GET or HEAD, by way of the pool.
    pub async fn answer(self: Arc<Self>, request: Parts) -> io::Result<Reply> {
        let server = Arc::clone(&self);
        match pool::run(move || server.begin(request)).await? {
            Stage::Answered(reply) => Ok(reply),
            Stage::Unhashed(form, representation, request) => {
                // Boxed, so that the many answers that need no hash are small tasks.
                let (form, fingerprint) = Box::pin(self.fingerprints.work_out(form)).await?;
                pool::run(move || finish(form, representation, fingerprint, &request)).await
            }
        }
    }

    fn begin(&self, request: Parts) -> io::Result<Stage> {
        Ok(match self.site.choose(&request, &mut |name| self.site.open(name))? {
            Choice::Answered(reply) => Stage::Answered(reply),
            Choice::Send(form, representation) => match self.fingerprints.recall(&form) {
                Some(known) => Stage::Answered(finish(form, representation, known, &request)?),
                None => Stage::Unhashed(form, representation, request),
            },
        })
    }
}

/// This may block.
fn finish(
    form: Form,
    representation: Representation,
    fingerprint: Arc<Fingerprint>,
    request: &Parts,
) -> io::Result<Reply> {
    let mut reply = representation.into_reply(form, fingerprint, request);
    if request.method == Method::GET {
        reply.body_mut().read_ahead()?;
    }
    Ok(reply)
}
