//! The `extract` feature: writing files to disk.
//!
//! Every source is a [`Catalog`]. `select` chooses and names the outputs, `schedule` turns them into
//! steps and finds the conflicts, `workers` writes the drafts, and `publish` gives those their
//! names. `install` decides which outputs need that, and then takes the same way.

mod digest;
mod drafts;
mod faults;
mod install;
#[cfg(feature = "packs")]
mod pack;
mod paths;
#[cfg(feature = "packs")]
mod portable;
mod publish;
mod schedule;
mod select;
mod sources;
mod workers;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use pak_base::error::{Context, Error, ErrorKind, Result, quoted_path};
use pak_base::progress::{Meter, Progress};

use self::drafts::DraftNames;
pub use self::install::InstallReport;
#[cfg(feature = "packs")]
pub use self::portable::UnportableName;
use self::publish::IfExists;
use self::schedule::Schedule;
use self::select::{Selection, Selector};
use self::workers::Threads;
use crate::read::{Catalog, extraction_limit};

/// Writes files to disk, with their executable bits, empty folders and recorded times.
///
/// Get one by calling `extractor()` on an [`EmbeddedPak`](crate::EmbeddedPak), a
/// [`Resolver`](crate::Resolver), a [`Pak`](crate::Pak) or a `PakFile`. Finish with
/// [`write_to`](Self::write_to) to write the files once, or with [`install_to`](Self::install_to)
/// to keep a folder up to date.
///
/// ```no_run
/// # use pak_core as bstpak;
/// # fn start(template: bstpak::EmbeddedPak) -> bstpak::Result<()> {
/// template.extractor().rename(|name| name.replace("NAME", "shop")).write_to("shop")
/// # }
/// ```
///
/// Nothing is written outside the destination or through a symbolic link inside it, provided that
/// no other program changes it meanwhile.
///
/// A file gets its name only once it is whole and matches its CRC, so neither a failure nor a kill
/// leaves a short one. The files that were finished stay. On Unix a new folder appears only when the
/// work ends. Nothing is synced, so after a power cut the files that were just written may be short.
///
/// A killed extraction can leave files and folders called `.bstpak-…~`, which walks and resolvers
/// ignore. Running the extraction again removes them.
///
/// Hundreds of files are shared among up to four threads, and so are written in no fixed order.
/// Callbacks are always called on the caller's thread.
#[must_use = "nothing is extracted until `write_to` or `install_to` is called"]
pub struct Extractor<'a> {
    catalog: Arc<dyn Catalog + 'a>,
    selector: Selector<'a>,
    overwrite: bool,
    skip_existing: bool,
    max_size: Option<u64>,
    threads: Threads,
    meter: Meter<'a>,
}

impl<'a> Extractor<'a> {
    fn new(catalog: Arc<dyn Catalog + 'a>, threads: Threads) -> Self {
        Self {
            catalog,
            selector: Selector::default(),
            overwrite: false,
            skip_existing: false,
            max_size: None,
            threads,
            meter: Meter::default(),
        }
    }

    /// Extracts the contents of this folder, under names relative to it.
    pub fn subtree(mut self, folder: &str) -> Self {
        self.selector.set_subtree(folder);
        self
    }

    /// Extracts only these files and folders, named relative to the [`subtree`](Self::subtree).
    /// One that is not there is an error.
    pub fn only(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.selector.add_only(names.collect());
        self
    }

    /// Writes each file and empty folder under the name that `rename` returns for it.
    ///
    /// `rename` gets the whole name, such as `src/NAME.rs`, after [`subtree`](Self::subtree) and
    /// [`only`](Self::only) have applied. If this is called twice, the second function gets the
    /// result of the first.
    ///
    /// Nothing is written if a new name is empty, starts with a separator or has a `..` segment
    /// ([`InvalidName`](ErrorKind::InvalidName)), or if two names collide
    /// ([`AlreadyExists`](ErrorKind::AlreadyExists)).
    pub fn rename(mut self, rename: impl FnMut(&str) -> String + Send + 'a) -> Self {
        self.selector.add_rename(Box::new(rename));
        self
    }

    /// Whether [`write_to`](Self::write_to) replaces files that exist. Off by default. Each is
    /// replaced in one step, a symbolic link is replaced itself, and a folder never is.
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }

    /// Whether [`write_to`](Self::write_to) leaves files that exist as they are, whatever they hold,
    /// and extracts the rest. Off by default. It wins over [`overwrite`](Self::overwrite).
    pub fn skip_existing(mut self, skip: bool) -> Self {
        self.skip_existing = skip;
        self
    }

    /// The most bytes to write; a larger extraction is refused before it starts.
    ///
    /// The default is 32 times the size that the files are stored in, and at least 64 MiB. There is
    /// a limit because many names can share the same bytes, so a small archive could otherwise fill
    /// a disk. An [`EmbeddedPak`](crate::EmbeddedPak) has none, since it is part of the program.
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.max_size = Some(bytes);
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
    ///
    /// With [`overwrite`](Self::overwrite) or [`skip_existing`](Self::skip_existing), several
    /// threads or processes may extract to one folder at once. Each returns only when all of its
    /// files are there.
    ///
    /// # Errors
    ///
    /// Every conflict is found before anything is written:
    ///
    /// - [`AlreadyExists`](ErrorKind::AlreadyExists) if a file exists and neither option is on, if a
    ///   file is in the place of a folder or the reverse, or if two names differ only in case on
    ///   Windows or macOS.
    /// - [`Escape`](ErrorKind::Escape) if a symbolic link is in the place of a folder.
    /// - [`InvalidName`](ErrorKind::InvalidName) if this system cannot give a file its name.
    /// - [`TooLarge`](ErrorKind::TooLarge) if the files are over [`max_size`](Self::max_size).
    pub fn write_to(self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(paths::root(folder.as_ref()))
    }

    fn write(mut self, folder: &Path) -> Result<()> {
        let Selection { outputs, .. } = self.select(folder)?;
        let if_exists = match (self.skip_existing, self.overwrite) {
            (true, _) => IfExists::Skip,
            (false, true) => IfExists::Replace { was_seen: false },
            (false, false) => IfExists::Refuse,
        };
        let draft_names = DraftNames::new();
        let mut outputs = outputs.iter().map(|output| (output, if_exists));
        let schedule = Schedule::new(folder, &draft_names, &mut outputs)?;

        fs::create_dir_all(folder).context("create", folder)?;
        drafts::remove_abandoned(folder, &schedule.existing_folders);
        let _running = draft_names.lock(folder);
        workers::run(&*self.catalog, &schedule, self.threads, &mut self.meter)
    }

    /// The outputs, once they have passed the checks that do not depend on what `folder` holds.
    fn select(&mut self, folder: &Path) -> Result<Selection> {
        let selection = self.selector.select(&*self.catalog)?;
        let sizes = selection.outputs.iter().map(|output| output.info.size);
        let total = sizes.fold(0, u64::saturating_add);
        if let Some(limit) = self.max_size.or(selection.summary.stored_size.map(extraction_limit))
            && total > limit
        {
            let message = format!(
                "extracting to {} would write {total} bytes, which is over the size limit of \
                 {limit}; raise it with `max_size` if you trust the archive",
                quoted_path(folder),
            );
            return Err(Error::new(ErrorKind::TooLarge, message).at(folder));
        }
        paths::check(folder, &selection.outputs)?;
        Ok(selection)
    }
}

impl fmt::Debug for Extractor<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Extractor")
            .field("overwrite", &self.overwrite)
            .field("skip_existing", &self.skip_existing)
            .finish_non_exhaustive()
    }
}
