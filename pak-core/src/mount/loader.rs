//! Collecting the layers of one build or refresh, as the mounts add them.

use std::io;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::DEFAULT_ALIGN;

use super::{MountOptions, OpenArchives};
use crate::layer::{FolderLayer, Layer, Mounted, Origin};

/// The settings that apply to all of a resolver's mounts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LoadOptions {
    pub ignore_case: bool,
    pub allow_outside_links: bool,
    pub skip_broken: bool,
    /// [`FolderLayer::snapshot`], if it was asked for. With a flag, every program would link it.
    pub snapshot: Option<fn(FolderLayer) -> Result<Layer>>,
}

/// The layers that have been loaded so far.
pub(crate) struct Loader<'a> {
    pub options: LoadOptions,
    /// The lowest first.
    pub layers: Vec<Mounted>,
    /// The strictest alignment that any layer promises.
    pub align: usize,
    /// What was left out, and why.
    pub problems: Vec<Error>,
    /// The archives on disk that have been opened, for the next refresh to reuse.
    pub archives: OpenArchives,
    /// The same from the last build or refresh.
    pub(super) earlier_archives: &'a OpenArchives,
}

impl<'a> Loader<'a> {
    pub fn new(options: LoadOptions, earlier_archives: &'a OpenArchives) -> Self {
        Self {
            options,
            layers: Vec::new(),
            align: DEFAULT_ALIGN,
            problems: Vec::new(),
            archives: OpenArchives::default(),
            earlier_archives,
        }
    }

    /// Runs `load`. Under `skip_broken` a failure becomes a problem, and leaves no layer behind.
    pub fn attempt(&mut self, load: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let count = self.layers.len();
        match load(self) {
            Err(error) if self.options.skip_broken && !is_exhaustion(&error) => {
                self.layers.truncate(count);
                self.problems.push(error);
                Ok(())
            }
            other => other,
        }
    }

    /// Adds a layer above all the others, unless it lacks the marker file that `options` asks for.
    pub fn add(&mut self, layer: Arc<Layer>, origin: Origin, options: &MountOptions) -> Result<()> {
        let mut mounted = Mounted::new(layer, origin, options.placement.clone());
        if let Some(find_top) = &options.marker {
            let Some(top) = find_top.0(&mounted, &mut self.problems)? else { return Ok(()) };
            mounted.placement = mounted.placement.inside(&top);
        }
        self.layers.push(if options.removals { mounted.with_removals()? } else { mounted });
        Ok(())
    }

    /// Adds a folder on disk, live or as a snapshot.
    pub fn add_folder(
        &mut self,
        folder: FolderLayer,
        origin: Origin,
        options: &MountOptions,
    ) -> Result<()> {
        let layer = match self.options.snapshot {
            Some(snapshot) => snapshot(folder)?,
            None => Layer::Folder(folder),
        };
        self.add(Arc::new(layer), origin, options)
    }

    /// Fails if none of the layers from position `first` on has the mount's subtree, which is then
    /// most likely a typo.
    pub(super) fn require_subtree(&self, first: usize, options: &MountOptions) -> Result<()> {
        let added = &self.layers[first..];
        for layer in added {
            if layer.has_subtree()? {
                return Ok(());
            }
        }
        added.last().map_or(Ok(()), |layer| Err(options.no_such_subtree(&layer.origin)))
    }
}

impl MountOptions {
    pub fn no_such_subtree(&self, origin: &Origin) -> Error {
        let subtree = quoted(&self.placement.subtree);
        Error::new(ErrorKind::NotFound, format!("{origin} has no folder {subtree} to mount"))
    }
}

/// Whether the process has run out of memory or of open files. That says nothing about the mod
/// that was being opened, and skipping it would silently give the player another game.
pub(super) fn is_exhaustion(error: &Error) -> bool {
    const CODES: &[i32] = if cfg!(windows) {
        // Too many open files, and three kinds of "insufficient system resources".
        &[4, 1450, 1451, 1455]
    } else {
        // `ENFILE` and `EMFILE`.
        &[23, 24]
    };
    error.io_kind() == io::ErrorKind::OutOfMemory
        || error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}
