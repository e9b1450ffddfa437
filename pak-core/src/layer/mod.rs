//! The places in which a resolver looks, behind one interface.

mod file;
mod folder;
mod loose;
mod mounted;
mod origin;
mod spelling;
mod table;
#[cfg(feature = "zip")]
mod zip;

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use pak_base::error::{Error, Result};
use pak_base::format::index::{EMBEDDED_SEED, hash};

pub(crate) use self::file::FileRef;
pub(crate) use self::folder::FolderLayer;
#[cfg(feature = "watch")]
pub(crate) use self::folder::is_about_a_stray;
pub(crate) use self::mounted::{Mounted, Placement};
pub use self::origin::{Origin, OriginKind};
pub(crate) use self::table::TableLayer;
#[cfg(feature = "zip")]
pub(crate) use self::zip::open_zip;

/// A tree of names. Every name passed in is valid and in its stored form.
pub(crate) trait Layer: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// What exactly this name is here. It is never the root.
    fn find(&self, key: Key<'_>) -> Result<Option<Node>>;

    /// The files and folders here whose names differ from `name` at most in case.
    fn spellings(&self, name: &str) -> Result<Vec<String>>;

    /// What is directly inside `folder`. Nothing if there is no such folder.
    fn children(&self, folder: &str) -> Result<Vec<Row>>;

    /// Every file and empty folder, in bytewise order.
    fn rows(&self) -> Result<Vec<Row>>;

    /// The files whose names, with their case folded, end in the whole segments of one of `tails`.
    fn files_ending(&self, tails: &[String]) -> Result<Vec<String>>;

    /// What its listings leave out, and why.
    fn problems(&self) -> Vec<Error>;

    fn nature(&self) -> Nature;

    /// A path on disk whose absence alone shows that `name` is not here.
    fn sole_path(&self, _name: &str) -> Option<PathBuf> {
        None
    }

    /// A layer with the same names that holds nothing open, for an error to keep.
    fn names_only(self: Arc<Self>) -> Arc<dyn Layer>;
}

/// What asking a layer for a name involves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nature {
    /// Its names are fixed, and [`Layer::find`] stays in memory.
    Indexed,
    /// Its names are fixed, but finding one of them may wait for a disk or for the user's code.
    Listed,
    /// Each call sees the disk.
    Live,
}

/// A name with its hash, which both the choice of layers and an embedded archive's index go by.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub name: &'a str,
    pub hash: u64,
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn new(name: &'a str) -> Self {
        Self { name, hash: hash(name.as_bytes(), EMBEDDED_SEED) }
    }
}

/// What a name is in a layer.
pub(crate) enum Node {
    Folder,
    File(FileRef),
}

/// An item of a listing, under its full name.
pub(crate) struct Row {
    pub name: String,
    pub kind: RowKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowKind {
    File,
    Folder,
    /// The name is hidden in every lower layer. Only a [`Mounted`] layer lists these.
    Removal,
}

impl Row {
    pub fn new(name: String, is_dir: bool) -> Self {
        Self { name, kind: if is_dir { RowKind::Folder } else { RowKind::File } }
    }
}
