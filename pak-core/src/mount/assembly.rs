//! The layers of one build or refresh, as the mounts add them.

use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::DEFAULT_ALIGN;

#[cfg(feature = "zip")]
use crate::layer::open_zip;
use crate::layer::{FolderLayer, Layer, Mounted, Origin, OriginKind, Placement, TableLayer};
use crate::read::{PakFile, Storage};

type Snapshot = fn(FolderLayer) -> Result<Arc<dyn Layer>>;

/// The settings that apply to all of a resolver's mounts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MountRules {
    pub ignore_case: bool,
    pub allow_outside_links: bool,
    pub skip_broken: bool,
    /// [`FolderLayer::snapshot`], if it was asked for. A flag would have every program compile it.
    pub snapshot: Option<Snapshot>,
}

pub(crate) struct Assembly<'a> {
    pub options: MountRules,
    /// That of the mount being added.
    pub placement: Placement,
    /// The lowest first.
    pub layers: Vec<Mounted>,
    /// The strictest alignment that any layer promises.
    pub align: usize,
    /// What was left out, and why.
    pub problems: Vec<Error>,
    pub archives: Vec<OpenArchive>,
    /// The archives of the last assembly, which are open still.
    earlier: &'a [OpenArchive],
}

#[derive(Clone)]
pub(crate) struct OpenArchive {
    pub storage: Storage,
    pub layer: Arc<dyn Layer>,
    pub origin: Origin,
    pub align: usize,
}

impl<'a> Assembly<'a> {
    pub fn new(options: MountRules, earlier: &'a [OpenArchive]) -> Self {
        Self {
            options,
            placement: Placement::default(),
            layers: Vec::new(),
            align: DEFAULT_ALIGN,
            problems: Vec::new(),
            archives: Vec::new(),
            earlier,
        }
    }

    /// Runs `add`. If it fails under `skip_broken`, what it added is left out.
    pub fn attempt(&mut self, add: &dyn Fn(&mut Assembly<'_>) -> Result<()>) -> Result<()> {
        let (count, placement) = (self.layers.len(), self.placement.clone());
        match add(self) {
            Err(error) if self.options.skip_broken => {
                self.layers.truncate(count);
                self.problems.push(error);
            }
            other => other?,
        }
        self.placement = placement;
        Ok(())
    }

    pub fn add(&mut self, layer: Arc<dyn Layer>, origin: Origin) -> Result<()> {
        self.add_as(layer, origin, false)
    }

    /// See [`Mounted::is_understudy`].
    pub fn add_as(
        &mut self,
        layer: Arc<dyn Layer>,
        origin: Origin,
        is_understudy: bool,
    ) -> Result<()> {
        let mut mounted =
            Mounted { layer, origin, placement: self.placement.clone(), is_understudy };
        mounted.settle_removals()?;
        self.layers.push(mounted);
        Ok(())
    }

    pub fn add_folder(&mut self, folder: FolderLayer, origin: Origin) -> Result<()> {
        let layer = match self.options.snapshot {
            Some(snapshot) => snapshot(folder)?,
            None => Arc::new(folder),
        };
        self.add(layer, origin)
    }

    pub fn add_archive(&mut self, archive: OpenArchive) -> Result<()> {
        self.align = self.align.max(archive.align);
        self.add(Arc::clone(&archive.layer), archive.origin.clone())?;
        self.archives.push(archive);
        Ok(())
    }

    /// Opens the archive at `path` with `open`, unless it is open already and has not changed.
    pub fn open_archive(
        &self,
        path: &Path,
        open: fn(Storage) -> Result<OpenArchive>,
    ) -> Result<OpenArchive> {
        match self.earlier.iter().find(|archive| archive.origin.path() == Some(path)) {
            Some(earlier) => earlier.storage.reopen()?.map_or_else(|| Ok(earlier.clone()), open),
            None => open(Storage::open(path)?),
        }
    }

    /// Fails if the layer just added lacks the mount's subtree, which is most likely a typo.
    pub fn require_subtree(&self) -> Result<()> {
        match self.layers.last() {
            Some(added) if !added.has_subtree()? => Err(self.lacks_subtree(&added.origin)),
            _ => Ok(()),
        }
    }

    /// Puts the names of what this mount adds next, which comes from `origin`, in `prefix`.
    pub fn prefix(&mut self, prefix: &str, origin: &Origin) -> Result<()> {
        let placement = self.placement.after_prefix(prefix);
        self.placement = placement.ok_or_else(|| self.lacks_subtree(origin))?;
        Ok(())
    }

    fn lacks_subtree(&self, origin: &Origin) -> Error {
        let subtree = quoted(&self.placement.subtree);
        Error::new(ErrorKind::NotFound, format!("{origin} has no folder {subtree} to mount"))
    }
}

impl OpenArchive {
    pub fn of_pack(storage: Storage) -> Result<Self> {
        let pack = PakFile::from_storage(storage.clone())?;
        let (origin, align) = (Origin::on_disk(OriginKind::PakFile, storage.path()), pack.align());
        Ok(Self { storage, layer: Arc::new(TableLayer::pack(pack)), origin, align })
    }

    /// A pack or a zip file, as its first bytes say.
    pub fn of_either_kind(storage: Storage) -> Result<Self> {
        let mut start = [0; 4];
        storage.fill_at(&mut start, 0)?;
        if !matches!(start, [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]) {
            return Self::of_pack(storage);
        }
        let origin = Origin::on_disk(OriginKind::ZipFile, storage.path());
        Ok(Self { layer: Arc::new(open_zip(storage.clone())?), storage, origin, align: 1 })
    }
}

#[cfg(not(feature = "zip"))]
fn open_zip(storage: Storage) -> Result<TableLayer> {
    let why = "is a zip file; turn on the `zip` feature of bstpak to read those";
    Err(Error::about(ErrorKind::Unsupported, storage.path(), why))
}
