//! Layers whose names are in a table: every kind but a live folder.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{self, Descriptor, Extent, OwnedTable, Place, Record, Table};
use pak_base::name;

use super::{FileRef, Key, Layer, Nature, Node, Row, RowKind};
use crate::read::{FileInfo, FileRange, Pak, PakFile, Storage};

pub(crate) struct TableLayer {
    backing: Backing,
    nature: Nature,
    problems: Vec<Error>,
    /// Every file and folder by its folded name, built when case is first ignored.
    spellings: OnceLock<HashMap<String, Vec<String>>>,
    /// The row of every file in the order of its name [`backwards`], in which names that end alike
    /// are neighbours. It is built when a bare name is first looked up.
    by_ending: OnceLock<Vec<(String, usize)>>,
}

enum Backing {
    Embedded(Pak<'static>),
    Owned(Arc<OwnedTable>, AssertUnwindSafe<Box<Fetch>>),
}

/// From a file's row to the file, unless that has gone.
type Fetch = dyn Fn(Descriptor<'_>) -> Result<Option<Node>> + Send + Sync;

impl TableLayer {
    pub fn embedded(pak: Pak<'static>) -> Self {
        Self::new(Backing::Embedded(pak), Nature::Indexed)
    }

    pub fn pack(pack: PakFile) -> Self {
        let table = pack.shared_table();
        let fetch = move |file: Descriptor<'_>| {
            Ok(Some(Node::File(FileRef::Boxed(file.name().to_owned(), pack.contents(file)?))))
        };
        Self::new(Backing::Owned(table, AssertUnwindSafe(Box::new(fetch))), Nature::Indexed)
    }

    /// A layer of `rows`, whose names are in their stored form and in any order. Of two with one
    /// name the later counts. `fetch` gets a file's name and its position among them, and errors
    /// call them all `label`.
    pub fn listed(
        label: &Path,
        rows: &[Row],
        nature: Nature,
        fetch: impl Fn(&str, usize) -> Result<Option<Node>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let table = Arc::new(table_of(label, rows)?);
        let fetch = move |file: Descriptor<'_>| fetch(file.name(), file.offset() as usize);
        Ok(Self::new(Backing::Owned(table, AssertUnwindSafe(Box::new(fetch))), nature))
    }

    pub fn with_problems(self, problems: Vec<Error>) -> Self {
        Self { problems, ..self }
    }

    fn new(backing: Backing, nature: Nature) -> Self {
        let (spellings, by_ending) = (OnceLock::new(), OnceLock::new());
        Self { backing, nature, problems: Vec::new(), spellings, by_ending }
    }

    fn table(&self) -> Table<'_> {
        match &self.backing {
            Backing::Embedded(pak) => pak.table(),
            Backing::Owned(owned, _) => owned.table(),
        }
    }

    fn index_spellings(&self) -> HashMap<String, Vec<String>> {
        let mut spellings = HashMap::<_, Vec<_>>::new();
        let mut previous = "";
        for name in self.table().iter().map(|descriptor| descriptor.name()) {
            let ends = name::new_folder_ends(previous.as_bytes(), name.as_bytes());
            for spelling in ends.map(|end| &name[..end]).chain([name]) {
                spellings.entry(name::fold_case(spelling)).or_default().push(spelling.to_owned());
            }
            previous = name;
        }
        spellings
    }

    fn index_endings(&self) -> Vec<(String, usize)> {
        let files = self.table().iter().zip(0..).filter(|(descriptor, _)| !descriptor.is_dir());
        let mut index: Vec<_> =
            files.map(|(file, row)| (backwards(&name::fold_case(file.name())), row)).collect();
        index.sort_unstable();
        index
    }
}

