//! Layers: the trees of files in which a resolver looks.

mod case_index;
mod disk_names;
mod file;
mod folder;
mod loose;
mod mounted;
mod origin;
mod placement;
mod source;
mod table;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::index::{EMBEDDED_SEED, hash};

pub(crate) use self::file::FileRef;
pub(crate) use self::folder::{FolderLayer, is_about_one_item};
pub(crate) use self::loose::LooseFile;
pub(crate) use self::mounted::{Mounted, Removals};
pub use self::origin::{Origin, OriginKind};
pub(crate) use self::placement::Placement;
pub(crate) use self::source::SourceLayer;
pub(crate) use self::table::TableLayer;

/// A tree of files and folders. Every name passed in is valid and in its stored form.
///
/// It is an enum rather than a trait so that the linker can drop the methods that a program never
/// calls.
pub(crate) enum Layer {
    /// A folder on disk. It is *live*: every call looks at the disk again.
    Folder(FolderLayer),
    /// Anything whose names were listed when it was mounted, such as an archive. This is how the
    /// features add kinds of layer: with a table of names, and a function that fetches a file.
    Table(TableLayer),
    /// An embedded archive in a debug build. It is live too.
    Source(Box<SourceLayer>),
}

impl Layer {
    /// Looks up exactly this name, which is not that of the top folder.
    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        match self {
            Self::Folder(folder) => folder.find(key.name),
            Self::Table(table) => table.find(key),
            Self::Source(source) => source.find(key),
        }
    }

    /// The files and folders whose names differ from `name` at most in case.
    pub fn spellings(&self, name: &str) -> Result<Vec<String>> {
        match self {
            Self::Folder(folder) => folder.spellings(name),
            Self::Table(table) => Ok(table.spellings(name)),
            Self::Source(source) => source.spellings(name),
        }
    }

    /// What is directly inside the folder `name`. It is empty if there is no such folder.
    pub fn children(&self, name: &str) -> Result<Vec<Row>> {
        match self {
            Self::Folder(folder) => folder.children(name),
            Self::Table(table) => Ok(table.children(name)),
            Self::Source(source) => source.list(&|layer| layer.children(name)),
        }
    }

    /// Every file and every empty folder, in bytewise order.
    pub fn rows(&self) -> Result<Vec<Row>> {
        match self {
            Self::Folder(folder) => folder.rows(&mut Vec::new()),
            Self::Table(table) => Ok(table.rows()),
            Self::Source(source) => source.list(&Mounted::rows),
        }
    }

    /// The items that listings leave out, or that cannot be read, each with the reason.
    pub fn problems(&self, origin: &Origin) -> Vec<Error> {
        let table = match self {
            Self::Folder(folder) => return folder.problems(),
            Self::Table(table) => table,
            Self::Source(source) => return source.folder.layer.problems(origin),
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
        !matches!(self, Self::Table(_))
    }

    /// Lists a live layer now. Later, only the names on that list are looked for on disk.
    pub fn snapshot(self, origin: &Origin) -> Result<Self> {
        let mut problems = Vec::new();
        let rows = match &self {
            Self::Folder(folder) => folder.rows(&mut problems)?,
            other => other.rows()?,
        };
        let fetch = move |name: &str, _| self.find(Key::new(name));
        let table = TableLayer::listed(origin.path().unwrap_or("".as_ref()), &rows, fetch)?;
        Ok(Self::Table(table.with_problems(problems)))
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

impl Node {
    /// Says that a file's bytes come from `origin`, unless that is known already.
    fn held_by(self, origin: &Origin) -> Self {
        let Self::File(file) = self else { return self };
        Self::File(file.held_by(origin))
    }
}

/// One line of a listing.
pub(crate) struct Row {
    /// The full name.
    pub name: String,
    pub kind: RowKind,
    /// Where it comes from, in a layer that is made of several parts. The default is the layer's own.
    pub origin: Option<Origin>,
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
        Self { name, kind: if is_dir { RowKind::Folder } else { RowKind::File }, origin: None }
    }

    pub fn removal(name: String) -> Self {
        Self { name, kind: RowKind::Removal, origin: None }
    }
}

/// The name, kind and origin of each of `rows`, after the folders that it is the first to imply.
pub(crate) fn with_implied_folders(
    rows: &[Row],
) -> impl Iterator<Item = (&str, RowKind, Option<&Origin>)> {
    let (mut rows, mut start) = (rows, 0);
    std::iter::from_fn(move || {
        let (Row { name, kind, origin }, rest) = rows.split_first()?;
        if let Some(slash) = name.as_bytes()[start..].iter().position(|&byte| byte == b'/') {
            start += slash + 1;
            return Some((&name[..start - 1], RowKind::Folder, None));
        }
        // A slash in what the next name shares with this one ends a folder that has been given.
        let next = rest.first().map_or("", |next| &next.name);
        (rows, start) = (rest, name.bytes().zip(next.bytes()).take_while(|(a, b)| a == b).count());
        Some((name.as_str(), *kind, origin.as_ref()))
    })
}
