//! Real paths for libraries that only open files, and resources by kind.

mod bare;
mod copies;
mod copy;
mod file;
mod folder;
mod kind;
mod owner;
mod private_dir;
mod suffixes;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use self::bare::Clash;
use self::copies::Copies;
use self::copy::{Inventory, InventoryFile};
pub use self::file::ResourceFile;
use self::folder::FolderContents;
use self::kind::Conventions;
pub use self::kind::ResourceKind;
use crate::layer::FileRef;
use crate::resolve::{Asset, Found, Purpose, Resolver, Stack};
use pak_base::error::Result;
use pak_base::{name, sys};

/// Gives assets real paths, for libraries that can only open files, and finds assets by kind.
///
/// ```
/// # use pak_core as bstpak;
/// use bstpak::{Mount, Resolver, ResourceKind, ResourceManager};
///
/// let files = Mount::files([("sounds/door.wav", "creak")]);
/// let resources = ResourceManager::new(Resolver::builder().mount(files).build()?);
/// assert_eq!(resources.find(ResourceKind::Sound, "door")?, "sounds/door.wav");
///
/// # #[cfg(any(unix, windows))] {
/// let door = resources.request(ResourceKind::Sound, "door")?;
/// assert_eq!(std::fs::read(door.path())?, b"creak");
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// For a loose file, the path is its own. Any other file is written to a private temporary folder,
/// once, however many threads ask for it. It is deleted when the manager and every [`ResourceFile`]
/// for it have been dropped. If a kill, a crash or `process::exit` leaves files behind, the next
/// manager removes them.
///
/// A manager is `Send` and `Sync`, and its clones share their temporary files.
///
/// # Kinds
///
/// A `kind` is a [`ResourceKind`], or the name of a kind that you have made with
/// [`with_extensions`](Self::with_extensions). Since several types are accepted, Rust cannot tell what
/// `x.into()` should convert to. If your own type converts to a kind, write `ResourceKind::from(x)`.
///
/// # The private folder
///
/// It is called `bstpak-…`. On Unix its mode is 0700. On Windows it inherits its parent's access
/// rights, and the default parent belongs to the user.
///
/// The folder holds a *mark* that the system releases when the process ends: a socket on Unix, and an
/// unshared open file on Windows. A new manager removes another's folder only if its mark has been
/// released and, on Unix, the folder belongs to the same user. No process ids are involved, so reused
/// ids and containers cannot mislead it.
///
/// A folder that cannot hold a socket works, but is not removed after a crash. That is the case on
/// FAT, and outside Linux in a parent whose path is longer than about 50 bytes.
///
/// On a network drive, another machine's mark looks released. Linux tells its own folders apart by
/// host name and `/etc/machine-id`. On any other Unix, do not share the parent between machines.
#[derive(Clone)]
pub struct ResourceManager {
    resolver: Resolver,
    conventions: Conventions,
    copies: Arc<Copies>,
}

impl ResourceManager {
    /// A manager whose private folder, once it needs one, is in the system's temporary folder.
    pub fn new(resolver: Resolver) -> Self {
        // `temp_dir` panics on targets that have none.
        let parent = if cfg!(any(unix, windows)) { std::env::temp_dir() } else { "/tmp".into() };
        Self::in_folder(resolver, &parent)
    }

    /// A manager whose private folder is in `parent`, which is created when first needed.
    pub fn new_in(resolver: Resolver, parent: impl AsRef<Path>) -> Self {
        Self::in_folder(resolver, parent.as_ref())
    }

    fn in_folder(resolver: Resolver, parent: &Path) -> Self {
        let parent = sys::absolute(parent);
        private_dir::remove_abandoned(&parent);
        Self { resolver, conventions: Conventions::new(), copies: Arc::new(Copies::new(parent)) }
    }

