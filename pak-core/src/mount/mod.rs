//! Mounts: recipes for layers, which a resolver follows when it is built and on each refresh.
//!
//! This file has the options that all mounts share. Each kind of mount is in a file of its own.

mod folder;
mod loader;
mod memory;
mod source;

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::name;
use pak_base::walk::Tree;

pub(crate) use self::loader::{Check, LoadOptions, Loader, Reusable, Rewriter, is_exhaustion};
pub(crate) use self::memory::file_name;
pub use self::source::Source;
use crate::layer::{Mounted, Placement};

/// Something for a [`Resolver`](crate::Resolver) to look in, such as a folder or an archive.
///
/// A resolver turns each mount into a *layer*, or into several. Where two layers have a file of the
/// same name, the one that was mounted later wins. So a load order is just the order of the calls.
///
/// Nothing is opened, and no mistake is reported, until the resolver is built.
///
/// ```
/// # use pak_core as bstpak;
/// use bstpak::{Mount, Resolver};
///
/// let assets = Resolver::builder()
///     .mount(Mount::dir("/usr/share/app"))
///     .mount(Mount::dir("/usr/share/fonts").at("ui/fonts"))
///     .mount(Mount::dir("/etc/app"))
///     .build()?;
/// # Ok::<(), bstpak::Error>(())
/// ```
///
/// The `packs` feature adds mounts of pack files, and the `mods` feature adds mods and patches.
#[derive(Clone)]
#[must_use = "a mount does nothing until it is given to `ResolverBuilder::mount`"]
pub struct Mount {
    recipe: Arc<Recipe>,
    /// Its folder names are as the user typed them.
    options: Arc<MountOptions>,
}

/// What the kind of a mount decides.
struct Recipe {
    add_layers: AssertUnwindSafe<Box<AddLayers>>,
    /// Whether it stands for the items of a folder, of which there may be any number.
    is_collection: bool,
    input: Option<Input>,
}

/// Adds a mount's layers, the lowest first. It is a closure so that a program links only the kinds
/// of mount that it uses.
type AddLayers = dyn Fn(&mut Loader<'_>, &MountOptions) -> Result<()> + Send + Sync;

/// What the methods of [`Mount`] have set.
#[derive(Clone, Default)]
pub(crate) struct MountOptions {
    pub placement: Placement,
    pub is_optional: bool,
    /// Whether it is loaded before the others, because it adds a [`Rewriter`] and no layer.
    pub loads_first: bool,
    pub mistake: Option<Error>,
    pub extension: Option<Arc<dyn Extension>>,
}

/// The options that a feature adds to a mount.
pub(crate) trait Extension: Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Changes each layer of the mount as it is added. It may instead leave the layer out, and add
    /// a problem that says why.
    fn adjust(&self, layer: Mounted, problems: &mut Vec<Error>) -> Result<Option<Mounted>>;
}

/// What a mount reads from the disk, which is what a watcher must watch. Paths are absolute.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// A folder with everything inside it.
    Folder(Tree),
    File(PathBuf),
    FileOrFolder(PathBuf),
}

impl Mount {
    /// Shows its files inside `folder`. With `at("fonts")`, its `a.ttf` is `fonts/a.ttf`.
    pub fn at(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.options_mut().placement.at);
        self
    }

    /// Shows only what it has inside `folder`, under names relative to that folder. This applies
    /// before [`at`](Self::at), whatever the order of the calls.
    ///
    /// It is an error if there is no such folder, unless the mount stands for each item of a
    /// folder. An item without it then adds nothing.
    pub fn subtree(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.options_mut().placement.subtree);
        self
    }

    /// Whether it may be absent, like a DLC that the player has not bought. Off by default.
    ///
    /// An absent mount adds no layer and no problem, and each refresh looks for it again. One that
    /// is there but damaged is an error, unless the resolver
    /// [skips what is broken](crate::ResolverBuilder::skip_broken).
    pub fn optional(mut self, optional: bool) -> Self {
        self.options_mut().is_optional = optional;
        self
    }

    /// A mount that gives the layers of one thing.
    pub(crate) fn new(
        input: Option<Input>,
        add_layers: impl Fn(&mut Loader<'_>, &MountOptions) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::of_recipe(Box::new(add_layers), false, input)
    }

    /// A mount that gives a layer for each item of a folder.
    pub(crate) fn collection(
        input: Input,
        add_layers: impl Fn(&mut Loader<'_>, &MountOptions) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::of_recipe(Box::new(add_layers), true, Some(input))
    }

    fn of_recipe(add_layers: Box<AddLayers>, is_collection: bool, input: Option<Input>) -> Self {
        let recipe = Recipe { add_layers: AssertUnwindSafe(add_layers), is_collection, input };
        Self { recipe: Arc::new(recipe), options: Arc::default() }
    }

    pub(crate) fn options_mut(&mut self) -> &mut MountOptions {
        Arc::make_mut(&mut self.options)
    }

    /// Keeps a mistake in the program's own calls until the resolver is built.
    pub(crate) fn rejected(mut self, mistake: Error) -> Self {
        self.options_mut().mistake.get_or_insert(mistake);
        self
    }

    pub(crate) fn loaded_first(mut self) -> Self {
        self.options_mut().loads_first = true;
        self
    }

    pub(crate) fn loads_first(&self) -> bool {
        self.options.loads_first
    }

    pub(crate) fn input(&self) -> Option<&Input> {
        self.recipe.input.as_ref()
    }

    /// Adds its layers to `loader`.
    pub(crate) fn load(&self, loader: &mut Loader<'_>) -> Result<()> {
        // These errors are the program's own, so `skip_broken` does not apply to them.
        self.options.mistake.clone().map_or(Ok(()), Err)?;
        let placement = Placement {
            subtree: name::normalize(&self.options.placement.subtree)?.into_owned(),
            at: name::normalize(&self.options.placement.at)?.into_owned(),
            ignore_case: loader.options.ignore_case,
        };
        let options = MountOptions { placement, ..MountOptions::clone(&self.options) };
        let mut add_layers = |loader: &mut Loader<'_>| {
            let first = loader.layers.len();
            match self.recipe.add_layers.0(loader, &options) {
                Err(error) if options.is_optional && error.kind() == ErrorKind::NotFound => Ok(()),
                Ok(()) if !self.recipe.is_collection => loader.require_subtree(first, &options),
                other => other,
            }
        };
        if options.is_optional { loader.attempt(&mut add_layers) } else { add_layers(loader) }
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Mount")
            .field("input", &self.input())
            .field("placement", &self.options.placement)
            .finish_non_exhaustive()
    }
}
