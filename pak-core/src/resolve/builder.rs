//! Collecting a resolver's mounts and settings.

use std::path::Path;

use pak_base::error::Result;

use super::{Resolver, Stack};
use crate::layer::FolderLayer;
use crate::mount::{LoadOptions, Loader, Mount, OpenArchives};
use crate::read::MAX_DECODED_SIZE;

/// Collects the [mounts](Mount) of a [`Resolver`], in a list in which the later wins.
///
/// Four shorthands add a common kind of mount at its usual place in that list, whatever the order of
/// the calls. From the top down, the list is:
///
/// 1. the folders of [`dir`](Self::dir);
/// 2. whatever was given to [`mount`](Self::mount);
/// 3. the packs of [`pak_file`](Self::pak_file) and [`paks_in`](Self::paks_in);
/// 4. the archives of [`embedded`](Self::embedded).
///
/// A relative path is taken from the working directory at the time of the call.
#[derive(Clone, Debug, Default)]
#[must_use = "there is no resolver until `build` is called"]
pub struct ResolverBuilder {
    /// The lowest first.
    mounts: Vec<(Group, Mount)>,
    options: LoadOptions,
    max_decoded_size: Option<u64>,
}

/// The part of the list that a mount goes in, the lowest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Group {
    Embedded,
    Packs,
    Mounts,
    Folders,
}

impl ResolverBuilder {
    /// Adds a mount above every earlier one.
    pub fn mount(self, mount: Mount) -> Self {
        self.insert(Group::Mounts, mount)
    }

    /// Adds a folder of loose overrides, which need not exist yet.
    ///
    /// Clutter in it, such as `.git` and editors' swap files, is not shown. If the path is a file,
    /// that is among the resolver's [problems](Resolver::problems).
    pub fn dir(self, path: impl AsRef<Path>) -> Self {
        self.insert(Group::Folders, Mount::dir(path.as_ref()))
    }

    /// Adds a pack file, which must exist.
    pub fn pak_file(self, path: impl AsRef<Path>) -> Self {
        self.insert(Group::Packs, Mount::pak_file(path.as_ref()))
    }

    /// Adds every `*.pak` directly inside `folder`, in bytewise order of name, and the last wins.
    /// So `dlc2` beats `dlc10`, but `dlc02` does not.
    ///
    /// The folder need not exist. A `.pak` file that is empty, or is some other program's, is left
    /// out and is among the [problems](Resolver::problems). A damaged BSTPAK archive is an error.
    pub fn paks_in(self, folder: impl AsRef<Path>) -> Self {
        self.insert(Group::Packs, Mount::paks_in(folder.as_ref()))
    }

    /// Whether names match in any case. Off by default.
    ///
    /// Within one layer an exact match still wins, and two inexact matches are an error. Where two
    /// layers spell a name differently, listings use the spelling of the lower one.
    pub fn ignore_case(mut self, ignore: bool) -> Self {
        self.options.ignore_case = ignore;
        self
    }

    /// Whether a symbolic link in an override folder may lead out of it. Off by default, so that
    /// a mod cannot pass off the player's other files as assets. That guards against a mod's files,
    /// not against another program changing the folder during a lookup.
    pub fn allow_outside_links(mut self, allow: bool) -> Self {
        self.options.allow_outside_links = allow;
        self
    }

    /// Whether to list each folder on disk once, and again only on [`Resolver::refresh`]. A name
    /// that is not overridden then costs no system call. Files that were listed are still read from
    /// disk each time.
    ///
    /// Off by default, which makes folders *live*: every call sees the disk as it is then.
    pub fn snapshot(mut self, snapshot: bool) -> Self {
        self.options.snapshot = snapshot.then_some(FolderLayer::snapshot);
        self
    }

    /// Whether to leave out a layer that cannot be opened, such as a damaged mod, when building and
    /// refreshing. [`Resolver::problems`] then says why. Off by default, which makes it an error.
    ///
    /// Running out of memory or of open files is always an error, as it is no fault of the mod.
    pub fn skip_broken(mut self, skip: bool) -> Self {
        self.options.skip_broken = skip;
        self
    }

    /// Sets the size of the largest compressed file in a pack or zip file that is read whole. The
    /// default is 1 GiB. The limit does not apply to streaming, or to embedded archives.
    pub fn max_decoded_size(mut self, bytes: u64) -> Self {
        self.max_decoded_size = Some(bytes);
        self
    }

    /// Opens the archives and takes any snapshots.
    pub fn build(self) -> Result<Resolver> {
        Resolver::new(self)
    }

    /// Adds `mount` at the top of its group.
    pub(crate) fn insert(mut self, group: Group, mount: Mount) -> Self {
        let place = self.mounts.partition_point(|(other, _)| *other <= group);
        self.mounts.insert(place, (group, mount));
        self
    }

    /// Every mount, the lowest first.
    pub(super) fn mounts(&self) -> impl Iterator<Item = &Mount> {
        self.mounts.iter().map(|(_, mount)| mount)
    }

    /// Loads every mount, reusing those of the `earlier` archives that have not changed.
    pub(super) fn load(&self, earlier: &OpenArchives) -> Result<(Stack, OpenArchives)> {
        let mut loader = Loader::new(self.options, earlier);
        for mount in self.mounts() {
            mount.load(&mut loader)?;
        }
        let Loader { mut layers, align, problems, archives, .. } = loader;
        layers.reverse();
        let limit = self.max_decoded_size.unwrap_or(MAX_DECODED_SIZE);
        Ok((Stack::new(layers, self.options.ignore_case, align, limit, problems), archives))
    }
}
