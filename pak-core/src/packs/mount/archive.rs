//! Opening packs and zip files as layers, and reusing those that have not changed.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{ErrorKind, Result};
use pak_base::format::Descriptor;

use crate::layer::{FileRef, Layer, Node, Origin, OriginKind, TableLayer};
use crate::mount::{Loader, MountOptions};
use crate::packs::zip::{ends_as_zip, open_zip};
use crate::packs::{PakFile, Storage};
use crate::read::FileInfo;

/// The archives on disk that a load has opened, by absolute path.
type OpenArchives = HashMap<PathBuf, OpenArchive>;

/// An archive whose table has been read and checked.
#[derive(Clone)]
pub(crate) struct OpenArchive {
    pub storage: Storage,
    pub layer: Arc<Layer>,
    pub origin: Origin,
    /// The alignment that it promises for its files.
    pub align: usize,
}

impl OpenArchive {
    pub fn pack(storage: Storage) -> Result<Self> {
        PakFile::from_storage(storage).map(Self::from)
    }

    /// Opens a pack or a zip file, telling them apart by their first bytes.
    pub fn pack_or_zip(storage: Storage) -> Result<Self> {
        let mut start = [0; 4];
        storage.fill_at(&mut start, 0)?;
        let is_zip = matches!(start, [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]);
        if is_zip { Self::zip(storage) } else { Self::pack(storage) }
    }

    /// Like [`pack_or_zip`](Self::pack_or_zip), but also opens an archive that has something in
    /// front of it, as in a fused program or a self-extracting zip.
    pub fn pack_or_zip_with_prefix(storage: Storage) -> Result<Self> {
        let foreign = match Self::pack_or_zip(storage.clone()) {
            Err(error) if error.kind() == ErrorKind::Foreign => error,
            opened => return opened,
        };
        if ends_as_zip(&storage)? {
            return Self::zip(storage);
        }
        PakFile::attached_to(&storage)?.map(Self::from).ok_or(foreign)
    }

    fn zip(storage: Storage) -> Result<Self> {
        let origin = Origin::on_disk(OriginKind::ZipFile, storage.path());
        let layer = Arc::new(Layer::Table(open_zip(storage.clone())?));
        Ok(Self { storage, layer, origin, align: 1 })
    }
}

impl From<PakFile> for OpenArchive {
    fn from(pack: PakFile) -> Self {
        let origin = Origin::on_disk(OriginKind::PakFile, pack.path());
        let (storage, align) = (pack.storage().clone(), pack.align());
        let (table, own) = (pack.shared_table(), pack.clone());
        let fetch = move |name: &str, file: Descriptor<'_>| {
            let contents = pack.contents_at(name, file.extent(), FileInfo::of(file));
            Ok(Some(Node::File(FileRef::boxed(name.to_owned(), contents))))
        };
        let mut layer = TableLayer::owned(table, Box::new(fetch));
        // An editor can copy files out of the pack as they are stored.
        layer.made_from = Some(AssertUnwindSafe(Box::new(own)));
        Self { storage, layer: Arc::new(Layer::Table(layer)), origin, align }
    }
}

impl Loader<'_> {
    /// Opens the archive at `path` with `open`, unless it is open already and has not changed.
    pub(crate) fn open_archive(
        &mut self,
        path: &Path,
        open: fn(Storage) -> Result<OpenArchive>,
    ) -> Result<OpenArchive> {
        let earlier = self.earlier.as_ref().and_then(|it| it.downcast_ref::<OpenArchives>());
        let archive = match earlier.and_then(|archives| archives.get(path)) {
            Some(earlier) => earlier.storage.reopen()?.map_or_else(|| Ok(earlier.clone()), open)?,
            None => open(Storage::open(path)?)?,
        };
        let reusable = self.reusable.get_or_insert_with(|| Box::new(OpenArchives::new()));
        let archives: &mut OpenArchives = reusable.downcast_mut().expect("nothing else is reused");
        archives.insert(path.to_owned(), archive.clone());
        Ok(archive)
    }

    pub(crate) fn add_archive(
        &mut self,
        archive: OpenArchive,
        options: &MountOptions,
    ) -> Result<()> {
        self.align = self.align.max(archive.align);
        self.add(archive.layer, archive.origin, options)
    }
}
