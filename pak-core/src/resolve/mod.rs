//! Looking names up through layers.

mod asset;
mod bare;
mod builder;
mod embedded;
mod listing;
mod metadata;
mod reader;
mod shortcut;
mod stack;
mod version;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

pub use self::asset::Asset;
pub use self::bare::Clash;
pub(crate) use self::bare::{Equality, Found, Search};
pub use self::builder::ResolverBuilder;
#[cfg(feature = "watch")]
pub(crate) use self::builder::{Input, is_pak_name};
pub use self::listing::DirEntry;
pub use self::metadata::Metadata;
pub use self::reader::AssetReader;
use self::shortcut::{Answer, Shortcut};
pub(crate) use self::stack::Stack;
pub use self::version::Version;
use crate::layer::Origin;
use pak_base::error::{Error, Result, Searched};
use pak_base::name::{self, Glob, Pattern};
use pak_base::sys;

/// Looks names up in loose folders, then pack files, then embedded archives.
///
/// - Within each of those groups, the layer added later wins.
/// - Only "not found" falls through to the next layer. Any other failure is reported.
/// - Where one layer has a file and another a folder of the same name, the higher wins.
/// - Names are taken as people type them: with `\` or `/`, a leading `/` or `./`, doubled
///   separators, and in either Unicode form. `..` is an error.
/// - Case matters on every file system, unless it is [ignored](ResolverBuilder::ignore_case).
///
/// It is `Send` and `Sync`. Clones are cheap, and share their layers and any
/// [`refresh`](Self::refresh).
#[derive(Clone)]
pub struct Resolver(Arc<Shared>);

struct Shared {
    recipe: Mutex<ResolverBuilder>,
    stack: RwLock<Arc<Stack>>,
    shortcut: Option<Box<Shortcut>>,
}

impl Shared {
    #[inline]
    fn stack(&self) -> RwLockReadGuard<'_, Arc<Stack>> {
        self.stack.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Searched for Shared {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stack = Arc::clone(&self.stack());
        stack.explain(name, out)
    }
}

impl Resolver {
    /// Starts a resolver with no layers.
    pub fn builder() -> ResolverBuilder {
        ResolverBuilder::default()
    }

    fn new(recipe: ResolverBuilder, stack: Stack) -> Self {
        let shortcut = recipe.shortcut(&stack);
        let (recipe, stack) = (Mutex::new(recipe), RwLock::new(Arc::new(stack)));
        Self(Arc::new(Shared { recipe, stack, shortcut }))
    }

    /// Reads a whole file. Embedded bytes are not copied; those of a pack file have their CRC
    /// checked.
    pub fn read(&self, name: &str) -> Result<Asset> {
        if let Some(shortcut) = &self.0.shortcut {
            match shortcut.look(name) {
                Answer::Hit(entry) => {
                    let origin = Origin::embedded(shortcut.label, shortcut.pak.as_bytes());
                    return Ok(Asset::embedded(entry, origin));
                }
                Answer::Miss if name::is_plain(name.as_bytes()) => {
                    return Err(Error::missing(name, Arc::<Shared>::clone(&self.0)));
                }
                Answer::Miss | Answer::Undecided => {}
            }
        }
        self.read_from_stack(name)
    }

    fn read_from_stack(&self, name: &str) -> Result<Asset> {
        let stack = self.0.stack();
        let name = name::normalize(name)?;
        let (content, origin) = stack.require_file(&name)?;
        let (origin, align) = (origin.clone(), stack.align);
        // A slow disk must not hold up a refresh, and through it every other reader.
        drop(stack);
        Asset::load(content, origin, align)
    }

    /// Opens a file for streaming.
    pub fn open(&self, name: &str) -> Result<AssetReader> {
        let name = name::normalize(name)?;
        let stack = self.detached_stack();
        let (content, origin) = stack.require_file(&name)?;
        AssetReader::open(content, origin.clone())
    }

    /// Opens a file in one particular layer, whatever the layers above it hold. `None` if that
    /// layer has no such file, or is not one of this resolver's.
    pub fn open_in(&self, layer: &Origin, name: &str) -> Result<Option<AssetReader>> {
        let content = self.detached_stack().file_in(layer, &name::normalize(name)?)?;
        content.map(|content| AssetReader::open(content, layer.clone())).transpose()
    }

    /// Whether the name is a file or a folder. A layer that cannot be read is an error, not a no.
    pub fn exists(&self, name: &str) -> Result<bool> {
        Ok(self.0.stack().find(&name::normalize(name)?)?.is_some())
    }

    /// Describes a file or folder, and says which layer has it, without reading it.
    pub fn metadata(&self, name: &str) -> Result<Metadata> {
        let stack = self.0.stack();
        let (node, origin) = stack.require(&name::normalize(name)?)?;
        Ok(Metadata::of_node(&node, origin.clone()))
    }

    /// The files and folders directly inside `folder`, merged over all layers, in name order.
    /// `""` is the top.
    pub fn read_dir(&self, folder: &str) -> Result<Vec<DirEntry>> {
        self.detached_stack().read_dir(&name::normalize(folder)?)
    }

    /// The name of every file that [`read`](Self::read) would find, in bytewise order.
    pub fn files(&self) -> Result<Vec<String>> {
        self.detached_stack().files()
    }

    /// Those of [`files`](Self::files) that a pattern covers, as in [`Pak::glob`](crate::Pak::glob).
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        let pattern = Pattern::new(pattern)?;
        let stack = self.detached_stack();
        let pattern = stack.comparable(pattern.as_str());
        let pattern = Glob::already_checked(&pattern);
        let mut names = stack.files()?;
        names.retain(|name| pattern.covers(&stack.comparable(name)));
        Ok(names)
    }

    /// The layers, in the order in which they are asked.
    pub fn layers(&self) -> Vec<Origin> {
        self.0.stack().layers.iter().map(|layer| layer.origin().clone()).collect()
    }

    /// Looks for pack files again, reopens them, and retakes snapshots of loose folders.
    ///
    /// After an error the layers are as they were. Open readers keep what they were reading.
    pub fn refresh(&self) -> Result<()> {
        // One at a time, or a slow refresh could replace a newer one's layers with older ones.
        let recipe = sys::lock(&self.0.recipe);
        let stack = Arc::new(recipe.assemble()?);
        if let Some(shortcut) = &self.0.shortcut {
            shortcut.contest(&stack);
        }
        *self.0.stack.write().unwrap_or_else(PoisonError::into_inner) = stack;
        Ok(())
    }

    /// The layers as they are now, for work too long to do under the lock.
    pub(crate) fn detached_stack(&self) -> Arc<Stack> {
        Arc::clone(&self.0.stack())
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Resolver").field("layers", &self.layers()).finish()
    }
}
