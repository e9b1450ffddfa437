//! Adapts a bstpak archive for a library that accepts only rust-embed's or include_dir's types.
//!
//! | Feature | Adds | Works with |
//! |---|---|---|
//! | `rust-embed` | `rust_embed!`, a type that implements `RustEmbed` | rust-embed 8.14 |
//! | `include_dir` | `dir`, which gives a `Dir` | include_dir 0.7 |
//!
//! Neither feature turns on any feature of those crates. Both work whichever of those features
//! other crates in the build have turned on.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]

#[cfg(feature = "include_dir")]
mod dir;
#[cfg(feature = "rust-embed")]
mod embed;

#[cfg(feature = "include_dir")]
pub use dir::dir;

/// The items that the expansion of `rust_embed!` uses. They may change in any release.
#[cfg(feature = "rust-embed")]
#[doc(hidden)]
pub mod __private {
    pub use rust_embed;

    pub use crate::embed::{Adapter, ToAdapter};
}
