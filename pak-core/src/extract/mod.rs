//! Writing an archive's files to disk.

mod drafts;
mod portable;
mod schedule;
mod workers;

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use self::drafts::DraftFolder;
pub use self::portable::UnportableName;
use self::schedule::{IfExists, Schedule};
use crate::packs::{Archive, PakFile};
use crate::read::Pak;
use pak_base::error::{Context, Error, ErrorKind, Result, quoted_path};
use pak_base::format::Descriptor;
use pak_base::name;
use pak_base::progress::{Meter, Progress};

#[cfg(feature = "extract")]
impl<'a> Pak<'a> {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options.
    pub fn extractor(&self) -> Extractor<'a> {
        Extractor::new(Archive::Memory(*self))
    }
}

#[cfg(feature = "extract")]
impl PakFile {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options.
    pub fn extractor(&self) -> Extractor<'_> {
        Extractor::new(self.archive())
    }
}

/// Writes an archive's files to disk, with executable bits, empty folders and recorded times.
///
/// ```no_run
/// # use pak_core as bstpak;
/// let pack = bstpak::PakFile::open("dlc.pak")?;
/// pack.extractor().subtree("textures").overwrite(true).write_to("mods/textures")?;
/// # Ok::<(), bstpak::Error>(())
/// ```
///
/// Every conflict is found before anything is written. Nothing is written outside the destination
/// or through a symbolic link inside it, provided that no other program changes it meanwhile.
///
/// A file gets its name only once it is whole and matches its CRC, so neither a failure nor a kill
/// leaves a short one. The files that were finished stay. On Unix a new folder appears only when the
/// work ends. Nothing is synced, so a power cut can still lose bytes.
///
/// A killed extraction can leave files and folders called `.bstpak-…~`, which walks and resolvers
/// pass over. Running the extraction again removes them.
///
/// Hundreds of files are shared among up to four threads, and so are written in no fixed order.
/// The progress callback is always called on the caller's thread.
#[derive(Debug)]
#[must_use = "nothing is extracted until `write_to` is called"]
pub struct Extractor<'a> {
    archive: Archive<'a>,
    subtree: String,
    only: Option<Vec<String>>,
    overwrite: bool,
    skip_existing: bool,
    max_size: u64,
    meter: Meter<'a>,
}

impl<'a> Extractor<'a> {
    pub(crate) fn new(archive: Archive<'a>) -> Self {
        Self {
            archive,
            subtree: String::new(),
            only: None,
            overwrite: false,
            skip_existing: false,
            max_size: archive.extraction_limit(),
            meter: Meter::default(),
        }
    }

    /// Extracts the contents of this folder of the archive, under names relative to it.
    pub fn subtree(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.subtree);
        self
    }

    /// Extracts only these files and folders, named relative to the [`subtree`](Self::subtree).
    /// One that is not there is an error.
    pub fn only(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.only.get_or_insert_default().extend(names);
        self
    }

    /// Whether to replace files that exist. Off by default. Each is replaced in one step, a
    /// symbolic link is replaced itself, and a folder never is.
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }

    /// Whether to leave files that exist as they are, whatever they hold, and extract the rest.
    /// Off by default. It wins over [`overwrite`](Self::overwrite).
    pub fn skip_existing(mut self, skip: bool) -> Self {
        self.skip_existing = skip;
        self
    }

    /// The most bytes to write; a larger extraction is refused before it starts. The default is 32
    /// times the archive's size, and at least 64 MiB. There is a limit because many names can share
    /// the same bytes, so a small archive could otherwise fill a disk.
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.max_size = bytes;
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

    /// Extracts into `folder`, creating it if need be.
    pub fn write_to(self, folder: impl AsRef<Path>) -> Result<()> {
        self.run(folder.as_ref())
    }

    fn run(mut self, folder: &Path) -> Result<()> {
        let selected = self.select()?;
        let total = selected.iter().fold(0, |sum: u64, file| sum.saturating_add(file.size()));
        if total > self.max_size {
            let message = format!(
                "extracting to {} would write {total} bytes from an archive of {}, which is over \
                 the size limit of {}; raise it with `max_size` if you trust the archive",
                quoted_path(folder),
                self.archive.size(),
                self.max_size,
            );
            return Err(Error::new(ErrorKind::TooLarge, message).at(folder));
        }
        let if_exists = match (self.skip_existing, self.overwrite) {
            (true, _) => IfExists::Skip,
            (false, true) => IfExists::Replace,
            (false, false) => IfExists::Refuse,
        };
        let schedule = Schedule::new(folder, &selected, if_exists)?;

        self.meter.start(total - schedule.skipped_bytes);
        fs::create_dir_all(folder).context("create", folder)?;
        drafts::remove_abandoned(folder, &schedule.existing_folders);
        let _running = schedule.draft_names.lock(folder);
        let outcome = workers::run(self.archive, &schedule, &mut self.meter);
        // New folders are published even after a failure, since the files that were finished stay.
        schedule.draft_folders.iter().map(DraftFolder::publish).fold(outcome, Result::and)
    }

    fn select(&self) -> Result<Vec<Descriptor<'a>>> {
        let subtree = name::normalize(&self.subtree)?;
        self.archive.require(&subtree)?;
        let table = self.archive.table().folder(&subtree).ok_or_else(|| {
            self.archive.error(ErrorKind::NotADirectory, &subtree, "is a file, not a folder")
        })?;
        let Some(only) = &self.only else { return Ok(table.iter().collect()) };

        let mut wanted = vec![false; table.len()];
        for typed in only {
            let name = name::normalize(typed)?;
            if !name.is_empty() {
                self.archive.require(&name::join(&subtree, &name))?;
            }
            wanted[table.rows_at(&name)].fill(true);
        }
        Ok(table.iter().zip(wanted).filter_map(|(row, wanted)| wanted.then_some(row)).collect())
    }
}
