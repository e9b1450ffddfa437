use std::fs;
use std::path::{Path, PathBuf};

use super::Resolver;
use super::shortcut::Shortcut;
use super::stack::Stack;
use crate::embedded::{EmbeddedPak, SourceFolder};
use crate::layer::{FolderLayer, Layer, OriginKind, TableLayer};
use crate::read::PakFile;
use pak_base::error::{Context, ErrorKind, Result};
use pak_base::format::DEFAULT_ALIGN;
use pak_base::sys;
use pak_base::walk::{self, Filter, Tree};

/// Collects the layers of a [`Resolver`].
///
/// Loose folders are asked first, then pack files, then embedded archives, whatever the order of
/// the calls. Within each group the one added later wins. A relative path is taken from the
/// working directory at the moment of the call.
#[derive(Clone, Debug, Default)]
#[must_use = "there is no resolver until `build` is called"]
pub struct ResolverBuilder {
    folders: Vec<PathBuf>,
    packs: Vec<PackSource>,
    embedded: Vec<EmbeddedPak>,
    ignore_case: bool,
    allow_outside_links: bool,
    snapshot: bool,
}

#[derive(Clone, Debug)]
enum PackSource {
    File(PathBuf),
    AllIn(PathBuf),
}

impl ResolverBuilder {
    /// Adds a folder of loose overrides, which need not exist yet. Clutter in it, such as `.git`
    /// and editors' swap files, is not seen.
    pub fn dir(mut self, path: impl AsRef<Path>) -> Self {
        self.folders.push(sys::absolute(path.as_ref()));
        self
    }

    /// Adds a pack file, which must exist.
    pub fn pak_file(mut self, path: impl AsRef<Path>) -> Self {
        self.packs.push(PackSource::File(sys::absolute(path.as_ref())));
        self
    }

    /// Adds every `*.pak` directly inside `folder`, in bytewise order of name, and the last wins.
    /// So `patch2` beats `patch10`, but `patch02` does not.
    ///
    /// The folder need not exist. Empty files, editors' clutter and other programs' `.pak` files
    /// are passed over, but a damaged BSTPAK archive is an error.
    pub fn paks_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.packs.push(PackSource::AllIn(sys::absolute(folder.as_ref())));
        self
    }

    /// Adds an embedded archive. In a debug build its source folder stands directly above it.
    pub fn embedded(mut self, pak: &EmbeddedPak) -> Self {
        self.embedded.push(*pak);
        self
    }

    /// Whether names match in any case. Off by default.
    ///
    /// Within a layer an exact match still wins, and two inexact ones are an error. A miss in a
    /// live folder then lists the folders on the way, so consider a [`snapshot`](Self::snapshot).
    pub fn ignore_case(mut self, ignore: bool) -> Self {
        self.ignore_case = ignore;
        self
    }

    /// Whether a symbolic link in an override folder may lead out of it. Off by default, so that
    /// a mod cannot pass off the player's other files as assets.
    pub fn allow_outside_links(mut self, allow: bool) -> Self {
        self.allow_outside_links = allow;
        self
    }

    /// Whether to list loose folders once, and again only on [`Resolver::refresh`], so that a
    /// name that is not overridden costs no system call. Off by default: each call sees the disk.
    /// Listed files are still read afresh each time.
    pub fn snapshot(mut self, snapshot: bool) -> Self {
        self.snapshot = snapshot;
        self
    }

    /// Opens the pack files and takes any snapshots.
    pub fn build(self) -> Result<Resolver> {
        let stack = self.assemble()?;
        Ok(Resolver::new(self, stack))
    }

    pub(super) fn assemble(&self) -> Result<Stack> {
        let mut layers = Vec::new();
        let mut align = DEFAULT_ALIGN;
        for root in self.folders.iter().rev() {
            let confined = !self.allow_outside_links;
            let tree = Tree { root: root.clone(), filter: Filter::default(), confined };
            layers.push(self.loose(FolderLayer::new(OriginKind::Dir, tree))?);
        }
        for source in self.packs.iter().rev() {
            for pack in source.open()?.into_iter().rev() {
                align = align.max(pack.align());
                layers.push(Box::new(TableLayer::pack(pack)));
            }
        }
        for embedded in self.embedded.iter().rev() {
            let parts = embedded.parts();
            align = align.max(parts.align);
            if let Some(source) = parts.source {
                layers.push(self.loose(source_layer(source)?)?);
            }
            if let Some(pak) = parts.compiled_in() {
                layers.push(Box::new(TableLayer::embedded(pak, parts.label)));
            }
        }
        Ok(Stack { layers, ignore_case: self.ignore_case, align })
    }

    /// There is one if the lowest layer is embedded, every layer is a table, and case matters.
    /// No refresh changes that.
    pub(super) fn shortcut(&self, stack: &Stack) -> Option<Box<Shortcut>> {
        let is_exact = stack.layers.iter().all(|layer| layer.as_table().is_some());
        let lowest = self.embedded.first().filter(|_| is_exact && !self.ignore_case)?.parts();
        Some(Box::new(Shortcut::new(lowest.compiled_in()?, lowest.label, stack)))
    }

    fn loose(&self, folder: FolderLayer) -> Result<Box<dyn Layer>> {
        Ok(if self.snapshot { Box::new(TableLayer::snapshot(folder)?) } else { Box::new(folder) })
    }
}

#[cfg(feature = "watch")]
impl Resolver {
    /// The paths from which the layers are made.
    pub(crate) fn inputs(&self) -> Vec<Input> {
        let recipe = sys::lock(&self.0.recipe);
        let sources = recipe.embedded.iter().filter_map(|embedded| embedded.parts().source);
        let folders =
            recipe.folders.iter().cloned().chain(sources.map(|source| source.path.into()));
        let packs = recipe.packs.iter().map(|source| match source.clone() {
            PackSource::File(path) => Input::PakFile(path),
            PackSource::AllIn(folder) => Input::PaksIn(folder),
        });
        folders.map(Input::Folder).chain(packs).collect()
    }
}

/// An absolute path that a resolver reads, and what it expects there.
#[cfg(feature = "watch")]
pub(crate) enum Input {
    Folder(PathBuf),
    PakFile(PathBuf),
    PaksIn(PathBuf),
}

pub(crate) fn is_pak_name(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("pak"))
        && !walk::is_clutter(path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn source_layer(source: &SourceFolder) -> Result<FolderLayer> {
    let filter = Filter::packing(source.include, source.exclude, source.keep)?;
    let tree = Tree { root: source.path.into(), filter, confined: false };
    Ok(FolderLayer::new(OriginKind::SourceDir, tree).dated(source.mtime))
}

impl PackSource {
    /// The packs, the lowest first.
    fn open(&self) -> Result<Vec<PakFile>> {
        let folder = match self {
            Self::File(path) => return Ok(vec![PakFile::open(path)?]),
            Self::AllIn(folder) => folder,
        };
        let entries = match fs::read_dir(folder) {
            Err(cause) if sys::is_absent(&cause) => return Ok(Vec::new()),
            other => other.context("read", folder)?,
        };
        let mut packs = Vec::new();
        for entry in entries {
            let path = entry.context("read", folder)?.path();
            if is_pak_name(&path) && !path.is_dir() {
                match PakFile::open(&path) {
                    Err(error) if error.kind() == ErrorKind::Foreign => {}
                    other => packs.push(other?),
                }
            }
        }
        packs.sort_unstable_by(|a, b| a.path().cmp(b.path()));
        Ok(packs)
    }
}
