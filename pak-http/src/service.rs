//! The tower service, and the choice of thread for each request.

use std::convert::Infallible;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use http::{Method, Request, Response, Uri};
use pak_core::Pattern;
use pak_core::Resolver;
use tokio::task::JoinHandle;

use crate::reply::{self, Reply};
use crate::site::Site;
use crate::{ResponseBody, pool};

/// Serves every file that a [`Resolver`] can read.
///
/// - It answers GET and HEAD, with conditional requests and byte ranges as in RFC 9110.
/// - The `ETag` is a hash of the contents, worked out once for each version of a file.
/// - `app.js.br`, `.zst` or `.gz` is sent for `app.js` if the client takes it and one layer holds
///   both.
/// - A folder is answered by its `index.html`, after a redirect to the trailing slash.
/// - Embedded bytes are not copied. Other files are streamed from Tokio's blocking pool.
///
/// It never fails as a service. A file that cannot be read is a bare 500, and the cause is logged
/// through `tracing`. Clones are cheap, and share what has been hashed.
///
/// # Panics
///
/// If it is called outside a Tokio runtime.
#[derive(Clone)]
pub struct ServePak(Arc<Site>);

impl ServePak {
    /// Serves the resolver's top folder at `/`, with `Cache-Control: no-cache` for every file.
    pub fn new(resolver: Resolver) -> Self {
        Self(Arc::new(Site::new(resolver)))
    }

    /// Whether a page navigation that finds nothing gets the top `index.html`, as a single-page
    /// app needs. Off by default. A missing script, image or `fetch` is a 404 either way.
    #[must_use]
    pub fn spa(mut self, spa: bool) -> Self {
        self.settings().spa = spa;
        self
    }

    /// Lets clients keep the files that these patterns cover for a year without asking again.
    /// It suits files with a hash in their name.
    ///
    /// Patterns are gitignore-style, as in [`Resolver::glob`], and add to those of earlier calls.
    /// One that is not valid is an error.
    pub fn immutable(
        mut self,
        patterns: impl IntoIterator<Item: AsRef<str>>,
    ) -> pak_core::Result<Self> {
        for pattern in patterns {
            self.settings().immutable.push(Pattern::new(pattern.as_ref())?);
        }
        Ok(self)
    }

    /// Names the request extension in which the router keeps the URI as the client sent it.
    ///
    /// A router that mounts the service at `/ui` passes on both `/ui` and `/ui/` as `/`, yet a
    /// page's relative URLs work only from the second. With this, `/ui` gets an HTTP redirect.
    /// Without it, a browser gets the top page with one line of script added, which redirects.
    ///
    /// ```
    /// # let resolver = bstpak::Resolver::builder().build()?;
    /// let ui = pak_http::ServePak::new(resolver).original_uri::<axum::extract::OriginalUri>();
    /// # Ok::<_, bstpak::Error>(())
    /// ```
    #[must_use]
    pub fn original_uri<T: Deref<Target = Uri> + Send + Sync + 'static>(mut self) -> Self {
        self.settings().original_uri = |extensions| extensions.get::<T>().map(T::deref);
        self
    }

    fn settings(&mut self) -> &mut Site {
        let site = Arc::make_mut(&mut self.0);
        // They were answered under the old settings.
        site.repeats = Arc::default();
        site
    }
}

impl<B> tower_service::Service<Request<B>> for ServePak {
    type Response = Response<ResponseBody>;
    type Error = Infallible;
    type Future = ResponseFuture;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> ResponseFuture {
        let (request, _) = request.into_parts();
        let is_head = request.method == Method::HEAD;
        let state = match self.0.answer_from_memory(&request) {
            Some(reply) => State::Ready(Some(reply)),
            None => {
                let site = Arc::clone(&self.0);
                State::Working(pool::run(move || site.answer(&request)))
            }
        };
        ResponseFuture { state, is_head }
    }
}

impl fmt::Debug for ServePak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ServePak")
            .field("resolver", &self.0.resolver)
            .field("spa", &self.0.spa)
            .field("immutable", &self.0.immutable)
            .finish_non_exhaustive()
    }
}

/// The response that [`ServePak`] is working on.
#[derive(Debug)]
pub struct ResponseFuture {
    state: State,
    is_head: bool,
}

#[derive(Debug)]
enum State {
    Ready(Option<Reply>),
    Working(JoinHandle<io::Result<Reply>>),
}

impl Future for ResponseFuture {
    type Output = Result<Response<ResponseBody>, Infallible>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut reply = match &mut self.state {
            State::Ready(reply) => reply.take().expect("polled after it finished"),
            State::Working(task) => {
                let outcome =
                    ready!(Pin::new(task).poll(context)).unwrap_or_else(|e| Err(e.into()));
                outcome.unwrap_or_else(|cause| reply::failure(&cause))
            }
        };
        if self.is_head {
            *reply.body_mut() = ResponseBody::omitted();
        }
        Poll::Ready(Ok(reply))
    }
}
