//! The tower service and its options.

use std::convert::Infallible;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use http::{HeaderValue, Method, Request, Response, Uri};
use pak_core::{Error, ErrorKind, Pattern, Printable, Resolver, name};
use tokio::task::JoinHandle;

use crate::ResponseBody;
use crate::reply::{self, Reply};
use crate::server::Server;
use crate::site::Site;

/// Serves every file that a [`Resolver`] can read, to GET and HEAD.
///
/// It never fails as a service. An error's body is only the name of its status, and the cause of a
/// 500, or of a 404 for a refused link, is logged through `tracing`. Clones are cheap, and share
/// what has been hashed.
///
/// # Paths
///
/// A path is percent-decoded once. One with a `..` segment, a backslash, an encoded slash or a
/// control character names no file. Doubled slashes and `.` segments are ignored.
///
/// A folder is answered by its `index.html`, after a redirect to the trailing slash. The `Location`
/// is relative, so it keeps any prefix that a router or proxy took off, and cannot name a host.
///
/// # Headers
///
/// - `Content-Type` is [by extension](crate::content_type), with `X-Content-Type-Options: nosniff`.
/// - `Content-Encoding` is that of a sibling in the file's own layer (`.br`, `.zst` or `.gz`), or
///   of the file as it is stored. In one coding the sibling wins. Each file has
///   `Vary: Accept-Encoding`.
/// - `Last-Modified` is sent for loose files, and for archives that record times.
/// - The [`ETag`](crate::etag) is worked out once for each
///   [version](pak_core::AssetReader::version) of a file, and about 50,000 are remembered. A file
///   that changed in the last 0.1 s, or 2 s where times are whole seconds, is hashed each time.
///   On Windows, an edit that keeps the size and the time is noticed only when the changed part
///   is next to be sent, and that one response fails.
///
/// # Ranges
///
/// Several ranges are sent as `multipart/byteranges`. The whole file is sent instead if the header
/// is malformed, has over 100 ranges or more than one overlap, or asks for several ranges of a
/// file that is sent or stored compressed. `If-Range` must hold the `ETag`: a date cannot tell
/// apart two versions from the same second, so it gets the whole file.
///
/// # Threads
///
/// Once an embedded file has been hashed, requests for it stay on the runtime's threads, and up to
/// 4,096 answers are kept ready. On Linux that holds under override folders too, while the kernel
/// remembers that they lack the name. Every other lookup and read runs on Tokio's blocking pool, at
/// most 32 at a time, in blocks of 128 KiB.
///
/// # Panics
///
/// If it is called outside a Tokio runtime.
#[derive(Clone)]
pub struct ServePak(Arc<Server>);

impl ServePak {
    /// Serves the resolver's top folder at `/`, with `Cache-Control: no-cache` for every file.
    pub fn new(resolver: Resolver) -> Self {
        Self(Arc::new(Server::new(Site::new(resolver))))
    }

    /// Whether a page navigation that finds nothing gets the top `index.html`, as a single-page
    /// app needs. Off by default. A missing script, image or `fetch` is a 404 either way.
    ///
    /// A navigation has `Sec-Fetch-Mode: navigate` or, failing that header, an `Accept` that names
    /// `text/html`. Relative URLs in the page resolve against the route, so an app with nested
    /// routes needs `<base href="/ui/">`, or its bundler's base set to `/ui/`.
    #[must_use]
    pub fn spa(mut self, spa: bool) -> Self {
        self.settings().spa = spa;
        self
    }

    /// Whether `/about` gives `about.html`, as static site generators expect. Off by default.
    ///
    /// A file called `about` comes first, and `about/index.html` last. With no such index,
    /// `/about/` redirects to `/about`. `/about.html` goes on working.
    #[must_use]
    pub fn clean_urls(mut self, clean_urls: bool) -> Self {
        self.settings().clean_urls = clean_urls;
        self
    }

    /// Sends this file, with status 404, for whatever is not found. It is an error if the resolver
    /// cannot open it now.
    ///
    /// The page is shown at any depth, so its own URLs should be absolute. It has no `ETag`, and
    /// conditions and ranges do not apply to it. It may be [hidden](Self::hide). With
    /// [`spa`](Self::spa), a navigation gets the app instead.
    pub fn not_found(mut self, page: &str) -> pak_core::Result<Self> {
        self.0.site.resolver.open(page)?;
        self.settings().not_found = Some(name::normalize(page)?.into_owned());
        Ok(self)
    }

    /// Sends the files that a pattern covers with exactly this `Content-Type`, in place of
    /// [the usual one](crate::content_type). A later call wins.
    ///
    /// A pattern or a media type that is not valid is an error.
    pub fn content_type(mut self, pattern: &str, media_type: &str) -> pak_core::Result<Self> {
        let is_valid = media_type.parse::<headers::Mime>().is_ok_and(|it| it.subtype() != "");
        let header =
            HeaderValue::from_str(media_type).ok().filter(|_| is_valid).ok_or_else(|| {
                let typed = Printable(media_type);
                let message = format!("`{typed}` is not a media type, such as `text/plain`");
                Error::new(ErrorKind::InvalidInput, message)
            })?;
        self.settings().media_types.push((Pattern::new(pattern)?, header));
        Ok(self)
    }

    /// Answers as if the files that these patterns cover were absent.
    ///
    /// - Their siblings go with them, so `*.map` also hides `app.js.map.gz`.
    /// - Patterns match in any case, since a resolver may.
    /// - `.*` spares `/.well-known/`, though not a dotfile in it. To hide that folder, name it.
    ///
    /// Patterns add to those of earlier calls. One that is not valid is an error.
    pub fn hide(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> pak_core::Result<Self> {
        for pattern in patterns {
            self.settings().hidden.add(pattern.as_ref())?;
        }
        Ok(self)
    }

    /// Lets clients keep the files that these patterns cover for a year without asking again.
    /// It suits files with a hash in their name. Errors, redirects and the single-page fallback are
    /// never immutable.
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
    /// That page is not compressed, and the script is no help if it is in UTF-16 or its Content
    /// Security Policy forbids inline scripts. A request with no extensions, as from plain hyper,
    /// has passed through no router and gets no script.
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
        Arc::make_mut(&mut self.0).site_mut()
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
            None => State::Working(tokio::spawn(Arc::clone(&self.0).answer(request))),
        };
        ResponseFuture { state, is_head }
    }
}

impl fmt::Debug for ServePak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("ServePak").field(&self.0.site).finish()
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
