//! Layers whose names are in a table: embedded archives, pack files and snapshots of folders.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::{Content, FolderLayer, Layer, Node, Origin, OriginKind, PackedFile};
use crate::read::{Pak, PakFile};
use pak_base::error::Result;
use pak_base::format::{self, OwnedTable, Place, Record, Table};
use pak_base::name;

pub(crate) struct TableLayer {
    origin: Origin,
    backing: Backing,
    /// Every file and folder by its folded name, built when case is first ignored.
    spellings: OnceLock<HashMap<String, Vec<String>>>,
    /// Every file by its folded last segment, built when a bare name is first looked up.
    namesakes: OnceLock<HashMap<String, Vec<String>>>,
}

enum Backing {
    Embedded(Pak<'static>),
    Pack(PakFile),
    Snapshot(OwnedTable, FolderLayer),
}

impl TableLayer {
    pub fn embedded(pak: Pak<'static>, label: &'static str) -> Self {
        Self::new(Origin::embedded(label, pak.as_bytes()), Backing::Embedded(pak))
    }

    pub fn pack(pack: PakFile) -> Self {
        Self::new(Origin::on_disk(OriginKind::PakFile, pack.path()), Backing::Pack(pack))
    }

    /// Lists `folder` now. Later, only the names on that list are looked for on disk.
    pub fn snapshot(folder: FolderLayer) -> Result<Self> {
        let sources = folder.list()?;
        let records: Vec<_> = sources
            .iter()
            .map(|source| Record { name: &source.name, is_dir: source.is_dir, ..Record::default() })
            .collect();
        let (rows, row_size) =
            format::encode_table(&records).map_err(|error| error.in_file(folder.root()))?;
        Ok(Self::new(
            folder.origin().clone(),
            Backing::Snapshot(OwnedTable::new(rows, row_size), folder),
        ))
    }

    fn new(origin: Origin, backing: Backing) -> Self {
        Self { origin, backing, spellings: OnceLock::new(), namesakes: OnceLock::new() }
    }

    #[inline]
    pub fn table(&self) -> Table<'_> {
        match &self.backing {
            Backing::Embedded(pak) => pak.table(),
            Backing::Pack(pack) => pack.table(),
            Backing::Snapshot(listed, _) => listed.table(),
        }
    }

    fn index_spellings(&self) -> HashMap<String, Vec<String>> {
        let mut spellings = HashMap::<_, Vec<_>>::new();
        let mut previous = "";
        for name in self.table().iter().map(|descriptor| descriptor.name()) {
            let folders =
                name.match_indices('/').filter(|&(end, _)| !previous.starts_with(&name[..=end]));
            for spelling in folders.map(|(end, _)| &name[..end]).chain([name]) {
                spellings.entry(name::fold_case(spelling)).or_default().push(spelling.to_owned());
            }
            previous = name;
        }
        spellings
    }

    fn index_namesakes(&self) -> HashMap<String, Vec<String>> {
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for file in self.table().iter().filter(|descriptor| !descriptor.is_dir()) {
            let base = name::fold_case(name::base(file.name()));
            namesakes.entry(base).or_default().push(file.name().to_owned());
        }
        namesakes
    }
}

impl Layer for TableLayer {
    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn as_table(&self) -> Option<&TableLayer> {
        Some(self)
    }

    fn find(&self, name: &str) -> Result<Option<Node>> {
        Ok(match &self.backing {
            Backing::Embedded(pak) => pak.table().locate(name).map(|place| match place {
                Place::Folder => Node::Folder,
                Place::File(file) => Node::File(Content::Embedded(pak.entry(file))),
            }),
            Backing::Pack(pack) => pack.table().locate(name).map(|place| match place {
                Place::Folder => Node::Folder,
                Place::File(file) => Node::File(Content::Packed(Box::new(PackedFile {
                    name: name.to_owned(),
                    pack: pack.clone(),
                    extent: file.extent(),
                    mtime: file.mtime(),
                    is_executable: file.is_executable(),
                }))),
            }),
            Backing::Snapshot(listed, folder) => match listed.table().locate(name) {
                None => None,
                Some(Place::Folder) => Some(Node::Folder),
                Some(Place::File(_)) => folder.find(name)?,
            },
        })
    }

    fn spellings(&self, name: &str) -> Result<Vec<String>> {
        let spellings = self.spellings.get_or_init(|| self.index_spellings());
        Ok(spellings.get(&name::fold_case(name)).cloned().unwrap_or_default())
    }

    fn children(&self, folder: &str) -> Result<Vec<(String, bool)>> {
        let children = self.table().folder(folder).into_iter().flat_map(|it| it.children(it));
        Ok(children
            .map(|(name, place)| (name.to_owned(), matches!(place, Place::Folder)))
            .collect())
    }

    fn files(&self) -> Result<Vec<String>> {
        let files = self.table().iter().filter(|descriptor| !descriptor.is_dir());
        Ok(files.map(|file| file.name().to_owned()).collect())
    }

    fn files_called(&self, bases: &[String]) -> Result<Vec<String>> {
        let namesakes = self.namesakes.get_or_init(|| self.index_namesakes());
        Ok(bases.iter().filter_map(|base| namesakes.get(base)).flatten().cloned().collect())
    }
}
