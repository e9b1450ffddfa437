//! Collecting a resolver's mounts and settings.

use std::path::Path;

use pak_base::error::Result;

use super::{Resolver, Stack};
use crate::layer::Layer;
use crate::mount::{LoadOptions, Loader, Mount, Reusable};
use crate::read::MAX_DECODED_SIZE;

/// Collects the [mounts](Mount) of a [`Resolver`], in a list in which the later wins.
#[derive(Clone, Debug, Default)]
#[must_use = "there is no resolver until `build` is called"]
pub struct ResolverBuilder {
    /// The lowest first. The last `override_count` are those of [`dir`](Self::dir).
    pub(super) mounts: Vec<Mount>,
    override_count: usize,
    options: LoadOptions,
    max_decoded_size: Option<u64>,
}

impl ResolverBuilder {
    /// Adds a mount above every earlier one, and beneath the folders of [`dir`](Self::dir).
    pub fn mount(mut self, mount: Mount) -> Self {
        self.mounts.insert(self.mounts.len() - self.override_count, mount);
        self
    }

    /// Adds a folder of overrides above every mount, whatever the order of the calls. It is
    /// otherwise the same as [`Mount::dir`].
    pub fn dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.mounts.push(Mount::dir(folder));
        self.override_count += 1;
        self
    }

    /// Whether names match in any case. Off by default.
    ///
    /// Within one layer an exact match still wins, and two inexact matches are an error. Where two
    /// layers spell a name differently, listings and hot reload use the spelling of the lower one.
    /// Only the [`Asset`](crate::Asset) that `read` or `get` gives is named as its own layer spells it.
    pub fn ignore_case(mut self, ignore: bool) -> Self {
        self.options.ignore_case = ignore;
        self
    }

    /// Whether a symbolic link in an override folder may lead out of it. Off by default, so that
    /// a download cannot pass off the user's other files as assets. That guards against such files,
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
        self.options.snapshot = snapshot.then_some(Layer::snapshot);
        self
    }

    /// Whether to skip a mod, a patch or an [optional](Mount::optional) mount that cannot be opened.
    /// [`Resolver::problems`] then says why. Off by default, which makes it an error.
    ///
    /// Any other mount that fails is always an error, and so is running out of memory or of open files.
    pub fn skip_broken(mut self, skip: bool) -> Self {
        self.options.skip_broken = skip;
        self
    }

    /// Sets the size of the largest compressed file in a mounted archive that is read whole. The
    /// default is 1 GiB. The limit does not apply to streaming, or to embedded archives.
    pub fn max_decoded_size(mut self, bytes: u64) -> Self {
        self.max_decoded_size = Some(bytes);
        self
    }

    /// Opens the archives and takes any snapshots.
    pub fn build(self) -> Result<Resolver> {
        Resolver::new(self)
    }

    /// Loads every mount. `earlier` is what the last load left for reuse, and this returns the same.
    pub(super) fn load(&self, earlier: &Reusable) -> Result<(Stack, Reusable)> {
        let mut loader = Loader::new(self.options, earlier);
        let mounts = |first| self.mounts.iter().filter(move |mount| mount.loads_first() == first);
        for mount in mounts(true).chain(mounts(false)) {
            mount.load(&mut loader)?;
        }
        if let Some(rewriter) = &loader.rewriter {
            loader.problems.append(&mut rewriter.problems());
        }
        let Loader { mut layers, align, problems, checks, reusable, .. } = loader;
        layers.reverse();
        let limit = self.max_decoded_size.unwrap_or(MAX_DECODED_SIZE);
        let stack = Stack::new(layers, self.options.ignore_case, align, limit, problems);
        Ok((Stack { checks, ..stack }, reusable))
    }
}
