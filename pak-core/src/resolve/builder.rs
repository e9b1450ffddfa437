use std::path::Path;

use pak_base::error::Result;

use super::{Resolver, Stack};
use crate::layer::FolderLayer;
use crate::mount::{Assembly, Mount, MountRules, OpenArchive};

/// Collects the layers of a [`Resolver`].
///
/// A [`dir`](Self::dir) is asked first, then [mounts](Self::mount), then pack files, then
/// [`embedded`](Self::embedded) archives, whatever the order of the calls. Within each of those
/// groups the one added later wins. A relative path is taken from the working directory at the
/// moment of the call.
#[derive(Clone, Debug, Default)]
#[must_use = "there is no resolver until `build` is called"]
pub struct ResolverBuilder {
    folders: Vec<Mount>,
    mounts: Vec<Mount>,
    packs: Vec<Mount>,
    embedded: Vec<Mount>,
    options: MountRules,
    max_decoded_size: Option<u64>,
}

impl ResolverBuilder {
    /// Adds a layer above every earlier mount.
    pub fn mount(mut self, mount: Mount) -> Self {
        self.mounts.push(mount);
        self
    }

    /// Adds a folder of loose overrides, which need not exist yet. Clutter in it, such as `.git`
    /// and editors' swap files, is not seen. A file in its place is one of the resolver's
    /// [problems](Resolver::problems).
    pub fn dir(mut self, path: impl AsRef<Path>) -> Self {
        self.folders.push(Mount::dir(path.as_ref()));
        self
    }

    /// Adds a pack file, which must exist.
    pub fn pak_file(mut self, path: impl AsRef<Path>) -> Self {
        self.packs.push(Mount::pak_file(path.as_ref()));
        self
    }

    /// Adds every `*.pak` directly inside `folder`, in bytewise order of name, and the last wins.
    /// So `patch2` beats `patch10`, but `patch02` does not.
    ///
    /// The folder need not exist. Empty files, editors' clutter and other programs' `.pak` files
    /// are passed over, but a damaged BSTPAK archive is an error.
    pub fn paks_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.packs.push(Mount::paks_in(folder.as_ref()));
        self
    }

    /// Whether names match in any case. Off by default.
    ///
    /// Within a layer an exact match still wins, and two inexact ones are an error.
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

    /// Whether to list loose folders once, and again only on [`Resolver::refresh`], so that a
    /// name that is not overridden costs no system call. Off by default: each call sees the disk.
    /// Listed files are still read afresh each time.
    pub fn snapshot(mut self, snapshot: bool) -> Self {
        self.options.snapshot = snapshot.then_some(FolderLayer::snapshot);
        self
    }

    /// Whether to leave out a layer that cannot be opened, such as a damaged mod, when building and
    /// refreshing. [`Resolver::problems`] then says why. Off by default: it is an error.
    pub fn skip_broken(mut self, skip: bool) -> Self {
        self.options.skip_broken = skip;
        self
    }

    /// Sets the size of the largest compressed file in a pack or zip file that is read whole. The
    /// default is 1 GiB. Streaming has no limit, and nor has an embedded archive.
    pub fn max_decoded_size(mut self, bytes: u64) -> Self {
        self.max_decoded_size = Some(bytes);
        self
    }

    /// Opens the archives and takes any snapshots.
    pub fn build(self) -> Result<Resolver> {
        Resolver::new(self)
    }

    /// Adds to the lowest group.
    pub(crate) fn lowest(mut self, mount: Mount) -> Self {
        self.embedded.push(mount);
        self
    }

    /// Every mount, the lowest first.
    pub(super) fn mounts(&self) -> impl Iterator<Item = &Mount> {
        [&self.embedded, &self.packs, &self.mounts, &self.folders].into_iter().flatten()
    }

    pub(super) fn assemble(&self, earlier: &[OpenArchive]) -> Result<(Stack, Vec<OpenArchive>)> {
        let mut assembly = Assembly::new(self.options, earlier);
        for mount in self.mounts() {
            mount.add_to(&mut assembly)?;
        }
        let Assembly { mut layers, align, problems, archives, .. } = assembly;
        layers.reverse();
        let mut stack = Stack::new(layers, self.options.ignore_case, align, problems);
        stack.max_decoded_size = self.max_decoded_size.unwrap_or(stack.max_decoded_size);
        Ok((stack, archives))
    }
}