    /// Replaces the extensions of a kind, or makes a kind of your own. They match in any case, and
    /// a leading `.` is optional.
    #[must_use]
    pub fn with_extensions(
        self,
        kind: impl AsRef<str>,
        extensions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let normalized =
            extensions.into_iter().map(|text| kind::normalize_extension(text.as_ref()));
        self.set_extensions(kind.as_ref(), normalized.collect())
    }

    /// Replaces the conventional folders of a kind. They match in any case and at any depth, and
    /// where a file lies in those of several kinds the innermost decides.
    #[must_use]
    pub fn with_dirs(
        self,
        kind: impl AsRef<str>,
        folders: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let normalized = folders.into_iter().map(|text| kind::normalize_folder(text.as_ref()));
        self.set_folders(kind.as_ref(), normalized.collect())
    }

    /// The extensions of a kind, in lower case and without their dots.
    pub fn extensions(&self, kind: impl AsRef<str>) -> impl Iterator<Item = &str> {
        self.conventions
            .of(kind.as_ref())
            .into_iter()
            .flat_map(|kind| &kind.extensions)
            .map(String::as_str)
    }

    /// The conventional folders of a kind, in lower case.
    pub fn dirs(&self, kind: impl AsRef<str>) -> impl Iterator<Item = &str> {
        self.conventions
            .of(kind.as_ref())
            .into_iter()
            .flat_map(|kind| &kind.folders)
            .map(String::as_str)
    }

    /// The resolver that it asks.
    pub fn resolver(&self) -> &Resolver {
        &self.resolver
    }

    /// A real path for a file, by a bare or full name as in [`Resolver::find_bare`].
    ///
    /// A temporary file has the asset's own file name and executable bit. If it has been deleted
    /// or altered since the last request, it is written again. When the asset or its pack has
    /// changed, a request gets a new path, and older guards keep the old bytes. A failed write
    /// leaves no partial file. A compressed file must be within
    /// [`max_decoded_size`](crate::ResolverBuilder::max_decoded_size).
    pub fn request_file(&self, name: &str) -> Result<ResourceFile> {
        let stack = self.resolver.stack();
        self.on_disk(&stack, stack.find_bare(name, Purpose::Look)?)
    }

    /// A real path for a whole folder, for files that refer to their neighbours. It holds what
    /// [`Resolver::read_dir`] shows, at every depth.
    ///
    /// If one loose folder supplies all of it, that is handed out as it is. Otherwise the
    /// layers are merged in a temporary folder, loose overrides included. A temporary folder is
    /// also used if the loose one holds more than the resolver shows: files that `include_pak!` leaves
    /// out, or a symbolic link that a lookup refuses. Where case is ignored, everything is spelled as in
    /// the lowest layer that has it.
    ///
    /// Names in a pack can share their bytes, so a folder that would unpack to more than 64 MiB and
    /// more than 32 times its largest archive is refused.
    pub fn request_dir(&self, name: &str) -> Result<ResourceFile> {
        self.request_dir_with(name, [""; 0])
    }

