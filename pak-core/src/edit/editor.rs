//! Collecting changes to a pack file. `commit.rs` writes them.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::SystemTime;

use super::entries::{EntryData, PendingEntries, PendingEntry};
use super::pack_lock::PackLock;
use super::packer::owned;
use super::replace;
use crate::packs::{self, PakFile, Storage};
use pak_base::codec::Codec;
use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::format::DEFAULT_ALIGN;
use pak_base::name;
use pak_base::progress::{Meter, Progress};
use pak_base::sys::{self, Stat};
use pak_base::walk::{Listed, SuspectFiles};
use pak_base::write::{OpenStream, Plan, Settings};

/// Changes to a pack file, which take effect together at [`commit`](Self::commit).
///
/// ```no_run
/// # use pak_core as bstpak;
/// let mut editor = bstpak::Editor::open("dlc.pak")?;
/// editor.add_bytes("motd.txt", "Welcome")?;
/// editor.add_path("textures", "art/export")?;
/// editor.remove("music/old.ogg")?;
/// editor.commit()?;
/// # Ok::<(), bstpak::Error>(())
/// ```
///
/// Nothing is written before the commit, so dropping an editor changes nothing, and neither does a
/// method that fails. Names are tidied as in a lookup, so `./a\b` means `a/b`.
///
/// Added files get the pack's alignment. Their modification times are recorded if the pack records
/// any. A file never replaces a folder, nor a folder a file. A folder disappears with its last file.
///
/// # Other writers and readers
///
/// An editor holds the pack's lock until it is committed or dropped. Other writers wait for it, and
/// readers never wait. On the thread that opened the editor, a second writer of that pack is an
/// error, since it would wait for ever. If two editors create the same pack at once, it gets the
/// files of both.
///
/// The lock is on the pack itself: `flock` on Unix, and on Windows a share mode that admits no second
/// writer. If a program on Windows has the pack open and allows no writing, opening an editor fails
/// after two seconds.
#[derive(Debug)]
#[must_use = "nothing is changed until `commit` is called"]
pub struct Editor<'a> {
    pub(super) lock: PackLock,
    /// The archive as it was opened, unless it is yet to be created.
    pub(super) pack: Option<PakFile>,
    /// Whether the commit discards a pack that another writer has created in the meantime.
    pub(super) is_replacing: bool,
    /// See [`in_place`](Self::in_place).
    pub(super) is_in_place: bool,
    /// See [`recompress`](Self::recompress).
    pub(crate) recompresses: bool,
    pub(super) entries: PendingEntries,
    pub(super) settings: Settings,
    pub(super) meter: Meter<'a>,
}

