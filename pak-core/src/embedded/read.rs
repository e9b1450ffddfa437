//! Reading an [`EmbeddedPak`] with no set-up.
//!
//! `get` and `read`, and all that they call in this crate, are `#[inline]`. One call into this
//! crate's compiled code would add over 20 KiB to a program; see "Size" in `docs/architecture.md`.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use pak_base::error::{Result, Searched};
use pak_base::format::{Descriptor, EmbeddedTable};
use pak_base::name::{self, Alphabet};

use super::{EmbeddedPak, Parts};
use crate::layer::{FileRef, Origin};
use crate::mount::Mount;
use crate::read::{Entry, Pak};
use crate::resolve::{Asset, AssetReader, Assets, DirEntry, Metadata, Resolver, ResolverBuilder};

#[cfg(feature = "std")]
impl EmbeddedPak {
    /// Reads a file. In a release build that is the embedded bytes, with no copy and no
    /// allocation, unless they are compressed. A debug build reads the asset folder instead.
    ///
    /// Names are taken as people type them; see [`Resolver`]. Debug and release builds differ in one
    /// corner. If all of the archive's names are ASCII, a name that fits in 1024 bytes only in
    /// Unicode's composed form is `InvalidName` in release, and `NotFound` in debug.
    #[inline]
    pub fn read(&self, name: &str) -> Result<Asset> {
        match self.0.source {
            Some(source) => (source.reader.read)(self, name),
            None => {
                let pak = self.pak();
                let file = self.0.table(pak).require_file(name, self.0)?;
                self.load(pak, pak.entry(file))
            }
        }
    }

