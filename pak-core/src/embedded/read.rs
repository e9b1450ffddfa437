//! Reading an [`EmbeddedPak`] with no set-up.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, Searched};
use pak_base::format::Place;
use pak_base::name;
use pak_base::walk::{Filter, Tree};

use super::{EmbeddedPak, Parts, SourceFolder};
use crate::layer::{FileRef, FolderLayer, Origin, OriginKind, TableLayer};
use crate::mount::{Input, Mount};
use crate::read::{Entry, Pak};
use crate::resolve::{Asset, Resolver, ResolverBuilder, not_a_file};

impl EmbeddedPak {
    /// Reads a file. In a release build that is the embedded bytes, with no copy and no
    /// allocation, unless they are compressed. A debug build looks in the source folder first.
    ///
    /// Names are taken as [`Resolver`] takes them. If all of the archive's are ASCII, a release
    /// build measures other names as typed, so one that fits in 1024 bytes only in form NFC is
    /// `InvalidName` there, and `NotFound` in debug.
    pub fn read(&self, name: &str) -> Result<Asset> {
        match self.0.source {
            Some(source) => (source.reader.read)(self, name),
            None => match self.compiled_in(name) {
                Ok((entry, pak)) if entry.is_compressed() => self.decode(entry, pak),
                Ok((entry, pak)) => Ok(Asset::embedded(entry, self.0.origin(pak))),
                Err(absence) => Err(self.explain(name, absence)),
            },
        }
    }

    /// [`read`](Self::read) without its messages, so that it adds almost nothing to the executable.
    /// `None` if there is no such file, or the name is not valid.
    ///
    /// # Panics
    ///
    /// In a debug build, if a source file exists and cannot be read: a failure never looks like
    /// absence. Likewise if a compressed file does not fit in memory.
    pub fn get(&self, name: &str) -> Option<Asset> {
        match self.0.source {
            Some(source) => (source.reader.get)(self, name),
            None => Some(match self.compiled_in(name).ok()? {
                (entry, pak) if entry.is_compressed() => {
                    self.decode(entry, pak).unwrap_or_else(|error| panic!("{error}"))
                }
                (entry, pak) => Asset::embedded(entry, self.0.origin(pak)),
            }),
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
            None => matches!(self.compiled_in(name), Ok(_) | Err(Absence::Folder)),
        }
    }

    /// The resolver behind [`read`](Self::read), for streaming, metadata and listings.
    pub fn resolver(&self) -> Resolver {
        self.cached_resolver().clone()
    }

    /// A resolver that asks the loose files in `folder`, which need not exist, before these.
    pub fn with_overrides(&self, folder: impl AsRef<Path>) -> Resolver {
        build_infallibly(Resolver::builder().dir(folder).embedded(self))
    }

    /// With one layer there is no precedence to apply, so this is [`Pak::get`] for a typed name.
    #[inline(always)]
    fn compiled_in(&self, typed: &str) -> Result<(Entry<'static>, Pak<'static>), Absence> {
        let pak = self.pak();
        // A stored name is a valid one, so only a miss calls for a look at it.
        let place = match pak.table().locate(typed) {
            None if name::is_plain(typed.as_bytes()) => return Err(Absence::Missing),
            None => self.locate_tidied(typed)?,
            Some(place) => place,
        };
        let Place::File(file) = place else { return Err(Absence::Folder) };
        Ok((pak.entry(file), pak))
    }

    fn decode(&self, entry: Entry<'static>, pak: Pak<'static>) -> Result<Asset> {
        Asset::load(FileRef::embedded(entry), self.0.origin(pak), self.0.align, u64::MAX)
    }

    #[inline(never)]
    fn locate_tidied(&self, typed: &str) -> Result<Place<'static>, Absence> {
        let name = self.0.alphabet.tidy(typed).map_err(|_| Absence::Untidy)?;
        if name.is_empty() {
            return Ok(Place::Folder);
        }
        self.pak().table().locate_slowly(&name).ok_or(Absence::Untidy)
    }

    fn explain(&self, typed: &str, absence: Absence) -> Error {
        if let Absence::Missing = absence {
            return Error::not_embedded(typed, self.0);
        }
        match (self.0.alphabet.tidy(typed), absence) {
            (Err(fault), _) => name::invalid(typed, fault),
            (Ok(name), Absence::Folder) => not_a_file(&name, &self.0.origin(self.pak())),
            (Ok(name), _) => Error::not_embedded(&name, self.0),
        }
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

    fn cached_resolver(&self) -> &'static Resolver {
        let cache = (self.0.cache)();
        cache.resolver.get_or_init(|| build_infallibly(Resolver::builder().embedded(self)))
    }
}

/// Why an archive has no file by a typed name.
enum Absence {
    /// The name is in its stored form, and is not there.
    Missing,
    /// The name is not valid, or its stored form is not there.
    Untidy,
    Folder,
}

impl Mount {
    /// An embedded archive. In a debug build its source folder stands directly above it.
    pub fn embedded(pak: &EmbeddedPak) -> Self {
        let parts = pak.0;
        let tree = parts.source.map(SourceFolder::tree);
        Self::new(tree.clone().map(Input::Folder), move |assembly| {
            assembly.align = assembly.align.max(parts.align);
            if let Some(pak) = parts.compiled_in() {
                let layer = Arc::new(TableLayer::embedded(pak));
                assembly.add_as(layer, parts.origin(pak), tree.is_some())?;
            }
            if let (Some(source), Some(tree)) = (parts.source, &tree) {
                let origin = Origin::on_disk(OriginKind::SourceDir, &tree.root);
                assembly.prefix(source.prefix, &origin)?;
                assembly.add_folder(FolderLayer::source(tree.clone(), source.mtime), origin)?;
            }
            assembly.require_subtree()
        })
    }
}

impl ResolverBuilder {
    /// Adds an embedded archive. In a debug build its source folder stands directly above it.
    pub fn embedded(self, pak: &EmbeddedPak) -> Self {
        self.lowest(Mount::embedded(pak))
    }
}

impl SourceFolder {
    fn tree(&self) -> Tree {
        let filter = Filter::packing(self.include, self.exclude, self.keep);
        let filter = filter.expect("the macro has checked the patterns");
        Tree { root: self.path.into(), filter, confined: false }
    }
}

impl Parts {
    #[inline]
    fn origin(&self, pak: Pak<'static>) -> Origin {
        Origin::embedded(self.label, pak.as_bytes())
    }
}

impl Searched for Parts {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(pak) = self.compiled_in() else { return Ok(()) };
        let files: Vec<_> = pak.files().map(|file| file.name()).collect();
        write!(out, " in {}{}", self.origin(pak), self.alphabet.suggestion(name, &files))
    }
}

fn build_infallibly(builder: ResolverBuilder) -> Resolver {
    builder.build().expect("live folders and embedded archives open nothing")
}
