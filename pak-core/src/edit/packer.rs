//! Packing a folder into a pack file, or into memory.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::durable;
use super::replace::replace;
use pak_base::codec::Codec;
use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::progress::{Meter, Progress};
use pak_base::write::{Plan, Settings, Store};
use pak_base::{name, sys};

/// Packs a folder into an archive. The bytes are those that `include_pak!` would embed, given the
/// same options.
///
/// ```no_run
/// # use pak_core as bstpak;
/// bstpak::Packer::new("dlc").exclude(["*.psd"]).write_to("dlc.pak")?;
/// # Ok::<(), bstpak::Error>(())
/// ```
///
/// Clutter, such as `.git` and `.DS_Store`, is left out. Files with the same contents are stored
/// once. Memory use grows with the number of files, and not with their sizes.
#[derive(Debug)]
#[must_use = "nothing is packed until `write_to` or `into_vec` is called"]
pub struct Packer<'a> {
    pub(crate) folder: PathBuf,
    settings: Settings,
    /// Whether `include` has been called, if only with an empty list.
    has_include: bool,
    meter: Meter<'a>,
}

impl<'a> Packer<'a> {
    /// Starts packing `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        Self { folder, settings: Settings::default(), has_include: false, meter: Meter::default() }
    }

    /// Packs only what these gitignore-style patterns cover. A pattern that covers no file is an
    /// error, and so is an empty list.
    pub fn include(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.has_include = true;
        self.settings.include.extend(owned(patterns));
        self
    }

    /// Leaves out what these patterns cover, whatever `include` and `keep` say.
    pub fn exclude(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.exclude.extend(owned(patterns));
        self
    }

    /// Packs what these patterns cover even if it looks like clutter, as `.git` and `.env` do.
    pub fn keep(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.keep.extend(owned(patterns));
        self
    }

    /// Stores every name inside `folder`, so that `a.ttf` becomes `fonts/a.ttf`. Patterns apply to
    /// the names without it.
    pub fn prefix(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.settings.prefix);
        self
    }

    /// Starts every file at a multiple of `bytes`, a power of two up to 4096. The default is 16.
    pub fn align(mut self, bytes: usize) -> Self {
        self.settings.align = Some(bytes);
        self
    }

    /// Whether to record modification times, clamped to `SOURCE_DATE_EPOCH` if it is set.
    /// Off by default, so that the same tree always gives the same bytes.
    ///
    /// A pack file cannot tell a time of exactly 0 from none.
    pub fn mtime(mut self, record: bool) -> Self {
        self.settings.mtime = record;
        self
    }

    /// Compresses each file separately, using every core. It needs the codec's Cargo feature.
    ///
    /// A file is stored uncompressed if it would shrink by less than 5%, or if its extension is that
    /// of a format that is compressed already. With compression, the progress callback may be called
    /// from other threads.
    pub fn compress(mut self, codec: Codec) -> Self {
        self.settings.compress = Some(codec);
        self
    }

    /// Compresses at one of the codec's [`levels`](Codec::levels), and not at its default.
    pub fn level(mut self, level: u32) -> Self {
        self.settings.level = Some(level);
        self
    }

    /// Leaves what these patterns cover uncompressed, so that it can be read without decoding.
    pub fn store(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.store.extend(owned(patterns));
        self
    }

    /// Whether a missing folder gives an empty archive instead of an error. It also lets `include`
    /// cover nothing while the folder is empty. Off by default.
    pub fn optional(mut self, optional: bool) -> Self {
        self.settings.optional = optional;
        self
    }

    /// Reports progress to `callback`, which may cancel.
    pub fn on_progress(
        mut self,
        callback: impl FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.meter = Meter::new(callback);
        self
    }

    /// Packs into memory.
    pub fn into_vec(mut self) -> Result<Vec<u8>> {
        let plan = self.plan()?;
        plan.refuse_suspects(&plan.stat()?, &self.settings)?;
        plan.write_vec(&mut self.meter)
    }

    /// Packs into the file `path`. The pack is written under another name, synced, and renamed into
    /// place, so after a failure `path` is as it was.
    ///
    /// `path` may lie inside the folder. It is then left out, as is a symbolic link to it. A hard
    /// link to it is packed like any other file.
    ///
    /// With the `edit` feature it waits for other writers of that file.
    pub fn write_to(self, path: impl AsRef<Path>) -> Result<()> {
        self.run(path.as_ref())
    }

    /// What [`write_to`](Self::write_to) would pack into `path`: the name and the place on disk of
    /// each file and empty folder, in bytewise order of name.
    pub fn list(mut self, path: impl AsRef<Path>) -> Result<Vec<(String, PathBuf)>> {
        let mut plan = self.plan()?;
        let stats = plan.stat_without(path.as_ref())?;
        plan.refuse_suspects(&stats, &self.settings)?;
        let listed = plan.sources.iter();
        Ok(listed.map(|source| (plan.stored_name(source).into(), source.path.clone())).collect())
    }

    fn run(mut self, path: &Path) -> Result<()> {
        let mut write = self.prepare(path)?;
        replace(path, &mut |mut file| {
            write(&mut file)?;
            durable::sync(&mut { file }, file).context("write", path)
        })
    }

    /// Lists the folder, and returns a function that writes its archive for the file `path`.
    pub(crate) fn prepare(
        &mut self,
        path: &Path,
    ) -> Result<impl FnMut(&mut dyn Store) -> Result<()>> {
        let mut plan = self.plan()?;
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return Err(Error::about(ErrorKind::AlreadyExists, path, "is not a regular file"));
        }
        let stats = plan.stat_without(path)?;
        plan.refuse_suspects(&stats, &self.settings)?;
        Ok(move |store: &mut dyn Store| plan.write(&stats, store, path, &mut self.meter))
    }

    fn plan(&mut self) -> Result<Plan> {
        self.settings.prefix = name::normalize(&self.settings.prefix)?.into_owned();
        // A computed list that came out empty must not ship the whole folder.
        if self.has_include && self.settings.include.is_empty() {
            let why = "was given an empty `include` list; leave it out to pack everything";
            return Err(Error::about(ErrorKind::InvalidInput, &self.folder, why));
        }
        if self.settings.optional
            && fs::metadata(&self.folder).is_err_and(|cause| sys::is_absent(&cause))
        {
            return Plan::empty(&self.settings);
        }
        Plan::new(self.folder.clone(), &self.settings).map_err(|failure| failure.error)
    }
}

fn owned(patterns: impl IntoIterator<Item: AsRef<str>>) -> impl Iterator<Item = String> {
    patterns.into_iter().map(|pattern| pattern.as_ref().to_owned())
}
