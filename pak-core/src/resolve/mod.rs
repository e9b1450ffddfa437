//! Looking names up through layers.
//!
//! A [`Resolver`] is a handle to a [`Stack`], which is its layers as of the last build or refresh.
//! The rule of precedence is in `precedence.rs`.

mod adapter;
mod asset;
mod builder;
mod index;
mod iter;
mod listing;
mod metadata;
mod miss;
mod precedence;
mod reader;
mod refresh;
mod spellings;
mod stack;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, Result};
use pak_base::name::{self, Glob, Pattern};

pub use self::asset::Asset;
pub use self::builder::ResolverBuilder;
pub use self::iter::Assets;
pub use self::listing::DirEntry;
pub(crate) use self::listing::is_empty_folder;
pub use self::metadata::Metadata;
pub(crate) use self::miss::MissContext;
pub use self::reader::AssetReader;
use self::refresh::View;
pub(crate) use self::stack::{Found, Purpose, Stack};
use crate::layer::{FileRef, Key, Node, Origin};

/// Finds files by name in a stack of layers, such as a folder of overrides over an embedded archive.
///
/// Make one with [`Resolver::builder`], or with
/// [`EmbeddedPak::with_overrides`](crate::EmbeddedPak::with_overrides).
///
/// ```
/// # use pak_core as bstpak;
/// use bstpak::{Mount, Resolver};
///
/// let assets = Resolver::builder()
///     .mount(Mount::files([("motd.txt", "Hello"), ("map.txt", "#..#")]))
///     .mount(Mount::files([("motd.txt", "Welcome")]))
///     .build()?;
/// assert_eq!(assets.read("motd.txt")?.as_str()?, "Welcome");
/// assert_eq!(assets.files()?, ["map.txt", "motd.txt"]);
/// # Ok::<(), bstpak::Error>(())
/// ```
///
/// - The highest layer that has a name answers. A lookup goes on to the next layer only if the name
///   is not there; any other failure is an error. (A dangling link in place of a *folder* reads as
///   that folder being absent.)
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

impl Resolver {
    /// Starts a resolver with no layers.
    pub fn builder() -> ResolverBuilder {
        ResolverBuilder::default()
    }

    /// Reads a whole file. Embedded bytes are not copied. A file from any other archive has its
    /// CRC checked.
    pub fn read(&self, name: &str) -> Result<Asset> {
        let (stack, name) = (self.stack(), name::normalize(name)?);
        stack.load(stack.require_file(Key::new(&name), Purpose::Read)?)
    }

    /// Reads a whole file as UTF-8 text. Embedded text is not copied.
    #[doc(alias = "read_to_string")]
    pub fn read_text(&self, name: &str) -> Result<Cow<'static, str>> {
        self.read(name)?.into_text()
    }

    /// [`read`](Self::read), for a file that may be absent. It is `None` if the name is a folder,
    /// or is not valid. A file that is there and cannot be read is still an error.
    pub fn get(&self, name: &str) -> Result<Option<Asset>> {
        let Ok(name) = name::normalize(name) else { return Ok(None) };
        let stack = self.stack();
        stack.file(&name, Purpose::Read)?.map(|found| stack.load(found)).transpose()
    }

    /// [`read`](Self::read), for a name that is held as a relative path. For any other call,
    /// [`name::from_path`](crate::name::from_path) gives the name.
    pub fn read_path(&self, name: impl AsRef<Path>) -> Result<Asset> {
        self.read(&name::from_path(name.as_ref())?)
    }

    /// Reads every layer's copy of a file, for data that overrides add to rather than replace.
    ///
    /// The copy that [`read`](Self::read) gives comes first. Copies that a higher layer
    /// [removes](crate::Mount::removals) are left out. The result is empty if no layer has the file.
    pub fn read_all(&self, name: &str) -> Result<Vec<Asset>> {
        self.stack().read_all(&name::normalize(name)?)
    }

    /// Opens a file for streaming.
    pub fn open(&self, name: &str) -> Result<AssetReader> {
        let (stack, name) = (self.stack(), name::normalize(name)?);
        let Found { file, layer } = stack.require_file(Key::new(&name), Purpose::Read)?;
        AssetReader::in_layer(file, layer, stack.max_decoded_size)
    }

    /// Whether the name is a file or a folder. A layer that cannot be read gives an error, never
    /// `false`.
    #[doc(alias = "contains")]
    pub fn exists(&self, name: &str) -> Result<bool> {
        let (stack, name) = (self.stack(), name::normalize(name)?);
        Ok(stack.find(Key::new(&name), Purpose::Look)?.is_some())
    }

    /// Describes a file or folder, and says which layer has it, without reading it.
    pub fn metadata(&self, name: &str) -> Result<Metadata> {
        let (stack, name) = (self.stack(), name::normalize(name)?);
        let (layer, node) = stack.require(Key::new(&name))?;
        let file = if let Node::File(file) = &node { Some(file) } else { None };
        let origin = file.and_then(FileRef::origin).unwrap_or(&layer.origin);
        Ok(Metadata::new(file.map(FileRef::info), origin.clone()))
    }

    /// The files and folders directly inside `folder`, merged over all layers, in name order.
    /// `""` is the top folder.
    pub fn read_dir(&self, folder: &str) -> Result<Vec<DirEntry>> {
        self.stack().read_dir(&name::normalize(folder)?)
    }

    /// The name of every file that [`read`](Self::read) would find, in bytewise order.
    #[doc(alias = "names")]
    pub fn files(&self) -> Result<Vec<String>> {
        Ok(self.stack().files()?.into_iter().map(|file| file.name).collect())
    }

    /// Those of [`files`](Self::files) that a pattern matches, as in [`Pak::glob`](crate::Pak::glob).
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        let pattern = Pattern::new(pattern)?;
        let covers =
            if self.stack().ignore_case { Glob::covers_ignoring_case } else { Glob::covers };
        let mut names = self.files()?;
        names.retain(|name| covers(&Glob::of(&pattern), name));
        Ok(names)
    }

    /// The layers in the order in which they are asked, which is the highest first.
    pub fn layers(&self) -> Vec<Origin> {
        self.stack().layers.iter().map(|layer| layer.origin.clone()).collect()
    }

    /// What was skipped or has no effect, and why. Show these to whoever installs the files.
    ///
    /// - Items that cannot be assets, such as a dangling link, a name that no lookup could ask for,
    ///   or a folder that may not be read.
    /// - Layers that [`skip_broken`](ResolverBuilder::skip_broken) has skipped.
    /// - Archives that are compressed with a codec whose feature is off.
    /// - Whatever else the documentation of a [`Mount`](crate::Mount) says is reported here.
    ///
    /// This lists every layer, and walks live folders, so do not call it on every frame. A
    /// [`subtree`](Self::subtree) has the problems of the whole resolver.
    pub fn problems(&self) -> Vec<Error> {
        let stack = self.stack();
        let stack = stack.whole.as_ref().unwrap_or(&stack);
        let mut problems = stack.miss_context.left_out.clone();
        problems.extend(stack.layers.iter().flat_map(|it| it.layer.problems(&it.origin)));
        problems.extend(stack.checks.iter().flat_map(|check| check(&stack.layers)));
        problems
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Resolver").field("layers", &self.layers()).finish()
    }
}
