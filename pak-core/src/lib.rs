//! The run-time half of bstpak: it reads and writes archives, and looks names up through layers.
//!
//! Most programs should depend on the `bstpak` crate instead, which has everything here and adds
//! the `include_pak!` macro. Use this crate alone if you embed nothing, and want to build no macro.
//! The examples say `bstpak::`; for this crate, write `pak_core::`.
//!
//! | To | Use |
//! |---|---|
//! | read an archive in memory | [`Pak`] |
//! | read a pack file | [`PakFile`] |
//! | pack a folder | [`Packer`] |
//! | attach a pack to a built program | [`Fuser`] |
//! | write an archive's files to disk | `Extractor`, with the `extract` feature |
//! | change a pack file | `Editor`, with the `edit` feature |
//! | look names up through layers | [`Resolver`] |
//! | get real paths, and resources by kind | [`ResourceManager`] |
//!
//! Without the default `std` feature the crate is `no_std`, needs no allocator, and offers
//! [`Pak`] and [`EmbeddedPak::pak`].

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]

/// Compiles each item only with the `std` feature.
macro_rules! with_std {
    ($($item:item)*) => { $(#[cfg(feature = "std")] $item)* };
}

mod embedded;
mod read;

pub use embedded::EmbeddedPak;
pub use pak_base::codec::Codec;
pub use pak_base::error::ErrorKind;
pub use pak_base::format::{Descriptor, FormatError};
pub use pak_base::name::PatternError;
pub use read::{Child, Children, Entry, Files, Pak};

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "std")]
mod durable;
#[cfg(feature = "edit")]
mod edit;
#[cfg(feature = "std")]
mod fuser;
#[cfg(feature = "std")]
mod layer;
#[cfg(feature = "std")]
mod listener;
#[cfg(any(feature = "edit", feature = "extract"))]
mod lock;
#[cfg(feature = "std")]
mod mount;
#[cfg(feature = "std")]
mod packer;
#[cfg(feature = "edit")]
mod patch;
#[cfg(feature = "std")]
mod resolve;
#[cfg(feature = "std")]
mod resources;
#[cfg(feature = "watch")]
mod watch;

#[cfg(feature = "extract")]
pub use read::{Extractor, UnportableName};
#[cfg(feature = "watch")]
pub use watch::{Change, ChangeKind, Watcher};
#[cfg(feature = "edit")]
pub use {edit::Editor, mount::TreeId, patch::Difference, patch::DifferenceKind, patch::Listing};

with_std! {
    pub use pak_base::error::{Error, Result};
    pub use pak_base::name::{Pattern, join_name};
    pub use layer::{Origin, OriginKind};
    pub use pak_base::progress::Progress;
    pub use read::PakFile;
    pub use mount::{Mount, Source};
    pub use resolve::{Asset, AssetReader, Clash, Conflict, DirEntry, Metadata, Resolver, ResolverBuilder};
    pub use resources::{ResourceFile, ResourceKind, ResourceManager};
    pub use pak_base::sys::exe_dir;
    pub use pak_base::walk::Warning;
    pub use packer::Packer;
    pub use fuser::Fuser;
    #[doc(hidden)] // Described in the adapter module.
    pub use adapter::{Printable, Version};
    pub mod adapter;
}

/// The name rules, for programs that turn names into paths or keys of their own.
#[cfg(feature = "std")]
pub mod name {
    #[doc(inline)]
    pub use pak_base::name::{fold_case, folders_above, from_path, nearest, normalize, to_path};
}
