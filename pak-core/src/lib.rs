//! The run-time half of bstpak: it reads archives, and looks names up through layers.
//!
//! Most programs should depend on the `bstpak` crate instead, which has everything here and adds
//! the `include_pak!` macro. Use this crate alone if you embed nothing, and want to build no macro.
//! The two have the same features. The examples say `bstpak::`; for this crate, write `pak_core::`.
//!
//! Start at [`Resolver`]. Without the default `std` feature the crate is `no_std`, needs no
//! allocator, and offers only [`Pak`] and [`EmbeddedPak::pak`].

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
// The core does not know which features use which of its items, so dead code is looked for only
// when all of them are on. The compiler generates no code for an item that is not used.
#![cfg_attr(
    not(all(
        feature = "edit",
        feature = "extract",
        feature = "mods",
        feature = "resources",
        feature = "watch",
        feature = "zip"
    )),
    allow(dead_code, unused_imports)
)]

/// Compiles each item only with the `std` feature.
macro_rules! with_std {
    ($($item:item)*) => { $(#[cfg(feature = "std")] $item)* };
}

// The core: what `include_pak!` expands to, and reading it through layers.
mod embedded;
#[cfg(feature = "std")]
mod layer;
#[cfg(feature = "std")]
mod mount;
mod read;
#[cfg(feature = "std")]
mod resolve;

// The features. They use the core, and the core uses none of them.
#[cfg(feature = "edit")]
mod edit;
#[cfg(feature = "extract")]
mod extract;
#[cfg(any(feature = "edit", feature = "extract", feature = "resources"))]
mod lock;
#[cfg(feature = "mods")]
mod mods;
#[cfg(feature = "packs")]
mod packs;
#[cfg(feature = "edit")]
mod patch;
#[cfg(any(feature = "edit", feature = "mods"))]
mod patching;
#[cfg(feature = "resources")]
mod resources;
#[cfg(feature = "watch")]
mod watch;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use embedded::EmbeddedPak;
pub use pak_base::codec::Codec;
pub use pak_base::error::ErrorKind;
pub use pak_base::format::{Descriptor, FormatError};
pub use pak_base::name::PatternError;
pub use read::{Child, Children, Entry, Files, Pak};

with_std! {
    pub use layer::{Origin, OriginKind};
    pub use mount::{Mount, Source};
    pub use pak_base::error::{Error, Result};
    pub use pak_base::name::{Pattern, join_name};
    pub use pak_base::sys::exe_dir;
    pub use resolve::{Asset, AssetReader, Assets, DirEntry, Metadata, Resolver, ResolverBuilder};
    pub mod adapter;
}

#[cfg(all(feature = "extract", feature = "packs"))]
pub use extract::UnportableName;
#[cfg(feature = "extract")]
pub use extract::{Extractor, InstallReport};
#[cfg(feature = "mods")]
pub use mods::Conflict;
#[cfg(feature = "packs")]
pub use packs::PakFile;
#[cfg(any(feature = "packs", feature = "extract"))]
pub use pak_base::progress::Progress;
#[cfg(feature = "resources")]
pub use resources::{Clash, ResourceFile, ResourceKind, ResourceManager};
#[cfg(feature = "watch")]
pub use watch::{Change, ChangeKind, Watcher};
#[cfg(feature = "edit")]
pub use {
    edit::{Editor, Fuser, Packer, Warning},
    patch::{Difference, DifferenceKind, Listing},
    patching::TreeId,
};

/// The name rules, for programs that turn names into paths or keys of their own.
#[cfg(feature = "std")]
pub mod name {
    #[doc(inline)]
    pub use pak_base::name::{fold_case, folders_above, from_path, nearest, normalize, to_path};
}
