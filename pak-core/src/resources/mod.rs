//! Real paths for libraries that only open files, and resources by kind.

mod copy;
mod file;
mod folder;
mod kind;
mod owner;
mod private_dir;
mod store;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use self::copy::Contents;
pub use self::file::ResourceFile;
use self::folder::Gathered;
use self::kind::Conventions;
pub use self::kind::ResourceKind;
use self::store::Store;
use crate::layer::{Content, Origin};
use crate::resolve::{Asset, Found, Resolver};
use pak_base::error::Result;
use pak_base::{name, sys};

/// Gives assets real paths, and finds them by kind.
///
/// A loose file is handed out where it lies. A packed one is written once to a private temporary
/// folder, and deleted when the manager and every [`ResourceFile`] for it are gone. What a killed
/// process leaves behind is removed by the next manager.
///
/// It is `Send` and `Sync`. Clones share their temporary files.
#[derive(Clone)]
pub struct ResourceManager {
    resolver: Resolver,
    conventions: Conventions,
    store: Arc<Store>,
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
        private_dir::sweep(&parent);
        Self { resolver, conventions: Conventions::new(), store: Arc::new(Store::new(parent)) }
    }

    /// Replaces the extensions of a kind. They match in any case, and a leading `.` is optional.
    #[must_use]
    pub fn with_extensions(
        mut self,
        kind: ResourceKind,
        extensions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let tidied = extensions.into_iter().map(|text| kind::tidy_extension(text.as_ref()));
        self.conventions.of_mut(kind).extensions = tidied.collect();
        self
    }

    /// Replaces the conventional folders of a kind. They match in any case and at any depth.
    #[must_use]
    pub fn with_dirs(
        mut self,
        kind: ResourceKind,
        folders: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let tidied = folders.into_iter().map(|text| kind::tidy_folder(text.as_ref()));
        self.conventions.of_mut(kind).folders = tidied.collect();
        self
    }

    /// The extensions of a kind, in lower case and without their dots.
    pub fn extensions(&self, kind: ResourceKind) -> impl Iterator<Item = &str> {
        self.conventions.of(kind).extensions.iter().map(String::as_str)
    }

    /// The conventional folders of a kind, in lower case.
    pub fn dirs(&self, kind: ResourceKind) -> impl Iterator<Item = &str> {
        self.conventions.of(kind).folders.iter().map(String::as_str)
    }

    /// The resolver that it asks.
    pub fn resolver(&self) -> &Resolver {
        &self.resolver
    }

    /// A real path for a file, by a bare or full name as in [`Resolver::find_bare`].
    ///
    /// A temporary file has the asset's own file name and executable bit. If it has been deleted
    /// or altered since the last request, it is written again.
    pub fn request_file(&self, name: &str) -> Result<ResourceFile> {
        self.on_disk(self.resolver.find_file(name)?)
    }

    /// A real path for a whole folder, for files that refer to their neighbours. It holds what
    /// [`Resolver::read_dir`] shows, at every depth.
    ///
    /// If one loose folder supplies all of it, that is handed out where it lies. Otherwise the
    /// layers are merged in a temporary folder, loose overrides included. So is a debug build's
    /// source folder that also holds what is not packed.
    pub fn request_dir(&self, name: &str) -> Result<ResourceFile> {
        let name = name::normalize(name)?.into_owned();
        let Gathered { origin, loose_path, contents } = folder::gather(&self.resolver, &name)?;
        match loose_path {
            Some(path) => Ok(ResourceFile::loose(name, origin, path)),
            None => self.copied(name, origin, &contents),
        }
    }

    /// A real path for the resource that [`find`](Self::find) finds.
    pub fn request(&self, kind: ResourceKind, name: &str) -> Result<ResourceFile> {
        self.on_disk(self.conventions.find(&self.resolver, kind, name)?)
    }

    /// Reads the resource that [`find`](Self::find) finds. No file is written.
    pub fn read(&self, kind: ResourceKind, name: &str) -> Result<Asset> {
        self.conventions.find(&self.resolver, kind, name)?.load()
    }

    /// The full name of a resource. `name` is bare, full, or relative to a folder of the kind, and
    /// its extension may be left out.
    ///
    /// The first layer with a match decides. Within it the full name with its extension wins, then
    /// a file in a folder of the kind. A file of another kind, in that kind's folder, is found only
    /// by its full name, so `theme` as music is never `sounds/theme.ogg`.
    pub fn find(&self, kind: ResourceKind, name: &str) -> Result<String> {
        Ok(self.conventions.find(&self.resolver, kind, name)?.content.name().to_owned())
    }

    /// The full names, in bytewise order, of the files that have an extension of the kind and are
    /// not in another kind's folder.
    pub fn list(&self, kind: ResourceKind) -> Result<Vec<String>> {
        let mut files = self.resolver.files()?;
        files.retain(|file| self.conventions.includes(kind, file));
        Ok(files)
    }

    /// Deletes now the temporary files that no [`ResourceFile`] refers to.
    pub fn remove_unused(&self) {
        self.store.remove_unused();
    }

    fn on_disk(&self, Found { content, origin, .. }: Found) -> Result<ResourceFile> {
        if let Content::Loose(file) = content {
            return Ok(ResourceFile::loose(file.name, origin, file.path));
        }
        let name = content.name().to_owned();
        let files = vec![(name::base(&name).to_owned(), content)];
        self.copied(name, origin, &Contents { folders: Vec::new(), files })
    }

    fn copied(&self, name: String, origin: Origin, contents: &Contents) -> Result<ResourceFile> {
        let copy = self.store.copy_of(&name, contents)?;
        let path = copy.path_of(name::base(&name))?;
        Ok(ResourceFile::temporary(name, origin, path, copy))
    }
}

impl fmt::Debug for ResourceManager {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ResourceManager")
            .field("resolver", &self.resolver)
            .finish_non_exhaustive()
    }
}
