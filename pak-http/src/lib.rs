//! Serve a web front end from inside your executable.
//!
//! [`ServePak`] answers HTTP requests with the files of a bstpak [`Resolver`](pak_core::Resolver).
//! It sets content types and `ETag`s, handles conditional and range requests, and sends compressed
//! files without decompressing them. This program serves the folder `web/` with axum, and needs the
//! feature `axum`:
//!
//! ```no_run
//! use bstpak::{EmbeddedPak, include_pak};
//! use pak_http::ServePak;
//!
//! static WEB: EmbeddedPak = include_pak!("web");
//!
//! #[tokio::main]
//! async fn main() -> std::io::Result<()> {
//!     let site = ServePak::new(WEB.resolver());
//!     let app = axum::Router::new().merge(site.into_router());
//!     let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
//!     axum::serve(listener, app).await
//! }
//! ```
//!
//! A release build holds the files. A debug build reads `web/` on each request, so an edit shows as
//! soon as you reload the page. Every file in the folder is public, except those that you hide and
//! those with a part of their name that starts with a dot.
//!
//! | To | Use |
//! |---|---|
//! | serve a single-page app | [`ServePak::spa`] |
//! | serve the output of a static site generator | [`ServePak::clean_urls`], [`ServePak::not_found`] |
//! | let browsers keep files for a year | [`ServePak::url`] in templates, or [`ServePak::immutable`] for a bundler's hashed names |
//! | keep some files private, or serve a dotfile | [`ServePak::hide`], [`ServePak::reveal`] |
//! | use another framework | [`ServePak`] itself, which is a tower `Service` and needs only a Tokio runtime |
//! | write a handler of your own | [`content_type`] and [`etag`], which give the headers that the service would send |
//!
//! # Features
//!
//! Both are off by default.
//!
//! - `axum` adds `ServePak::into_router`, for axum 0.8.
//! - `zstd` lets a precompressed `app.js.zst` be sent for `app.js`, as `.br` and `.gz` files are
//!   without it. It builds the C library, to check that such a file is up to date.

#![forbid(unsafe_code)]
#![allow(
    clippy::large_enum_variant,
    clippy::result_large_err,
    reason = "the large variants are the usual ones, and short-lived"
)]

mod absence;
mod accept;
mod body;
mod cache;
mod conditional;
mod file_reply;
mod fingerprint;
mod future;
mod hashing;
mod hide;
mod lookup;
mod media_type;
mod pool;
mod range;
mod reply;
mod route;
#[cfg(feature = "axum")]
mod router;
mod saved_reply;
mod server;
mod service;
mod sibling;
mod site;
mod slash;
mod url;
mod variant;

pub use body::ResponseBody;
pub use fingerprint::etag;
pub use future::ResponseFuture;
pub use media_type::content_type;
pub use service::ServePak;

// Packaging copies the manual's page into the crate, and changes this variable to match.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
