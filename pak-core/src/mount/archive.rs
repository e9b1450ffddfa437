//! Opening packs and zip files as layers, and reusing those that have not changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{ErrorKind, Result};

use super::{Loader, MountOptions};
use crate::layer::{Layer, Origin, OriginKind, TableLayer};
#[cfg(feature = "zip")]
use crate::layer::{ends_as_zip, open_zip};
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
        #[cfg(feature = "zip")]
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
        Self { storage, layer: Arc::new(Layer::Table(TableLayer::pack(pack))), origin, align }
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
    use pak_base::error::Error;

    let why = "is a zip file; turn on the `zip` feature of bstpak to read those";
    Err(Error::about(ErrorKind::Unsupported, storage.path(), why))
}