impl Layer for TableLayer {
    fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        Ok(match &self.backing {
            Backing::Embedded(pak) => match pak.table().locate_hashed(key.name, key.hash) {
                Some(Place::File(file)) => Some(Node::File(FileRef::embedded(pak.entry(file)))),
                other => other.map(|_| Node::Folder),
            },
            Backing::Owned(owned, fetch) => match owned.table().locate(key.name) {
                Some(Place::File(file)) => fetch.0(file)?,
                other => other.map(|_| Node::Folder),
            },
        })
    }

    fn spellings(&self, name: &str) -> Result<Vec<String>> {
        let spellings = self.spellings.get_or_init(|| self.index_spellings());
        Ok(spellings.get(&name::fold_case(name)).cloned().unwrap_or_default())
    }

    fn children(&self, folder: &str) -> Result<Vec<Row>> {
        let table = self.table();
        let Some(inside) = table.folder(folder) else { return Ok(Vec::new()) };
        let row = |(name, place): (&str, _)| Row::new(name.into(), matches!(place, Place::Folder));
        Ok(table.children(inside).map(row).collect())
    }

    fn rows(&self) -> Result<Vec<Row>> {
        Ok(self.table().iter().map(|row| Row::new(row.name().to_owned(), row.is_dir())).collect())
    }

    fn files_ending(&self, tails: &[String]) -> Result<Vec<String>> {
        let index = self.by_ending.get_or_init(|| self.index_endings());
        let mut files = Vec::new();
        for start in tails.iter().map(|tail| backwards(tail)) {
            let first = index.partition_point(|(key, _)| *key < start);
            for &(_, row) in index[first..].iter().take_while(|(key, _)| key.starts_with(&start)) {
                files.push(self.table().row(row).name().to_owned());
            }
        }
        Ok(files)
    }

    fn problems(&self) -> Vec<Error> {
        self.problems.clone()
    }

    fn nature(&self) -> Nature {
        self.nature
    }

    fn names_only(self: Arc<Self>) -> Arc<dyn Layer> {
        let Backing::Owned(table, _) = &self.backing else { return self };
        // Sizes stay, since a marker of removal is known by its own.
        let nothing: Box<Fetch> = Box::new(|file| {
            let empty = FileRange::new("", Storage::memory([], 0), 0, FileInfo::of(file));
            Ok(Some(Node::File(FileRef::new(file.name(), empty))))
        });
        Arc::new(Self::new(
            Backing::Owned(Arc::clone(table), AssertUnwindSafe(nothing)),
            self.nature,
        ))
    }
}

/// The segments of `name` from the last to the first, each followed by a slash.
fn backwards(name: &str) -> String {
    name.rsplit('/').fold(String::with_capacity(name.len() + 1), |key, segment| key + segment + "/")
}

/// A table whose offsets are positions in `rows`.
fn table_of(label: &Path, rows: &[Row]) -> Result<OwnedTable> {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_unstable_by(|&a, &b| rows[a].name.cmp(&rows[b].name).then(b.cmp(&a)));
    order.dedup_by_key(|&mut at| &rows[at].name);

    let mut records = Vec::with_capacity(order.len());
    for &at in &order {
        let (name, is_dir) = (rows[at].name.as_str(), rows[at].kind == RowKind::Folder);
        let prefix = format!("{name}/");
        let next = order.get(order.partition_point(|&other| rows[other].name < prefix));
        match next.map(|&next| &rows[next].name).filter(|next| next.starts_with(&prefix)) {
            // Only an empty folder has a row.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_its_folder_is_not_compared_with_every_namesake() {
        for count in [250, 2500] {
            let rows: Vec<_> =
                (0..count).map(|n| Row::new(format!("art/{n}/Icon.png"), false)).collect();
            let layer = TableLayer::listed("x".as_ref(), &rows, Nature::Indexed, |_, _| Ok(None));
            let layer = layer.unwrap();
            assert_eq!(layer.files_ending(&["7/icon.png".into()]).unwrap(), ["art/7/Icon.png"]);
            assert_eq!(layer.files_ending(&["icon.png".into()]).unwrap().len(), count);
        }
    }
}