    /// Reads a file as UTF-8 text, which is borrowed where [`read`](Self::read) does not copy.
    #[doc(alias = "read_to_string")]
    pub fn read_text(&self, name: &str) -> Result<Cow<'static, str>> {
        self.read(name)?.into_text()
    }

    /// [`read`](Self::read) without its messages, so that it adds almost nothing to the executable.
    /// `None` if there is no such file, or the name is not valid.
    ///
    /// # Panics
    ///
    /// In a debug build, if a file exists and cannot be read: a failure never looks like
    /// absence. Likewise if a compressed file does not fit in memory.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Asset> {
        match self.0.source {
            Some(source) => (source.reader.get)(self, name),
            None => {
                let pak = self.0.compiled_in()?;
                let file = find_as_typed(pak, self.0.alphabet, name)?;
                Some(self.load(pak, pak.entry(file)).unwrap_or_else(|error| panic!("{error}")))
            }
        }
    }

    /// [`read`](Self::read), for a name that is held as a relative path.
    pub fn read_path(&self, name: impl AsRef<Path>) -> Result<Asset> {
        self.read(&name::from_path(name.as_ref())?)
    }

    /// Whether the name is a file or a folder, without reading it. One that is not valid is neither.
    ///
    /// # Panics
    ///
    /// In a debug build, if the asset folder cannot be searched.
    #[doc(alias = "exists")]
    pub fn contains(&self, name: &str) -> bool {
        match self.0.source {
            Some(source) => (source.reader.contains)(self, name),
            None => {
                let has = |name: &str| self.pak().contains(name);
                has(name) || self.0.alphabet.normalize(name).is_ok_and(|name| has(&name))
            }
        }
    }

    /// The name of every file that [`read`](Self::read) would find, in bytewise order.
    ///
    /// A release build borrows the names from the executable, and does not link the resolver. A
    /// debug build lists the asset folder, so it sees files that were added since.
    ///
    /// # Panics
    ///
    /// In a debug build, if the asset folder cannot be listed.
    #[doc(alias = "files")]
    pub fn names(&self) -> impl Iterator<Item = Cow<'static, str>> + use<> {
        let (listed, embedded) = match self.0.source {
            Some(source) => ((source.reader.names)(self), None),
            None => (Vec::new(), self.0.compiled_in()),
        };
        let embedded = embedded.into_iter().flat_map(|pak| pak.files());
        listed.into_iter().map(Cow::Owned).chain(embedded.map(|file| Cow::Borrowed(file.name())))
    }

    /// Every file with its name and contents, in bytewise order. Each is read when its turn comes.
    pub fn iter(&self) -> Assets {
        if let Some(source) = self.0.source {
            return (source.reader.iter)(self);
        }
        let (this, pak) = (*self, self.pak());
        Assets(Box::new(pak.files().map(move |entry| this.load(pak, entry))))
    }

    /// The names of the files that a pattern matches, in bytewise order. See [`Resolver::glob`].
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        self.cached_resolver().glob(pattern)
    }

    /// The files and folders directly inside `folder`, in name order. `""` is the top folder.
    pub fn read_dir(&self, folder: &str) -> Result<Vec<DirEntry>> {
        self.cached_resolver().read_dir(folder)
    }

    /// Describes a file or folder without reading it.
    pub fn metadata(&self, name: &str) -> Result<Metadata> {
        self.cached_resolver().metadata(name)
    }

    /// Opens a file for streaming.
    pub fn open(&self, name: &str) -> Result<AssetReader> {
        self.cached_resolver().open(name)
    }

    /// A resolver for one folder, in which names are relative to it. See [`Resolver::subtree`].
    pub fn subtree(&self, folder: &str) -> Result<Resolver> {
        self.cached_resolver().subtree(folder)
    }

    /// A resolver that has only these files, for code that takes one.
    pub fn resolver(&self) -> Resolver {
        self.cached_resolver().clone()
    }

    /// A resolver in which the loose files in `folder` override the embedded ones. The folder need
    /// not exist.
    pub fn with_overrides(&self, folder: impl AsRef<Path>) -> Resolver {
        self.under_folder(folder.as_ref())
    }

    fn under_folder(&self, folder: &Path) -> Resolver {
        build_infallibly(Resolver::builder().mount(Mount::embedded(self)).dir(folder))
    }

    #[inline(always)]
    fn load(&self, pak: Pak<'static>, entry: Entry<'static>) -> Result<Asset> {
        let origin = self.0.origin(pak);
        if entry.is_compressed() {
            return Asset::load(FileRef::embedded(entry), &origin, self.0.align, u64::MAX);
        }
        Ok(Asset::embedded(entry, origin))
    }

    pub(crate) fn cached_resolver(&self) -> &'static Resolver {
        let cache = (self.0.cache)();
        cache.0.get_or_init(|| build_infallibly(Resolver::builder().mount(Mount::embedded(self))))
    }
}

#[cfg(feature = "std")]
impl IntoIterator for &EmbeddedPak {
    type Item = Result<Asset>;
    type IntoIter = Assets;

    fn into_iter(self) -> Assets {
        self.iter()
    }
}

impl Parts {
    #[inline]
    pub(super) fn origin(&self, pak: Pak<'static>) -> Origin {
        Origin::embedded(self.label, pak.as_bytes(), self.mtime)
    }

    #[inline]
    fn table(&self, pak: Pak<'static>) -> EmbeddedTable {
        EmbeddedTable { table: pak.table(), alphabet: self.alphabet, label: self.label }
    }
}

impl Searched for Parts {
    #[inline]
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compiled_in().map_or(Ok(()), |pak| self.table(pak).explain_miss(name, out))
    }
}

/// Looks `typed` up as it is, and then in its stored form. It is a loop so that the lookup is
/// compiled in only once.
#[inline(always)]
fn find_as_typed(
    pak: Pak<'static>,
    alphabet: Alphabet,
    typed: &str,
) -> Option<Descriptor<'static>> {
    let mut normalized = None::<Vec<u8>>;
    loop {
        match pak.table().file(normalized.as_deref().unwrap_or(typed.as_bytes())) {
            None if normalized.is_none() => normalized = Some(alphabet.normalize_unchecked(typed)?),
            found => return found,
        }
    }
}

fn build_infallibly(builder: ResolverBuilder) -> Resolver {
    builder.build().expect("live folders and embedded archives open nothing")
}
