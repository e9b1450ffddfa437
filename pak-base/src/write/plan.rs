//! Packing a folder in steps, so that the macro can stop at the names or reuse an earlier archive.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Compression, Input, NewFile, Row, Source, Store, Writer};
use crate::codec::Codec;
use crate::error::{Context, Error, ErrorKind, Result, quoted};
use crate::format::{DEFAULT_ALIGN, MAX_ALIGN, index};
use crate::name;
use crate::progress::Meter;
use crate::sys::{self, Stat};
use crate::walk::{self, Filter, Listed, SuspectFiles, Tree};

/// Everything that decides an archive's bytes, besides the files.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// If there are any, only what these patterns cover is packed.
    pub include: Vec<String>,
    /// What these patterns cover is left out.
    pub exclude: Vec<String>,
    /// What these patterns cover is packed even if it is clutter or suspect.
    pub keep: Vec<String>,
    /// Whether the files are only for tests, so that keys and `.env` files are nothing special.
    pub fixtures: bool,
    /// The folder to store everything under, as a stored name. No pattern sees it.
    pub prefix: String,
    /// The alignment of files, if not the default.
    pub align: Option<usize>,
    /// Whether to record modification times.
    pub mtime: bool,
    /// Whether `include` may cover nothing in a folder that is still empty.
    pub optional: bool,
    /// What to compress files with, if anything.
    pub compress: Option<Codec>,
    /// The codec's level, if not its default.
    pub level: Option<u32>,
    /// What these patterns cover is not compressed.
    pub store: Vec<String>,
}

impl Settings {
    /// A collector of the files that these settings do not let in.
    pub fn suspects(&self) -> SuspectFiles {
        SuspectFiles::new(&self.keep, self.fixtures)
    }
}

/// Why a folder could not be listed.
#[derive(Debug)]
pub struct PlanError {
    /// The failure.
    pub error: Error,
    /// The position of the `include` pattern at fault, if one is.
    pub include: Option<usize>,
}

impl From<Error> for PlanError {
    fn from(error: Error) -> Self {
        Self { error, include: None }
    }
}

/// A folder that has been listed and is ready to be written.
#[derive(Debug)]
pub struct Plan {
    /// What gets a descriptor, in table order.
    pub sources: Vec<Listed>,
    /// The folders inside that were left out whole.
    pub skipped: Vec<PathBuf>,
    prefix: String,
    align: usize,
    /// The latest time to record, or `None` to record none.
    latest_mtime: Option<i64>,
    /// How files are compressed, if they are.
    pub compression: Option<Compression>,
}

impl Plan {
    /// A plan with nothing in it.
    pub fn empty(settings: &Settings) -> Result<Self> {
        let align = check_align(settings.align.unwrap_or(DEFAULT_ALIGN))?;
        let latest_mtime = settings.mtime.then(source_date_epoch).transpose()?;
        let mut sources = Vec::new();
        if !settings.prefix.is_empty() {
            // The prefix is a folder even with nothing in it, as it is in a debug build.
            sources.push(Listed::folder(String::new(), PathBuf::new()));
        }
        Ok(Self {
            sources,
            skipped: Vec::new(),
            prefix: settings.prefix.clone(),
            align,
            latest_mtime,
            compression: Compression::new(settings)?,
        })
    }

    /// Lists `folder`, without opening any file in it. The caller must then look for suspect files.
    pub fn new(folder: PathBuf, settings: &Settings) -> Result<Self, PlanError> {
        let plan = Self::empty(settings)?;
        let [include, exclude, keep] = [&settings.include, &settings.exclude, &settings.keep]
            .map(|patterns| patterns.iter().map(String::as_str).collect::<Vec<_>>());
        let filter = Filter::packing(&include, &exclude, &keep)?.listing_secrets();
        walk::refuse_text_link(&folder)?;
        if !fs::metadata(&folder).context("read the folder", &folder)?.is_dir() {
            let why = "is a file; name the folder that holds it, and pick it with `include`";
            return Err(Error::about(ErrorKind::NotADirectory, &folder, why).into());
        }
        let tree = Tree { root: folder, filter, confined: false };
        let (sources, skipped) = tree.list_with_skipped(&mut Err)?;
        if !plan.prefix.is_empty() {
            // The prefix may make a name too long.
            for source in &sources {
                name::normalize(&plan.stored_name(source))?;
            }
        }
        match tree.check_includes(&sources) {
            Err((position, error)) if !(settings.optional && tree.has_only_placeholders()) => {
                Err(PlanError { error, include: Some(position) })
            }
            _ if sources.is_empty() => Ok(Self { skipped, ..plan }),
            _ => Ok(Self { sources, skipped, ..plan }),
        }
    }

    /// Whether it has no file but placeholders, such as `.gitkeep`.
    pub fn has_only_placeholders(&self) -> bool {
        self.sources.iter().all(Listed::is_placeholder)
    }

    /// Fails, naming them all, if any files are suspect. `stats` are those of the sources.
    pub fn refuse_suspects(&self, stats: &[Stat], settings: &Settings) -> Result<()> {
        let mut suspects = settings.suspects();
        for (source, stat) in self.sources.iter().zip(stats) {
            suspects.examine(source, Some(stat.size));
        }
        suspects.check()
    }

