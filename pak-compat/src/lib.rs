//! Hand a bstpak archive to a library that takes only another embedder's type.
//!
//! | Feature | Adds | Fits |
//! |---|---|---|
//! | `rust-embed` | `rust_embed!`, a type that implements `RustEmbed` | rust-embed 8.14 |
//! | `include_dir` | `dir`, which gives a `Dir` | include_dir 0.7 |
//!
//! Neither turns on any feature of those crates, and both work with whichever another crate does.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]

#[cfg(feature = "include_dir")]
mod dir;
#[cfg(feature = "rust-embed")]
mod embed;

#[cfg(feature = "include_dir")]
pub use dir::dir;

/// What `rust_embed!` expands to needs these. They may change in any release.
#[cfg(feature = "rust-embed")]
#[doc(hidden)]
pub mod __private {
    pub use rust_embed;

    pub use crate::embed::{Backing, ToBacking};
}
