//! Packing a folder into a pack file, or into memory.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::durable;
use super::replace::{replace, require_pack_or_nothing};
use pak_base::codec::Codec;
use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::progress::{Meter, Progress};
use pak_base::sys::Stat;
use pak_base::write::{Plan, Settings, Store};
use pak_base::{name, sys, walk};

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
///
/// # Errors
///
/// Packing fails if the folder holds a secret (an `.env` file or a private key), a Git LFS pointer,
/// or a symbolic link that git wrote as text. One error names every such file.
/// [`exclude`](Self::exclude) leaves them out, and [`keep`](Self::keep) packs them.
///
/// It also fails if there is no file to pack but placeholders such as `.gitkeep`, unless the folder
/// is [`optional`](Self::optional).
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

    /// Packs only what these gitignore-style patterns match. A pattern that matches no file is an
    /// error, and so is an empty list.
    pub fn include(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.has_include = true;
        self.settings.include.extend(owned(patterns));
        self
    }

    /// Leaves out what these patterns match, whatever `include` and `keep` say.
    pub fn exclude(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.exclude.extend(owned(patterns));
        self
    }

    /// Packs what these patterns match even if it is clutter, such as `.git`, or would be refused,
    /// such as `.env`.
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

    /// Leaves what these patterns match uncompressed, so that it can be read without decoding.
    pub fn store(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.store.extend(owned(patterns));
        self
    }

    /// Whether the folder may be missing, or have no file but placeholders. `include` may then
    /// match nothing. Off by default.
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
        let (plan, stats) = self.plan(None)?;
        let mut bytes = Vec::new();
        plan.write(&stats, &mut bytes, Path::new("the archive"), &mut self.meter)?;
        Ok(bytes)
    }

    /// Packs into the file `path`. The pack is written under another name, synced, and renamed into
    /// place, so after a failure `path` is as it was.
    ///
    /// `path` may lie inside the folder. It is then left out, as is a symbolic link to it. A hard
    /// link to it is packed like any other file.
    ///
    /// It waits for other writers of that file, as an [`Editor`](crate::Editor) does.
    ///
    /// # Errors
    ///
    /// It fails if `path` is a file that is neither a pack nor empty.
    pub fn write_to(self, path: impl AsRef<Path>) -> Result<()> {
        self.run(path.as_ref())
    }

    /// What [`write_to`](Self::write_to) would pack into `path`: the name and the place on disk of
    /// each file and empty folder, in bytewise order of name. It refuses the same folders.
    pub fn list(mut self, path: impl AsRef<Path>) -> Result<Vec<(String, PathBuf)>> {
        let (plan, _) = self.plan(Some(path.as_ref()))?;
        let listed = plan.sources.iter();
        Ok(listed.map(|source| (plan.stored_name(source).into(), source.path.clone())).collect())
    }

    fn run(mut self, path: &Path) -> Result<()> {
        require_pack_or_nothing(path)?;
        let mut write = self.prepare(path)?;
        replace(path, &mut |mut file| {
            write(&mut file)?;
            durable::sync(&mut { file }, file).context("write", path)
        })
    }

    /// Lists the folder, and returns a function that writes its archive for the file `path`.
    pub(super) fn prepare(
        &mut self,
        path: &Path,
    ) -> Result<impl FnMut(&mut dyn Store) -> Result<()>> {
        let (plan, stats) = self.plan(Some(path))?;
        Ok(move |store: &mut dyn Store| plan.write(&stats, store, path, &mut self.meter))
    }

    /// Lists and checks what is to be packed, which leaves out the file `pack`.
    fn plan(&mut self, pack: Option<&Path>) -> Result<(Plan, Vec<Stat>)> {
        let mut plan = self.list_folder()?;
        let stats = match pack {
            Some(pack) => plan.stat_without(pack)?,
            None => plan.stat()?,
        };
        plan.refuse_suspects(&stats, &self.settings)?;
        if !self.settings.optional && plan.has_only_placeholders() {
            let why = "has no file to pack; fill it first, or use `optional` if that is meant";
            return Err(Error::about(ErrorKind::InvalidInput, &self.folder, why));
        }
        Ok((plan, stats))
    }

    fn list_folder(&mut self) -> Result<Plan> {
        self.settings.prefix = name::normalize(&self.settings.prefix)?.into_owned();
        // A computed list that came out empty must not ship the whole folder.
        if self.has_include && self.settings.include.is_empty() {
            let why = "was given an empty `include` list; leave it out to pack everything";
            return Err(Error::about(ErrorKind::InvalidInput, &self.folder, why));
        }
        if self.settings.optional
            && fs::metadata(&self.folder).is_err_and(|cause| sys::is_absent(&cause))
        {
            walk::refuse_text_link(&self.folder)?;
            return Plan::empty(&self.settings);
        }
        Plan::new(self.folder.clone(), &self.settings).map_err(|failure| failure.error)
    }
}

pub(super) fn owned(patterns: impl IntoIterator<Item: AsRef<str>>) -> impl Iterator<Item = String> {
    patterns.into_iter().map(|pattern| pattern.as_ref().to_owned())
}