impl<'a> Editor<'a> {
    /// Opens a pack file, after waiting for any other writer.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::start(path.as_ref(), false)
    }

    /// Like [`open`](Self::open), but a missing or empty file counts as a pack with nothing in it,
    /// which the commit creates.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self> {
        Self::start(path.as_ref(), true)
    }

    /// Starts a pack with nothing in it, after waiting for any other writer. The commit puts it in
    /// the place of the pack at `path`, if there is one, in one step.
    ///
    /// # Errors
    ///
    /// It fails if `path` is a file that is neither a pack nor empty.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        replace::require_pack_or_nothing(path)?;
        Ok(Self { is_replacing: true, ..Self::new(PackLock::acquire(path)?, None) })
    }

    /// Rewrites a pack without its dead space, as [`commit_compacted`](Self::commit_compacted) does.
    pub fn compact(path: impl AsRef<Path>) -> Result<()> {
        Self::open(path)?.commit_compacted()
    }

    fn start(path: &Path, may_create: bool) -> Result<Self> {
        let is_new = |found: std::io::Result<fs::Metadata>| match found {
            Ok(metadata) => may_create && metadata.is_file() && metadata.len() == 0,
            Err(cause) => may_create && sys::is_absent(&cause),
        };
        // Refuse a file that is not a pack before waiting for its lock or opening it for writing.
        if !is_new(fs::metadata(path)) {
            require_plain_pack(path)?;
        }
        let lock = PackLock::acquire(path)?;
        let pack = if is_new(lock.file().and_then(fs::File::metadata)) {
            None
        } else {
            let file = lock.file().and_then(fs::File::try_clone).context("open", path)?;
            Some(PakFile::from_storage(Storage::file(file.into(), path)?)?)
        };
        Ok(Self::new(lock, pack))
    }

    fn new(lock: PackLock, pack: Option<PakFile>) -> Self {
        let rows = || pack.iter().flat_map(PakFile::descriptors);
        let settings = Settings {
            align: pack.as_ref().map(PakFile::align),
            mtime: rows().any(|row| row.mtime().is_some()),
            ..Settings::default()
        };
        Self {
            entries: PendingEntries::new(&lock.path, rows()),
            lock,
            pack,
            is_replacing: false,
            is_in_place: false,
            recompresses: false,
            settings,
            meter: Meter::default(),
        }
    }

    /// Whether [`commit`](Self::commit) appends even if it removes, replaces or renames. That is
    /// quick for a large pack, but the old bytes and names stay in the file until it is rewritten.
    /// Off by default.
    pub fn in_place(mut self, in_place: bool) -> Self {
        self.is_in_place = in_place;
        self
    }

    /// Makes every [`add_path`](Self::add_path) from now on leave out what these gitignore-style
    /// patterns match. They apply to names relative to the folder being added.
    pub fn exclude(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.exclude.extend(owned(patterns));
        self
    }

    /// Makes [`add_path`](Self::add_path) take what these patterns match even if it is clutter
    /// or would be refused, as [`Packer::keep`](crate::Packer::keep) does.
    pub fn keep(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.keep.extend(owned(patterns));
        self
    }

    /// Compresses the files that are added, as [`Packer::compress`](crate::Packer::compress) does.
    /// Those that are in this pack already, or come from another, keep their stored bytes.
    pub fn compress(mut self, codec: Codec) -> Self {
        self.settings.compress = Some(codec);
        self
    }

    /// Compresses at one of the codec's [`levels`](Codec::levels), and not at its default.
    pub fn level(mut self, level: u32) -> Self {
        self.settings.level = Some(level);
        self
    }

    /// Leaves what these patterns match uncompressed. They apply to names in the pack.
    pub fn store(mut self, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.settings.store.extend(owned(patterns));
        self
    }

    /// Reports the progress of the commit to `callback`. Cancelling leaves the old pack.
    pub fn on_progress(
        mut self,
        callback: impl FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.meter = Meter::new(callback);
        self
    }

    /// Adds a file that holds `bytes`, replacing any file of that name. It is not executable.
    pub fn add_bytes(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<()> {
        let modified = self.settings.mtime.then(SystemTime::now);
        let mtime =
            Plan::empty(&self.settings)?.recorded_mtime(&Stat { modified, ..Stat::default() });
        let entry =
            PendingEntry { data: EntryData::Bytes(bytes.into()), mtime, is_executable: false };
        self.entries.add(vec![(name::normalize(name)?.into_owned(), entry)])
    }

    /// Adds the file or folder at `path` as `name`, replacing files of the same names.
    ///
    /// A folder is walked as [`Packer`](crate::Packer) walks it, and merged with what the pack has
    /// under `name`, which may be `""` for the top. Files are listed now and read at the commit.
    /// The pack itself is left out of a folder.
    ///
    /// # Errors
    ///
    /// It fails if a folder holds a file that `Packer` refuses, or a hard link to the pack. A key or
    /// an `.env` file that is itself `path` is added. A Git LFS pointer, or a link that git wrote as
    /// text, is refused even then, unless [`keep`](Self::keep) matches `name`.
    pub fn add_path(&mut self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        let (name, path) = (name::normalize(name)?, path.as_ref());
        let entries = if path.is_dir() {
            self.list_folder(&name, path)?
        } else {
            self.list_file(&name, path)?
        };
        self.entries.add(entries)
    }

    /// Adds the file `name` of another pack as it is, with its executable bit and time, replacing
    /// any file of that name. It is copied, and its CRC checked, at the commit.
    ///
    /// A pack that is being created becomes at least as strictly aligned as `from`.
    pub fn add_packed(&mut self, name: &str, from: &PakFile) -> Result<()> {
        self.add_packed_as(name, from, name, None)
    }

    /// Adds the file `name_in_pack` of `from` as `name`. If `unpacked` is given, the bytes are read
    /// through it and stored afresh.
    pub(crate) fn add_packed_as(
        &mut self,
        name: &str,
        from: &PakFile,
        name_in_pack: &str,
        unpacked: Option<Box<OpenStream>>,
    ) -> Result<()> {
        let file = from.archive().require_file(name_in_pack)?;
        let mut entry = PendingEntry::copied(from, file);
        if let Some(open) = unpacked {
            entry.data = EntryData::Stream { open, size: file.size() };
        }
        self.entries.add(vec![(name::normalize(name)?.into_owned(), entry)])?;
        if self.pack.is_none() {
            self.settings.align = self.settings.align.max(Some(from.align().max(DEFAULT_ALIGN)));
        }
        Ok(())
    }

    /// Adds the file that `open` reads, as a loose file with this `stat` would be added.
    pub(crate) fn add_stream(
        &mut self,
        name: &str,
        stat: &Stat,
        open: Box<OpenStream>,
    ) -> Result<()> {
        let data = EntryData::Stream { open, size: stat.size };
        let mtime = Plan::empty(&self.settings)?.recorded_mtime(stat);
        let entry = PendingEntry { data, mtime, is_executable: stat.is_executable };
        self.entries.add(vec![(name.to_owned(), entry)])
    }

    /// Adds a folder with nothing in it, unless the pack has that folder already.
    pub fn add_empty_dir(&mut self, name: &str) -> Result<()> {
        self.entries.add(vec![(name::normalize(name)?.into_owned(), PendingEntry::EMPTY_FOLDER)])
    }

    /// Gives a file or folder a name that is not in use.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.entries.rename(&name::normalize(from)?, &name::normalize(to)?)
    }

    /// Removes a file, or a folder and all that is in it.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.remove_all([name])
    }

    /// Removes several files and folders, or none if one is missing. They may lie in one another.
    pub fn remove_all(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let stored = names.into_iter().map(|name| Ok(name::normalize(name.as_ref())?.into_owned()));
        self.entries.remove(&stored.collect::<Result<Vec<_>>>()?)
    }

    fn list_file(&self, name: &str, path: &Path) -> Result<Vec<(String, PendingEntry)>> {
        let stat = Stat::new(&sys::open_regular(path)?.metadata().context("read", path)?);
        if self.lock.is_on(path) {
            let why = "is the pack itself, and cannot be added to it";
            return Err(Error::about(ErrorKind::InvalidInput, path, why));
        }
        // Whoever names a secret means it, but nobody means a pointer in place of its file.
        let mut suspects = SuspectFiles::new(&self.settings.keep, true);
        suspects.examine(&Listed::file(name.to_owned(), path.to_owned()), Some(stat.size));
        suspects.check_with("name it under `keep` to pack it as it is")?;
        Ok(vec![(
            name.to_owned(),
            PendingEntry::on_disk(path, &stat, &Plan::empty(&self.settings)?),
        )])
    }

    fn list_folder(&self, name: &str, path: &Path) -> Result<Vec<(String, PendingEntry)>> {
        let mut plan =
            Plan::new(path.to_owned(), &self.settings).map_err(|failure| failure.error)?;
        if fs::read_dir(path).context("read", path)?.next().is_none() {
            return Ok(vec![(name.to_owned(), PendingEntry::EMPTY_FOLDER)]);
        }
        let pack_size = self.lock.file().and_then(fs::File::metadata).ok().map(|it| it.len());
        let stats = plan.stat_without(&self.lock.path)?;
        plan.refuse_suspects(&stats, &self.settings)?;
        let mut entries = Vec::with_capacity(stats.len());
        for (source, stat) in plan.sources.iter().zip(stats) {
            let name = name::join(name, &source.name);
            if source.is_dir {
                entries.push((name, PendingEntry::EMPTY_FOLDER));
            } else if pack_size == Some(stat.size) && self.lock.is_on(&source.path) {
                let why =
                    "is a hard link to the pack, and would grow with it; remove or exclude it";
                return Err(Error::about(ErrorKind::InvalidInput, &source.path, why));
            } else {
                entries.push((name, PendingEntry::on_disk(&source.path, &stat, &plan)));
            }
        }
        Ok(entries)
    }
}

/// Fails unless the file starts with a pack's header.
fn require_plain_pack(path: &Path) -> Result<()> {
    let storage = Storage::open(path)?;
    // A fused program can be read as a pack, so "not an archive" would only puzzle its owner.
    if matches!(PakFile::attached_to(&storage), Ok(Some(_))) {
        let why = "is an executable with a pack attached, which cannot be edited in place; change \
                   the assets, and run `pak fuse` again";
        return Err(Error::about(ErrorKind::Foreign, path, why));
    }
    packs::read_header(&storage).map(drop)
}
