//! Collecting the layers of one build or refresh, as the mounts add them.

use std::any::Any;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::DEFAULT_ALIGN;

use super::MountOptions;
use crate::layer::{Layer, Mounted, Origin};

/// The settings that apply to all of a resolver's mounts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LoadOptions {
    pub ignore_case: bool,
    pub allow_outside_links: bool,
    pub skip_broken: bool,
    /// [`Layer::snapshot`], if it was asked for. With a flag, every program would link it.
    pub snapshot: Option<fn(Layer, &Origin) -> Result<Layer>>,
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
    /// Searches for problems that take too long to make on every build.
    pub checks: Vec<Check>,
    /// It sees each layer that is added from now on.
    pub rewriter: Option<Box<dyn Rewriter>>,
    /// What this load leaves for the next refresh.
    pub reusable: Reusable,
    /// What the last build or refresh left.
    pub earlier: &'a Reusable,
}

/// Finds problems in a resolver's layers, of which the highest is first.
pub(crate) type Check =
    Box<dyn Fn(&[Mounted]) -> Vec<Error> + Send + Sync + UnwindSafe + RefUnwindSafe>;

/// Lets one mount change the layers of the others, before their own options apply to them.
pub(crate) trait Rewriter: Any {
    /// The layer to add in place of `layer`.
    fn rewrite(&mut self, layer: Arc<Layer>, origin: &Origin) -> Result<Arc<Layer>>;

    /// What has been left out, once it has seen every layer.
    fn problems(&self) -> Vec<Error>;
}

/// What a feature keeps from one load to the next, such as the files that it has opened.
pub(crate) type Reusable = Option<Box<dyn Any + Send>>;

impl<'a> Loader<'a> {
    pub fn new(options: LoadOptions, earlier: &'a Reusable) -> Self {
        let (layers, problems, checks, rewriter, reusable) = Default::default();
        Self {
            options,
            layers,
            align: DEFAULT_ALIGN,
            problems,
            checks,
            rewriter,
            reusable,
            earlier,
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

    /// Adds a layer above all the others.
    pub fn add(&mut self, layer: Arc<Layer>, origin: Origin, options: &MountOptions) -> Result<()> {
        let layer = match &mut self.rewriter {
            Some(rewriter) => rewriter.rewrite(layer, &origin)?,
            None => layer,
        };
        let layer = Mounted::new(layer, origin, options.placement.clone());
        self.layers.extend(match &options.extension {
            Some(extension) => extension.adjust(layer, &mut self.problems)?,
            None => Some(layer),
        });
        Ok(())
    }

    /// Adds a live layer, or a snapshot of it if that was asked for.
    pub fn add_live(&mut self, layer: Layer, origin: Origin, options: &MountOptions) -> Result<()> {
        let layer = match self.options.snapshot {
            Some(snapshot) => snapshot(layer, &origin)?,
            None => layer,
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
        let Some(layer) = added.last() else { return Ok(()) };
        let (origin, subtree) = (&layer.origin, quoted(&options.placement.subtree));
        Err(Error::new(ErrorKind::NotFound, format!("{origin} has no folder {subtree} to mount")))
    }
}

/// Whether the process has run out of memory or of open files. That says nothing about the layer
/// that was being opened, so it must not be skipped as broken.
pub(crate) fn is_exhaustion(error: &Error) -> bool {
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
