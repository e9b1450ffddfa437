//! The tower service and its options.

use std::convert::Infallible;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::{HeaderValue, Request, Response, Uri};
use pak_core::adapter::Printable;
use pak_core::{Error, ErrorKind, Pattern, Resolver, name};

use crate::body::ResponseBody;
use crate::future::ResponseFuture;
use crate::server::Server;
use crate::site::Site;
use crate::url;

/// Serves the files of a [`Resolver`], to GET and HEAD.
///
/// The [crate's front page](crate) shows how to set it up, and this page has the details.
///
/// It never fails as a service: a failure becomes a response, whose body is only the name of its
/// status. The cause of a 500, or of a 404 for a link that leads out of an override folder, is
/// logged through `tracing`. Clones are cheap, and share one cache until you change an option.
///
/// # Paths
///
/// A path is percent-decoded once. One with a `..` segment, a backslash, an encoded slash or a
/// control character names no file. Doubled slashes and `.` segments are ignored.
///
/// A file is treated as absent if its name, or that of a folder above it, starts with a dot. The
/// exceptions are the top folder `.well-known`, and what you [`reveal`](Self::reveal).
///
/// A folder is answered by its `index.html`, after a redirect to the trailing slash. The `Location`
/// is relative, so it keeps any prefix that a router or proxy took off, and cannot name a host.
///
/// # Headers
///
/// - `Content-Type` is [by extension](crate::content_type), with `X-Content-Type-Options: nosniff`.
/// - `Content-Encoding` is set when the response is a *sibling* (a precompressed copy in the file's
///   own mount, ending in `.br`, `.zst` or `.gz`), or the compressed bytes that an archive stores.
///   If both are in the same coding, the sibling wins. Each file has `Vary: Accept-Encoding`.
/// - A sibling is sent only if it decodes to the file, in a form that browsers take: gzip of one
///   member, Brotli without the large-window extension, or zstd with a window of at most 8 MiB.
///   That is checked once for each version of the two files, and a failure is logged as a warning.
///   Checking a `.zst` sibling needs the feature `zstd`.
/// - A gzipped `.svgz` file always has `Content-Encoding: gzip`.
/// - `Last-Modified` is sent for loose files, and for archives that record times.
/// - The [`ETag`](crate::etag) is worked out once for each
///   [version](pak_core::AssetReader::version) of a file, while that is in the cache. A file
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
/// # Threads and memory
///
/// Embedded bytes are sent without being copied. Other files of up to 64 KiB are kept in memory,
/// and larger ones are streamed in blocks of 128 KiB. Loose files are kept only on Unix. One cache
/// of about 64 MiB holds those small files, the hashes, and what is known of each sibling.
///
/// Hashing, decoding, reading and looking in folders run on Tokio's blocking pool, at most 32 jobs
/// at a time. A repeated request for an embedded or small file of an archive needs none of those,
/// and stays on the runtime's thread. It only asks for the times of a pack that is already open, to
/// notice an overwrite. On Linux the same holds under override folders, as long as the kernel
/// remembers that they lack the name.
///
/// # Panics
///
/// If it is called outside a Tokio runtime.
#[derive(Clone)]
pub struct ServePak(pub(crate) Arc<Server>);

impl ServePak {
    /// Serves the resolver's top folder at `/`, with `Cache-Control: no-cache` for every file.
    pub fn new(resolver: Resolver) -> Self {
        Self(Arc::new(Server { site: Site::new(resolver), cache: Arc::default() }))
    }

    /// Whether a page navigation that finds nothing gets the top `index.html`, as a single-page
    /// app needs. Off by default. A missing script, image or `fetch` is a 404 either way.
    ///
    /// A navigation has `Sec-Fetch-Mode: navigate` or, failing that header, an `Accept` that names
    /// `text/html`. Relative URLs in the page resolve against the route, so an app with nested
    /// routes needs `<base href="/ui/">`, or its bundler's base set to `/ui/`.
    #[must_use]
    pub fn spa(mut self, spa: bool) -> Self {
        self.site_mut().spa = spa;
        self
    }

    /// Whether `/about` gives `about.html`, as static site generators expect. Off by default.
    ///
    /// A file called `about` comes first, and `about/index.html` last. With no such index,
    /// `/about/` redirects to `/about`. `/about.html` goes on working.
    #[must_use]
    pub fn clean_urls(mut self, clean_urls: bool) -> Self {
        self.site_mut().clean_urls = clean_urls;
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
        self.site_mut().not_found = Some(name::normalize(page)?.into_owned());
        Ok(self)
    }

