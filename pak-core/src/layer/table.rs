//! Layers whose names are in a table: every kind but a live folder.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use pak_base::codec::Codec;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{self, Descriptor, Extent, OwnedTable, Place, Record, Table};
use pak_base::{name, sort};

use super::{FileRef, Key, Node, Row, RowKind, with_implied_folders};
use crate::read::{FileInfo, Pak, PakFile};

pub(crate) struct TableLayer {
    backing: Backing,
    /// The pack, if it is one, from which an editor can copy files as they are stored.
    #[cfg(feature = "edit")]
    pub pack: Option<PakFile>,
    problems: Vec<Error>,
    /// The spellings of each file and folder, by case-folded name. Built when case is first ignored.
    by_folded_name: OnceLock<HashMap<String, Vec<String>>>,
    /// Each file's [reversed] name and its row, sorted, so that names that end alike are neighbours.
    /// Built when a bare name is first looked up.
    by_suffix: OnceLock<Vec<(String, usize)>>,
}

enum Backing {
    Embedded(Pak<'static>),
    Owned(Arc<OwnedTable>, AssertUnwindSafe<Box<Fetch>>),
}

/// Gets the file that a row of the table describes. `None` if it has been deleted since.
type Fetch = dyn Fn(Descriptor<'_>) -> Result<Option<Node>> + Send + Sync;

impl TableLayer {
    pub fn embedded(pak: Pak<'static>) -> Self {
        Self::new(Backing::Embedded(pak))
    }

    pub fn pack(pack: PakFile) -> Self {
        let table = pack.shared_table();
        #[cfg(feature = "edit")]
        let own = Some(pack.clone());
        let fetch = move |file: Descriptor<'_>| {
            let name = file.name();
            let contents = pack.contents_at(name, file.extent(), FileInfo::of(file));
            Ok(Some(Node::File(FileRef::Boxed(name.to_owned(), contents))))
        };
        Self {
            #[cfg(feature = "edit")]
            pack: own,
            ..Self::owned(table, Box::new(fetch))
        }
    }

    /// A layer of `rows`, which may be in any order. Of two with the same name, the later counts.
    ///
    /// `fetch` is given a file's name and its position in `rows`. Errors call the layer `label`.
    pub fn listed(
        label: &Path,
        rows: &[Row],
        fetch: impl Fn(&str, usize) -> Result<Option<Node>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let fetch = move |file: Descriptor<'_>| fetch(file.name(), file.offset() as usize);
        Ok(Self::owned(Arc::new(build_table(label, rows)?), Box::new(fetch)))
    }

    pub fn with_problems(self, problems: Vec<Error>) -> Self {
        Self { problems, ..self }
    }

    /// A layer with the same names, which holds no file open and so cannot give any.
    pub fn names_only(&self) -> Self {
        match &self.backing {
            Backing::Embedded(pak) => Self::embedded(*pak),
            Backing::Owned(table, _) => Self::owned(Arc::clone(table), Box::new(|_| Ok(None))),
        }
    }

    fn owned(table: Arc<OwnedTable>, fetch: Box<Fetch>) -> Self {
        Self::new(Backing::Owned(table, AssertUnwindSafe(fetch)))
    }

    fn new(backing: Backing) -> Self {
        let (by_folded_name, by_suffix) = (OnceLock::new(), OnceLock::new());
        Self {
            backing,
            #[cfg(feature = "edit")]
            pack: None,
            problems: Vec::new(),
            by_folded_name,
            by_suffix,
        }
    }

    fn table(&self) -> Table<'_> {
        match &self.backing {
            Backing::Embedded(pak) => pak.table(),
            Backing::Owned(owned, _) => owned.table(),
        }
    }

    fn index_folded_names(&self) -> HashMap<String, Vec<String>> {
        let mut index = HashMap::<_, Vec<String>>::new();
        for (spelling, _) in with_implied_folders(&self.rows()) {
            index.entry(name::fold_case(spelling)).or_default().push(spelling.to_owned());
        }
        index
    }

    fn index_suffixes(&self) -> Vec<(String, usize)> {
        let files = self.table().iter().zip(0..).filter(|(descriptor, _)| !descriptor.is_dir());
        let mut index: Vec<_> =
            files.map(|(file, row)| (reversed(&name::fold_case(file.name())), row)).collect();
        sort::by(&mut index, |a, b| a.0.cmp(&b.0));
        index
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
                Some(Place::File(file)) => fetch.0(file)?,
                other => other.map(|_| Node::Folder),
            },
        })
    }

    pub fn spellings(&self, name: &str) -> Vec<String> {
        let index = self.by_folded_name.get_or_init(|| self.index_folded_names());
        index.get(&name::fold_case(name)).cloned().unwrap_or_default()
    }

    pub fn children(&self, folder: &str) -> Vec<Row> {
        let table = self.table();
        let Some(inside) = table.folder(folder) else { return Vec::new() };
        let row = |(name, place): (&str, _)| Row::new(name.into(), matches!(place, Place::Folder));
        table.children(inside).map(row).collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.table().iter().map(|row| Row::new(row.name().to_owned(), row.is_dir())).collect()
    }

    pub fn files_ending(&self, suffixes: &[String]) -> Vec<String> {
        let index = self.by_suffix.get_or_init(|| self.index_suffixes());
        let mut files = Vec::new();
        for start in suffixes.iter().map(|suffix| reversed(suffix)) {
            let first = index.partition_point(|(key, _)| *key < start);
            for &(_, row) in index[first..].iter().take_while(|(key, _)| key.starts_with(&start)) {
                files.push(self.table().row(row).name().to_owned());
            }
        }
        files
    }

    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// A codec that some file is compressed with, and whose feature is off.
    pub fn missing_codec(&self) -> Option<Codec> {
        self.table().iter().filter_map(|file| file.codec()).find(|codec| !codec.is_available())
    }
}

/// The segments of `name` from the last to the first, each followed by a slash.
fn reversed(name: &str) -> String {
    name.rsplit('/').fold(String::with_capacity(name.len() + 1), |key, segment| key + segment + "/")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_with_a_folder_gives_only_the_files_in_such_a_folder() {
        for count in [250, 2500] {
            let rows: Vec<_> =
                (0..count).map(|n| Row::new(format!("art/{n}/Icon.png"), false)).collect();
            let layer = TableLayer::listed("x".as_ref(), &rows, |_, _| Ok(None)).unwrap();
            assert_eq!(layer.files_ending(&["7/icon.png".into()]), ["art/7/Icon.png"]);
            assert_eq!(layer.files_ending(&["icon.png".into()]).len(), count);
        }
    }
}
