//! The places in which a resolver looks, behind one interface.

mod folder;
mod origin;
mod spelling;
mod stamp;
mod table;

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;

pub(crate) use self::folder::FolderLayer;
pub use self::origin::{Origin, OriginKind};
pub(crate) use self::stamp::Stamp;
pub(crate) use self::table::TableLayer;
use crate::read::{Entry, PakFile};
use pak_base::error::Result;
use pak_base::format::Extent;
use pak_base::sys::Stat;

/// A tree of names. Every name passed in is valid and in its stored form.
pub(crate) trait Layer: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn origin(&self) -> &Origin;

    /// This layer, if its names are all in a table.
    fn as_table(&self) -> Option<&TableLayer> {
        None
    }

    /// What exactly this name is here. It is never the root.
    fn find(&self, name: &str) -> Result<Option<Node>>;

    /// The files and folders here whose names differ from `name` at most in case.
    fn spellings(&self, name: &str) -> Result<Vec<String>>;

    /// The last segment of each item directly inside `folder`, and whether it is a folder.
    /// Nothing if there is no such folder.
    fn children(&self, folder: &str) -> Result<Vec<(String, bool)>>;

    /// The names of all files, in bytewise order.
    fn files(&self) -> Result<Vec<String>>;

    /// The files, at any depth, whose last segment is one of `bases` once its case is folded.
    fn files_called(&self, bases: &[String]) -> Result<Vec<String>>;
}

/// What a name is in a layer.
pub(crate) enum Node {
    Folder,
    File(Content),
}

/// Where a file's bytes are.
pub(crate) enum Content {
    Embedded(Entry<'static>),
    Packed(Box<PackedFile>),
    Loose(Box<LooseFile>),
}

pub(crate) struct PackedFile {
    pub name: String,
    pub pack: PakFile,
    pub extent: Extent,
    pub mtime: Option<i64>,
    pub is_executable: bool,
}

pub(crate) struct LooseFile {
    pub name: String,
    pub path: PathBuf,
    pub stat: Stat,
    /// Whether users are told its modification time.
    pub is_dated: bool,
}
