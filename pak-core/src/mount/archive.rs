//! Opening packs and zip files as layers, and reusing those that have not changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::Result;

use super::{Loader, MountOptions};
#[cfg(feature = "zip")]
use crate::layer::open_zip;
use crate::layer::{Layer, Origin, OriginKind, TableLayer};
use crate::read::{PakFile, Storage};

/// Archives on disk, by absolute path.
pub(crate) type OpenArchives = HashMap<PathBuf, OpenArchive>;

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
        let pack = PakFile::from_storage(storage.clone())?;
        let (origin, align) = (Origin::on_disk(OriginKind::PakFile, storage.path()), pack.align());
        Ok(Self { storage, layer: Arc::new(Layer::Table(TableLayer::pack(pack))), origin, align })
    }

    /// Opens a pack or a zip file, telling them apart by their first bytes.
    pub fn pack_or_zip(storage: Storage) -> Result<Self> {
        let mut start = [0; 4];
        storage.fill_at(&mut start, 0)?;
        if !matches!(start, [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]) {
            return Self::pack(storage);
        }
        let origin = Origin::on_disk(OriginKind::ZipFile, storage.path());
        let layer = Arc::new(Layer::Table(open_zip(storage.clone())?));
        Ok(Self { storage, layer, origin, align: 1 })
    }
}

impl Loader<'_> {
    /// Opens the archive at `path` with `open`, unless it is open already and has not changed.
    pub(super) fn open_archive(
        &mut self,
        path: &Path,
        open: fn(Storage) -> Result<OpenArchive>,
    ) -> Result<OpenArchive> {
        let archive = match self.earlier_archives.get(path) {
            Some(earlier) => earlier.storage.reopen()?.map_or_else(|| Ok(earlier.clone()), open)?,
            None => open(Storage::open(path)?)?,
        };
        self.archives.insert(path.to_owned(), archive.clone());
        Ok(archive)
    }

    pub(super) fn add_archive(
        &mut self,
        archive: OpenArchive,
        options: &MountOptions,
    ) -> Result<()> {
        self.align = self.align.max(archive.align);
        self.add(archive.layer, archive.origin, options)
    }
}

#[cfg(not(feature = "zip"))]
fn open_zip(storage: Storage) -> Result<TableLayer> {
    use pak_base::error::{Error, ErrorKind};

    let why = "is a zip file; turn on the `zip` feature of bstpak to read those";
    Err(Error::about(ErrorKind::Unsupported, storage.path(), why))
}