    /// Sends the files that a pattern matches with exactly this `Content-Type`, in place of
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
        self.site_mut().media_types.push((Pattern::new(pattern)?, header));
        Ok(self)
    }

    /// Answers as if the files that these patterns match were absent.
    ///
    /// - Their siblings go with them, so `*.map` also hides `app.js.map.gz`.
    /// - Patterns match in any case, since a resolver may.
    /// - To hide `/.well-known/`, name it. `.*` does not match it.
    ///
    /// Patterns add to those of earlier calls. One that is not valid is an error.
    pub fn hide(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> pak_core::Result<Self> {
        for pattern in patterns {
            self.site_mut().hidden.hide(pattern.as_ref())?;
        }
        Ok(self)
    }

    /// Serves the files that these patterns match, even if a part of their name starts with a dot.
    ///
    /// ```
    /// # let resolver = bstpak::Resolver::builder().build()?;
    /// let site = pak_http::ServePak::new(resolver).reveal(["/.vite/manifest.json"])?;
    /// # Ok::<_, bstpak::Error>(())
    /// ```
    ///
    /// A pattern for a folder reveals everything in it, and [`hide`](Self::hide) wins over this.
    /// Patterns add to those of earlier calls. One that is not valid is an error.
    pub fn reveal(
        mut self,
        patterns: impl IntoIterator<Item: AsRef<str>>,
    ) -> pak_core::Result<Self> {
        for pattern in patterns {
            self.site_mut().hidden.reveal(pattern.as_ref())?;
        }
        Ok(self)
    }

    /// Lets clients keep the files that these patterns match for a year without asking again.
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
            self.site_mut().immutable.push(Pattern::new(pattern.as_ref())?);
        }
        Ok(self)
    }

    /// Names the request extension in which the router keeps the URI as the client sent it. With
    /// axum, `into_router` does this for you.
    ///
    /// A router that mounts the service at `/ui` passes on both `/ui` and `/ui/` as `/`, yet a
    /// page's relative URLs work only from the second. With this, `/ui` redirects to `/ui/`.
    /// Without it, both get the top page.
    ///
    /// ```
    /// # let resolver = bstpak::Resolver::builder().build()?;
    /// let ui = pak_http::ServePak::new(resolver).original_uri::<axum::extract::OriginalUri>();
    /// # Ok::<_, bstpak::Error>(())
    /// ```
    #[must_use]
    pub fn original_uri<T: Deref<Target = Uri> + Send + Sync + 'static>(mut self) -> Self {
        // No saved reply depends on this, so the cache is still shared with the clones.
        Arc::make_mut(&mut self.0).site.original_uri =
            |extensions| extensions.get::<T>().map(T::deref);
        self
    }

    /// The URL of a file, with a version that lets browsers keep it for a year without asking again.
    ///
    /// ```
    /// # static WEB: bstpak::EmbeddedPak = bstpak::include_pak!("web");
    /// let site = pak_http::ServePak::new(WEB.resolver());
    /// let link = format!(r#"<link rel="stylesheet" href="{}">"#, site.url("style.css")?);
    /// assert!(link.contains("style.css?v="));
    /// # Ok::<_, bstpak::Error>(())
    /// ```
    ///
    /// The URL is percent-encoded, and has no leading slash: it is relative to the place where the
    /// service is mounted. A request whose `v` is the file's current version gets
    /// `Cache-Control: max-age=31536000, immutable`. Any other `v` is ignored.
    ///
    /// The version is a hash of the file's contents. So it is the same on every replica, and it
    /// follows overrides and the edits that a debug build sees. Call this each time that you render
    /// a page. The first call for a version of a file reads it through on the calling thread, and
    /// later calls only open it. No Tokio runtime is needed.
    ///
    /// It is an error if the file is missing, cannot be read, or is hidden, whether by
    /// [`hide`](Self::hide) or by a dot in front of its name.
    pub fn url(&self, name: &str) -> pak_core::Result<String> {
        let Server { site, cache } = &*self.0;
        let name = name::normalize(name)?;
        let file = site.resolver.open(&name)?;
        if site.hidden.covers(&name) {
            let reason = if site.hidden.by_pattern(&name) {
                "`hide` matches it"
            } else {
                "a part of its name starts with a dot; to serve it, pass it to `reveal`"
            };
            let message = format!("`{}` has no URL, because {reason}", Printable(&name));
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        let entry = cache.get_blocking(file.into()).map_err(|cause| {
            // The reader wraps the library's own errors, which name the file already.
            cause.downcast().unwrap_or_else(|cause| {
                let message = format!("cannot read `{}`: {cause}", Printable(&name));
                Error::with_source(cause, message)
            })
        })?;
        Ok(url::versioned(&name, entry.fingerprint.url_version()))
    }

    fn site_mut(&mut self) -> &mut Site {
        let server = Arc::make_mut(&mut self.0);
        // The replies that the cache has saved depend on the settings.
        server.cache = Arc::default();
        &mut server.site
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
        ResponseFuture::new(&self.0, request.into_parts().0)
    }
}

impl fmt::Debug for ServePak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("ServePak").field(&self.0.site).finish()
    }
}