    /// Like [`request_dir`](Self::request_dir), with the folders `others` in their places beside it, for
    /// files that refer to `../shared/a.png`. Only what is asked for is sure to be there.
    pub fn request_dir_with(
        &self,
        name: &str,
        others: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<ResourceFile> {
        self.request_folders(name, &mut others.into_iter().map(|it| it.as_ref().to_owned()))
    }

    fn request_folders(
        &self,
        name: &str,
        others: &mut dyn Iterator<Item = String>,
    ) -> Result<ResourceFile> {
        let mut folders = vec![name::normalize(name)?.into_owned()];
        for other in others {
            folders.push(name::normalize(&other)?.into_owned());
        }
        let stack = self.resolver.stack();
        let FolderContents { origin, loose_path, copy_name, inventory } =
            folder::gather(&stack, &folders)?;
        let name = folders[0].clone();
        if let Some(path) = loose_path {
            return Ok(ResourceFile::loose(name, origin, path));
        }
        let copy = self.copies.copy_of(&stack, &folders.join("\n"), inventory)?;
        Ok(ResourceFile::temporary(name, origin, copy.path_of(&copy_name)?, copy))
    }

    /// A real path for the resource that [`find`](Self::find) finds.
    pub fn request(&self, kind: impl AsRef<str>, name: &str) -> Result<ResourceFile> {
        self.request_kind(kind.as_ref(), name)
    }

    /// Reads the resource that [`find`](Self::find) finds. No file is written.
    pub fn read(&self, kind: impl AsRef<str>, name: &str) -> Result<Asset> {
        self.read_kind(kind.as_ref(), name)
    }

    /// The full name of a resource. `name` is bare, full, or relative to a folder of the kind, and
    /// its extension may be left out.
    ///
    /// The first layer with a match decides. Within it the full name with its extension wins, then
    /// a file in a folder of the kind. A file of another kind, in that kind's folder, is found only
    /// by its full name, so `theme` as music is never `sounds/theme.ogg`.
    pub fn find(&self, kind: impl AsRef<str>, name: &str) -> Result<String> {
        self.find_kind(kind.as_ref(), name)
    }

    /// The full names, in bytewise order, of the files that have an extension of the kind and are
    /// not in another kind's folder.
    pub fn list(&self, kind: impl AsRef<str>) -> Result<Vec<String>> {
        self.list_kind(kind.as_ref())
    }

    /// Deletes now the temporary files that no [`ResourceFile`] refers to.
    pub fn remove_unused(&self) {
        self.copies.remove_unused();
    }
}

/// The bodies of the generic methods above. They are apart so that they are compiled once, with the
/// library, and not again in each build of a program.
impl ResourceManager {
    fn set_extensions(mut self, kind: &str, extensions: Vec<String>) -> Self {
        self.conventions.of_mut(kind).extensions = extensions;
        self
    }

    fn set_folders(mut self, kind: &str, folders: Vec<String>) -> Self {
        self.conventions.of_mut(kind).folders = folders;
        self
    }

    fn request_kind(&self, kind: &str, name: &str) -> Result<ResourceFile> {
        let stack = self.resolver.stack();
        self.on_disk(&stack, self.conventions.find(&stack, kind, name, Purpose::Look)?)
    }

    fn read_kind(&self, kind: &str, name: &str) -> Result<Asset> {
        let stack = self.resolver.stack();
        stack.load(self.conventions.find(&stack, kind, name, Purpose::Read)?)
    }

    fn find_kind(&self, kind: &str, name: &str) -> Result<String> {
        let stack = self.resolver.stack();
        stack.respell(self.conventions.find(&stack, kind, name, Purpose::Look)?.file.name())
    }

    fn list_kind(&self, kind: &str) -> Result<Vec<String>> {
        let kind = self.conventions.of(kind)?;
        let mut files = self.resolver.files()?;
        files.retain(|file| self.conventions.includes(kind, file));
        Ok(files)
    }

    fn on_disk(&self, stack: &Stack, Found { file, layer }: Found<'_>) -> Result<ResourceFile> {
        let origin = &file.origin().unwrap_or(&layer.origin).clone();
        let (name, base) = (file.name().to_owned(), name::base(file.name()));
        if let Some(path) = file.path() {
            return Ok(ResourceFile::loose(name, origin.clone(), path.to_owned()));
        }
        if let FileRef::Boxed { contents, .. } = &file {
            contents.check_decoded_size(stack.max_decoded_size)?;
        }
        let files = vec![InventoryFile::new(base.to_owned(), &file)];
        let copy = self.copies.copy_of(stack, &name, Inventory { folders: Vec::new(), files })?;
        Ok(ResourceFile::temporary(name, origin.clone(), copy.path_of(base)?, copy))
    }
}

impl fmt::Debug for ResourceManager {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ResourceManager")
            .field("resolver", &self.resolver)
            .finish_non_exhaustive()
    }
}
