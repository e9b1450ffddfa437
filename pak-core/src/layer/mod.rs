//! Layers: the trees of files in which a resolver looks.

mod disk_names;
mod file;
mod folder;
mod loose;
mod mounted;
mod origin;
mod placement;
mod removals;
mod table;
#[cfg(feature = "zip")]
mod zip;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::index::{EMBEDDED_SEED, hash};
use pak_base::name;

pub(crate) use self::file::FileRef;
pub(crate) use self::folder::FolderLayer;
#[cfg(feature = "watch")]
pub(crate) use self::folder::is_about_one_item;
#[cfg(feature = "edit")]
pub(crate) use self::loose::LooseFile;
pub(crate) use self::mounted::{Mounted, Role};
pub use self::origin::{Origin, OriginKind};
pub(crate) use self::placement::Placement;
#[cfg(feature = "edit")]
pub(crate) use self::removals::{FOLDER_MARKER, MARKER_PREFIX, removed_name};
pub(crate) use self::table::TableLayer;
#[cfg(feature = "zip")]
pub(crate) use self::zip::{ends_as_zip, open_zip};

/// A tree of files and folders. Every name passed in is valid and in its stored form.
///
/// It is an enum rather than a trait so that the linker can drop the methods that a program never
/// calls.
pub(crate) enum Layer {
    /// A folder on disk. It is *live*: every call looks at the disk again.
    Folder(FolderLayer),
    /// Anything whose names were listed when it was mounted, such as a pack or a snapshot.
    Table(TableLayer),
}

impl Layer {
    /// Looks up exactly this name, which is not that of the top folder.
    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        match self {
            Self::Folder(folder) => folder.find(key.name),
            Self::Table(table) => table.find(key),
        }
    }

    /// The files and folders whose names differ from `name` at most in case.
    pub fn spellings(&self, name: &str) -> Result<Vec<String>> {
        match self {
            Self::Folder(folder) => folder.spellings(name),
            Self::Table(table) => Ok(table.spellings(name)),
        }
    }

    /// What is directly inside the folder `name`. It is empty if there is no such folder.
    pub fn children(&self, name: &str) -> Result<Vec<Row>> {
        match self {
            Self::Folder(folder) => folder.children(name),
            Self::Table(table) => Ok(table.children(name)),
        }
    }

    /// Every file and every empty folder, in bytewise order.
    pub fn rows(&self) -> Result<Vec<Row>> {
        match self {
            Self::Folder(folder) => folder.rows(&mut Vec::new()),
            Self::Table(table) => Ok(table.rows()),
        }
    }

    /// The files whose case-folded names end in one of `suffixes`, counting whole segments only.
    /// A live folder compares just the last segment, and so may give more.
    pub fn files_ending(&self, suffixes: &[String]) -> Result<Vec<String>> {
        match self {
            Self::Folder(folder) => folder.files_ending(suffixes),
            Self::Table(table) => Ok(table.files_ending(suffixes)),
        }
    }

    /// The items that listings leave out, or that cannot be read, each with the reason.
    pub fn problems(&self, origin: &Origin) -> Vec<Error> {
        let table = match self {
            Self::Folder(folder) => return folder.problems(),
            Self::Table(table) => table,
        };
        let unreadable = table.missing_codec().map(|codec| {
            let why =
                format!("has compressed files; reading them takes bstpak's `{codec}` feature");
            origin.error(ErrorKind::Unsupported, &why)
        });
        table.problems().iter().cloned().chain(unreadable).collect()
    }

    /// Whether its names can change between two calls.
    pub fn is_live(&self) -> bool {
        matches!(self, Self::Folder(_))
    }
}

/// A name with its hash, so that one lookup hashes it only once however many layers are asked.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub name: &'a str,
    pub hash: u64,
}

impl<'a> Key<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, hash: hash(name.as_bytes(), EMBEDDED_SEED) }
    }
}

/// What a lookup found in a layer.
pub(crate) enum Node {
    Folder,
    File(FileRef),
}

/// One line of a listing.
pub(crate) struct Row {
    /// The full name.
    pub name: String,
    pub kind: RowKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowKind {
    File,
    Folder,
    /// The name, and everything inside it, is removed from all lower layers. Only a [`Mounted`]
    /// layer lists these.
    Removal,
}

impl Row {
    pub fn new(name: String, is_dir: bool) -> Self {
        Self { name, kind: if is_dir { RowKind::Folder } else { RowKind::File } }
    }

    pub fn removal(name: String) -> Self {
        Self { name, kind: RowKind::Removal }
    }
}

/// The name and kind of each of `rows`, after those of the folders that it is the first to imply.
pub(crate) fn with_implied_folders(rows: &[Row]) -> impl Iterator<Item = (&str, RowKind)> {
    let mut previous = "";
    rows.iter().flat_map(move |Row { name, kind }| {
        let ends = name::new_folder_ends(previous.as_bytes(), name.as_bytes());
        previous = name;
        ends.map(|end| (&name[..end], RowKind::Folder)).chain([(name.as_str(), *kind)])
    })
}
