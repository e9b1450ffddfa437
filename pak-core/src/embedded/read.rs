//! Reading an [`EmbeddedPak`] with no set-up.
//!
//! `get` and `read`, and all that they call in this crate, are `#[inline]`. One call into this
//! crate's compiled code would add over 20 KiB to a program; see "Size" in `docs/architecture.md`.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use pak_base::error::{ErrorKind, Result, Searched};
use pak_base::format::{Descriptor, EmbeddedTable};
use pak_base::name::{self, Alphabet};

use super::{EmbeddedPak, Parts};
use crate::layer::{FileRef, Origin};
use crate::read::{Entry, Pak};
use crate::resolve::{Asset, Resolver, ResolverBuilder};

#[cfg(feature = "std")]
impl EmbeddedPak {
    /// Reads a file. In a release build that is the embedded bytes, with no copy and no
    /// allocation, unless they are compressed. A debug build looks in the source folder first.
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

    /// [`read`](Self::read) without its messages, so that it adds almost nothing to the executable.
    /// `None` if there is no such file, or the name is not valid.
    ///
    /// # Panics
    ///
    /// In a debug build, if a source file exists and cannot be read: a failure never looks like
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
    /// In a debug build, if the source folder cannot be searched.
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
    /// debug build also lists the source folder, so it sees files that were added since.
    ///
    /// # Panics
    ///
    /// In a debug build, if the source folder cannot be listed.
    pub fn names(&self) -> impl Iterator<Item = Cow<'static, str>> + use<> {
        let (listed, embedded) = match self.0.source {
            Some(source) => ((source.reader.names)(self), None),
            None => (Vec::new(), self.0.compiled_in()),
        };
        let embedded = embedded.into_iter().flat_map(|pak| pak.files());
        listed.into_iter().map(Cow::Owned).chain(embedded.map(|file| Cow::Borrowed(file.name())))
    }

    /// The resolver behind [`read`](Self::read), for streaming, metadata and listings.
    pub fn resolver(&self) -> Resolver {
        self.cached_resolver().clone()
    }

    /// A resolver in which the loose files in `folder` override the embedded ones. The folder need
    /// not exist.
    pub fn with_overrides(&self, folder: impl AsRef<Path>) -> Resolver {
        self.under_folder(folder.as_ref())
    }

    fn under_folder(&self, folder: &Path) -> Resolver {
        build_infallibly(Resolver::builder().dir(folder).embedded(self))
    }

    #[inline(always)]
    fn load(&self, pak: Pak<'static>, entry: Entry<'static>) -> Result<Asset> {
        let origin = self.0.origin(pak);
        if entry.is_compressed() {
            return Asset::load(FileRef::embedded(entry), origin, self.0.align, u64::MAX);
        }
        Ok(Asset::embedded(entry, origin))
    }

    pub(super) fn read_layered(&self, name: &str) -> Result<Asset> {
        self.cached_resolver().read(name)
    }

    pub(super) fn get_layered(&self, name: &str) -> Option<Asset> {
        let name = name::normalize(name).ok()?;
        match self.read_layered(&name) {
            Ok(asset) => Some(asset),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => {
                None
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub(super) fn contains_layered(&self, name: &str) -> bool {
        let Ok(name) = name::normalize(name) else { return false };
        self.cached_resolver().exists(&name).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(super) fn names_layered(&self) -> Vec<String> {
        self.cached_resolver().files().unwrap_or_else(|error| panic!("{error}"))
    }

    fn cached_resolver(&self) -> &'static Resolver {
        let cache = (self.0.cache)();
        cache.resolver.get_or_init(|| build_infallibly(Resolver::builder().embedded(self)))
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
