//! Looking names up through layers.

mod asset;
mod bare;
mod builder;
mod listing;
mod metadata;
mod miss;
mod promise;
mod reader;
mod refresh;
mod respell;
mod routes;
mod stack;

use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use pak_base::error::{Error, Result};
use pak_base::name::{self, Glob, Pattern};

pub use self::asset::Asset;
pub use self::bare::Clash;
pub(crate) use self::bare::{Equality, Search};
pub use self::builder::ResolverBuilder;
pub use self::listing::DirEntry;
pub use self::metadata::Metadata;
pub(crate) use self::miss::Catalogue;
pub use self::reader::AssetReader;
use self::refresh::Family;
pub(crate) use self::respell::Respeller;
pub(crate) use self::stack::{Found, Purpose, Stack, not_a_file};
use crate::layer::{Key, Node, Origin};

/// Looks names up in layers, in the order that [`ResolverBuilder`] describes.
///
/// - Only "not found" falls through to the next layer. Any other failure is reported, though a
///   dangling link in place of a *folder* reads as that folder being absent.
/// - Where one layer has a file and another a folder of the same name, the higher wins. A file `a`
///   does not hide a lower layer's `a/b`.
/// - Names are taken as people type them: with `\` or `/`, a leading `/` or `./`, doubled
///   separators, and in either Unicode form. `..` is an error; see [`join_name`](crate::join_name).
/// - Case matters on every file system, unless it is [ignored](ResolverBuilder::ignore_case).
///
/// It is `Send` and `Sync`. Clones are cheap, and share their layers and any
/// [`refresh`](Self::refresh).
#[derive(Clone)]
pub struct Resolver(Arc<View>);

/// A family's layers, as seen from one of its folders.
struct View {
    stack: RwLock<Arc<Stack>>,
    /// How often `stack` has been replaced.
    generation: AtomicUsize,
    folder: String,
    family: Arc<Mutex<Family>>,
}

impl Resolver {
    /// Starts a resolver with no layers.
    pub fn builder() -> ResolverBuilder {
        ResolverBuilder::default()
    }

    /// Reads a whole file. Embedded bytes are not copied; those of a pack or zip file have their
    /// CRC checked.
    pub fn read(&self, name: &str) -> Result<Asset> {
        let (stack, key) = (self.stack(), Key::new(name));
        // Only a stored name can hit in an index, so only a miss calls for a look at the name.
        if !stack.ignore_case && !stack.routes.may_wait(key) {
            match stack.find_from(0, key, Purpose::Look)? {
                Some((position, Node::File(file))) => {
                    let origin = stack.layers[position].origin.clone();
                    let (align, limit) = (stack.align, stack.max_decoded_size);
                    drop(stack);
                    return Asset::load(file, origin, align, limit);
                }
                None if name::is_plain(name.as_bytes()) => return Err(stack.miss(name)),
                _ => {}
            }
        }
        drop(stack);
        let (stack, name) = (self.detached_stack(), name::normalize(name)?);
        stack.load(stack.require_file(Key::new(&name), Purpose::Read)?)
    }

    /// [`read`](Self::read), for a name that is held as a relative path. For any other call,
    /// [`name::from_path`](crate::name::from_path) gives the name.
    pub fn read_path(&self, name: impl AsRef<Path>) -> Result<Asset> {
        self.read(&name::from_path(name.as_ref())?)
    }

    /// Reads every layer's copy of a file, the one that [`read`](Self::read) gives first, for data
    /// that mods add to. It is empty if there is none. Copies that a higher layer
    /// [removes](crate::Mount::removals) are left out.
    pub fn read_all(&self, name: &str) -> Result<Vec<Asset>> {
        let (stack, mut copies) = (self.detached_stack(), Vec::new());
        stack.each_copy(&name::normalize(name)?, &mut |found| {
            copies.push(stack.load(found)?);
            Ok(())
        })?;
        Ok(copies)
    }

    /// Opens a file for streaming.
    pub fn open(&self, name: &str) -> Result<AssetReader> {
        let (stack, name) = (self.detached_stack(), name::normalize(name)?);
        let Found { file, layer } = stack.require_file(Key::new(&name), Purpose::Read)?;
        AssetReader::in_mount(file, layer, stack.max_decoded_size)
    }

    /// Whether the name is a file or a folder. A layer that cannot be read is an error, not a no.
    pub fn exists(&self, name: &str) -> Result<bool> {
        let (stack, name) = (self.detached_stack(), name::normalize(name)?);
        Ok(stack.find_from(0, Key::new(&name), Purpose::Look)?.is_some())
    }

    /// Describes a file or folder, and says which layer has it, without reading it.
    pub fn metadata(&self, name: &str) -> Result<Metadata> {
        let (stack, name) = (self.detached_stack(), name::normalize(name)?);
        let (layer, node) = stack.require(Key::new(&name))?;
        let info = if let Node::File(file) = node { Some(file.info()) } else { None };
        Ok(Metadata::new(info, layer.origin.clone()))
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
        let covers = if stack.ignore_case { Glob::covers_ignoring_case } else { Glob::covers };
        let mut names = stack.files()?;
        names.retain(|name| covers(&Glob::of(&pattern), name));
        Ok(names)
    }

    /// The layers, in the order in which they are asked.
    pub fn layers(&self) -> Vec<Origin> {
        self.stack().layers.iter().map(|layer| layer.origin.clone()).collect()
    }

    /// What was left out, and why: the layers that [`skip_broken`](ResolverBuilder::skip_broken)
    /// passed over, and stray items that can be no asset, such as a dangling link, a name that no
    /// lookup could ask for, or a folder that may not be read.
    ///
    /// Live folders are walked for this. The rest is as of the last build or refresh.
    pub fn problems(&self) -> Vec<Error> {
        let stack = self.detached_stack();
        let strays = stack.layers.iter().flat_map(|mounted| mounted.layer.problems());
        stack.catalogue.left_out.iter().cloned().chain(strays).collect()
    }

    /// The layers as they are now, for work that may wait. Under the lock, a slow disk would hold up
    /// a refresh, and through it every other reader.
    pub(crate) fn detached_stack(&self) -> Arc<Stack> {
        Arc::clone(&self.stack())
    }

    fn stack(&self) -> RwLockReadGuard<'_, Arc<Stack>> {
        self.0.stack.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Resolver").field("layers", &self.layers()).finish()
    }
}
