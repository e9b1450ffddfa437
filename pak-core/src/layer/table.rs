//! Layers whose names are in a table: every kind but a live folder.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use pak_base::codec::Codec;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{self, Descriptor, Extent, OwnedTable, Place, Record, Table};
use pak_base::sort;

use super::case_index::CaseIndex;
use super::{FileRef, Key, Node, Origin, Row, RowKind, with_implied_folders};
use crate::read::Pak;

pub(crate) struct TableLayer {
    backing: Backing,
    /// What it was made from, which only the feature that made it can look into.
    pub made_from: Option<AssertUnwindSafe<Box<dyn Any + Send + Sync>>>,
    /// The [`Row::origin`] of each of the rows that it was listed from, or nothing if none has one.
    origins: Vec<Option<Origin>>,
    problems: Vec<Error>,
    /// Every file and folder. It is built when case is first ignored.
    by_folded_name: OnceLock<CaseIndex>,
    /// A place for the `resources` feature to keep its index of how the files' names end.
    pub by_suffix: OnceLock<Vec<(String, usize)>>,
}

enum Backing {
    Embedded(Pak<'static>),
    Owned(Arc<OwnedTable>, AssertUnwindSafe<Box<Fetch>>),
}

/// Gets a file, given its name and its row of the table. `None` if it has been deleted since.
pub(crate) type Fetch = dyn Fn(&str, Descriptor<'_>) -> Result<Option<Node>> + Send + Sync;

impl TableLayer {
    pub fn embedded(pak: Pak<'static>) -> Self {
        Self::new(Backing::Embedded(pak))
    }

    /// A layer of `rows`, which may be in any order. Of two with the same name, the later counts.
    ///
    /// `fetch` is given a file's name and its position in `rows`. Errors call the layer `label`.
    pub fn listed(
        label: &Path,
        rows: &[Row],
        fetch: impl Fn(&str, usize) -> Result<Option<Node>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let fetch = move |name: &str, file: Descriptor<'_>| fetch(name, file.offset() as usize);
        let mut layer = Self::owned(Arc::new(build_table(label, rows)?), Box::new(fetch));
        if rows.iter().any(|row| row.origin.is_some()) {
            layer.origins = rows.iter().map(|row| row.origin.clone()).collect();
        }
        Ok(layer)
    }

    pub fn with_problems(self, problems: Vec<Error>) -> Self {
        Self { problems, ..self }
    }

    /// A layer with the same names, which holds no file open and so cannot give any.
    pub fn names_only(&self) -> Self {
        match &self.backing {
            Backing::Embedded(pak) => Self::embedded(*pak),
            Backing::Owned(table, _) => Self::owned(Arc::clone(table), Box::new(|_, _| Ok(None))),
        }
    }

    /// A layer of a table that has been checked.
    pub fn owned(table: Arc<OwnedTable>, fetch: Box<Fetch>) -> Self {
        Self::new(Backing::Owned(table, AssertUnwindSafe(fetch)))
    }

    fn new(backing: Backing) -> Self {
        Self {
            backing,
            made_from: None,
            origins: Vec::new(),
            problems: Vec::new(),
            by_folded_name: OnceLock::new(),
            by_suffix: OnceLock::new(),
        }
    }

    pub fn table(&self) -> Table<'_> {
        match &self.backing {
            Backing::Embedded(pak) => pak.table(),
            Backing::Owned(owned, _) => owned.table(),
        }
    }

    /// Fetches the file `name`, which is at `position` in [`rows`](Self::rows), without a search.
    pub fn fetch_row(&self, name: &str, position: usize) -> Result<Option<Node>> {
        match &self.backing {
            Backing::Embedded(pak) => {
                Ok(Some(Node::File(FileRef::embedded(pak.entry(pak.table().row(position))))))
            }
            Backing::Owned(owned, fetch) => fetch.0(name, owned.table().row(position)),
        }
    }

    fn row(&self, name: &str, row: Descriptor<'_>) -> Row {
        Row { origin: self.origin_of(row).cloned(), ..Row::new(name.to_owned(), row.is_dir()) }
    }

    fn origin_of(&self, row: Descriptor<'_>) -> Option<&Origin> {
        self.origins.get(row.offset() as usize)?.as_ref()
    }

    fn index_folded_names(&self) -> CaseIndex {
        CaseIndex::new(with_implied_folders(&self.rows()).map(|(name, ..)| name.into()).collect())
    }
}

/// The methods that [`Layer`](super::Layer) describes.
impl TableLayer {
    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        Ok(match &self.backing {
            Backing::Embedded(pak) => match pak.table().locate_hashed(key.name, key.hash) {
                Some(Place::File(file)) => Some(Node::File(FileRef::embedded(pak.entry(file)))),
                other => other.map(|_| Node::Folder),
            },
            Backing::Owned(owned, fetch) => match owned.table().locate(key.name) {
                Some(Place::File(file)) => match self.origin_of(file) {
                    Some(origin) => fetch.0(key.name, file)?.map(|node| node.held_by(origin)),
                    None => fetch.0(key.name, file)?,
                },
                other => other.map(|_| Node::Folder),
            },
        })
    }

    pub fn spellings(&self, name: &str) -> Vec<String> {
        let index = self.by_folded_name.get_or_init(|| self.index_folded_names());
        index.spellings(name)
    }

    pub fn children(&self, folder: &str) -> Vec<Row> {
        let table = self.table();
        let Some(inside) = table.folder(folder) else { return Vec::new() };
        let row = |(name, place): (&str, _)| match place {
            Place::File(file) => self.row(name, file),
            Place::Folder => Row::new(name.to_owned(), true),
        };
        table.children(inside).map(row).collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.table().iter().map(|row| self.row(row.name(), row)).collect()
    }

    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// A codec that some file is compressed with, and whose feature is off.
    pub fn missing_codec(&self) -> Option<Codec> {
        self.table().iter().filter_map(|file| file.codec()).find(|codec| !codec.is_available())
    }
}

/// Builds a table of `rows`, in which each file's offset is its position in `rows`.
fn build_table(label: &Path, rows: &[Row]) -> Result<OwnedTable> {
    let mut order =
        sort::positions(rows.len(), &|a, b| rows[a].name.cmp(&rows[b].name).then(b.cmp(&a)));
    order.dedup_by_key(|&mut at| &rows[at].name);

    let mut records = Vec::with_capacity(order.len());
    for &at in &order {
        let (name, is_dir) = (rows[at].name.as_str(), rows[at].kind == RowKind::Folder);
        let prefix = format!("{name}/");
        let next = order.get(order.partition_point(|&other| rows[other].name < prefix));
        match next.map(|&next| &rows[next].name).filter(|next| next.starts_with(&prefix)) {
            // A table lists a folder only if it is empty.
            Some(_) if is_dir => {}
            Some(inside) => {
                let why = format!("is a file, and yet {} lies inside it", quoted(inside));
                return Err(Error::inside(ErrorKind::InvalidName, label, name, &why));
            }
            None => {
                let extent = Extent { offset: at as u64, ..Extent::default() };
                records.push(Record { name, extent, is_dir, ..Record::default() });
            }
        }
    }
    let (rows, row_size) = format::encode_table(&records).map_err(|error| error.in_file(label))?;
    Ok(OwnedTable::new(rows, row_size))
}
