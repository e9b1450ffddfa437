//! Serve a web front end from the executable: one tower service over a bstpak
//! [`Resolver`](pak_core::Resolver), so that overrides, packs and live debug files all work.
//!
//! ```
//! use bstpak::{EmbeddedPak, include_pak};
//!
//! static WEB: EmbeddedPak = include_pak!("web");
//!
//! let ui = pak_http::ServePak::new(WEB.resolver()).spa(true);
//! let app: axum::Router = axum::Router::new().nest_service("/ui", ui);
//! ```
//!
//! [`ServePak`] lists what it answers. It needs a Tokio runtime, and no web framework. For a
//! handler of your own, [`content_type`] and [`etag`] give what it would send.

#![forbid(unsafe_code)]
#![allow(
    clippy::large_enum_variant,
    clippy::result_large_err,
    reason = "the large variants are the usual ones, and short-lived"
)]

mod absence;
mod accept;
mod body;
mod conditional;
mod fingerprint;
mod form;
mod hide;
mod media_type;
mod pool;
mod range;
mod repeats;
mod reply;
mod representation;
mod route;
mod server;
mod service;
mod site;
mod slash;

pub use body::ResponseBody;
pub use fingerprint::etag;
pub use media_type::content_type;
pub use service::{ResponseFuture, ServePak};

// Packaging copies the manual's page into the crate, and changes this variable to match.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