    /// What `source` is called in the archive.
    pub fn stored_name<'a>(&self, source: &'a Listed) -> Cow<'a, str> {
        if self.prefix.is_empty() {
            Cow::Borrowed(&source.name)
        } else {
            Cow::Owned(name::join(&self.prefix, &source.name))
        }
    }

    /// What each source is called in the archive.
    pub fn stored_names(&self) -> Vec<Cow<'_, str>> {
        self.sources.iter().map(|source| self.stored_name(source)).collect()
    }

    /// The alignment of files.
    pub fn align(&self) -> usize {
        self.align
    }

    /// The latest modification time that is recorded, or `None` if none are.
    pub fn latest_mtime(&self) -> Option<i64> {
        self.latest_mtime
    }

    /// The hash index that goes with the archive when it is embedded.
    pub fn index(&self) -> Vec<u8> {
        let names = self.stored_names();
        let mut builder = index::Builder::new(index::EMBEDDED_SEED);
        for (name, source) in names.iter().zip(&self.sources) {
            builder.push(name.as_bytes(), source.is_dir);
        }
        builder.finish()
    }

    /// Asks the file system about each source, in order.
    pub fn stat(&self) -> Result<Vec<Stat>> {
        self.sources.iter().map(Listed::stat).collect()
    }

    /// Like [`stat`](Self::stat), but first takes the file `pack` out of the plan, so that a pack
    /// written inside its own folder does not hold its previous version.
    pub fn stat_without(&mut self, pack: &Path) -> Result<Vec<Stat>> {
        let stats = self.stat()?;
        let Some(own) = fs::metadata(pack).ok().filter(fs::Metadata::is_file) else {
            return Ok(stats);
        };
        let mut kept = Vec::with_capacity(stats.len());
        for (source, stat) in std::mem::take(&mut self.sources).into_iter().zip(stats) {
            if stat.size != own.len() || !is_same_path(&source.path, pack) {
                kept.push((source, stat));
            } else if let Some(folder) = source.folder_if_alone() {
                kept.push((folder, Stat::default()));
            }
        }
        crate::sort::by(&mut kept, |a, b| a.0.name.cmp(&b.0.name));
        let stats;
        (self.sources, stats) = kept.into_iter().unzip();
        Ok(stats)
    }

    /// Writes the archive to memory.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&self.stat()?, &mut bytes, Path::new("the archive"), &mut Meter::default())?;
        Ok(bytes)
    }

    /// Writes the archive to `store`, which errors call `path`.
    pub fn write(
        &self,
        stats: &[Stat],
        store: &mut dyn Store,
        path: &Path,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let names = self.stored_names();
        let rows = self.rows(&names, stats);
        Writer::new(store, path, self.align)
            .write_archive(&rows, self.compression.as_ref(), meter)
            .map(drop)
    }

    /// Decides where the bytes of each row come from.
    pub fn rows<'a>(&'a self, names: &'a [Cow<'a, str>], stats: &[Stat]) -> Vec<Row<'a>> {
        let mut first_row_of_inode = HashMap::new();
        let mut rows = Vec::with_capacity(stats.len());
        for (row, (listed, stat)) in self.sources.iter().zip(stats).enumerate() {
            let name = &*names[row];
            let file =
                NewFile { name: &listed.name, input: Input::Path(&listed.path), size: stat.size };
            let compresses =
                self.compression.as_ref().is_some_and(|how| how.tries(file.name, file.size));
            let first = *first_row_of_inode.entry((stat.identity, compresses)).or_insert(row);
            // Some file systems repeat inode numbers, so the size and times must agree too.
            let is_hard_link = first != row && stat.identity.is_some() && stats[first] == *stat;
            let source = if listed.is_dir {
                Source::EmptyFolder
            } else if is_hard_link {
                Source::SameAs(first)
            } else if compresses {
                Source::Compress(file)
            } else {
                Source::Plain(file)
            };
            let (mtime, is_executable) = (self.recorded_mtime(stat), stat.is_executable);
            rows.push(Row { name, mtime, is_executable, source });
        }
        rows
    }

    /// What a descriptor holds for the modification time of a file with this `stat`.
    pub fn recorded_mtime(&self, stat: &Stat) -> i64 {
        match (stat.modified, self.latest_mtime) {
            (Some(time), Some(latest)) => sys::to_unix_seconds(time).min(latest),
            _ => 0,
        }
    }
}

/// Whether two paths lead to one file. A hard link is another file here, as it keeps the old bytes
/// when the first is replaced.
fn is_same_path(a: &Path, b: &Path) -> bool {
    b.canonicalize().is_ok_and(|b| a.canonicalize().is_ok_and(|a| a == b))
}

/// Checks an alignment that a user asked for.
pub fn check_align(align: usize) -> Result<usize> {
    if align.is_power_of_two() && align <= MAX_ALIGN {
        return Ok(align);
    }
    let message = format!("the alignment must be a power of two from 1 to 4096, not {align}");
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// The latest time that a reproducible build may record, or `i64::MAX` if none is set.
fn source_date_epoch() -> Result<i64> {
    let value = std::env::var_os("SOURCE_DATE_EPOCH").unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(i64::MAX),
        text => text.parse().map_err(|_| {
            let message = format!("SOURCE_DATE_EPOCH is {}; set it to Unix seconds", quoted(text));
            Error::new(ErrorKind::InvalidInput, message)
        }),
    }
}
