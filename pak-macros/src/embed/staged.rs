//! Keeping the archive in the staging folder up to date, with as little work as possible.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pak_base::error::{Context, Result};
use pak_base::progress::Meter;
use pak_base::sys::{Draft, Stat};
use pak_base::walk::SuspectFiles;
use pak_base::write::{Plan, Source, Writer};

use super::ledger::{self, Entry, Ledger, Stored};
use super::previous::{Previous, stored_bytes};
use crate::digest::{Buffer, Digest};
use crate::folder::Folder;
use crate::staging::{self, Staging, long_ago};

const ARCHIVE_PREFIX: &str = "archive-";
const LEDGER: &str = "ledger";

pub(crate) struct StagedArchive {
    /// The file is named after the digest. Otherwise an incremental build would see the same
    /// assembly text as before, and keep the old bytes.
    pub path: String,
    /// It covers each file's name, size, CRC and bytes, and nothing about this machine.
    pub digest: Digest,
    pub size: usize,
}

impl StagedArchive {
    /// Stages the archive of `folder`, whose `stats` were taken after `started`.
    pub fn update(
        folder: &Folder,
        stats: &[Stat],
        started: SystemTime,
        staging: &Staging,
    ) -> Result<Self> {
        let (plan, options) = (&folder.plan, packing_options(folder));
        let previous = open_previous(plan, &options, staging);
        let mut suspects = folder.settings.suspects();
        let entries = find_unchanged(plan, stats, started, previous.as_ref(), &mut suspects);
        // This comes before any writing, so that no secret reaches the target folder.
        suspects.check()?;
        let ledger = match previous {
            Some(Previous { ledger, .. }) if ledger.entries == entries => {
                return Ok(Self::described_by(&ledger, staging));
            }
            // Some files were touched, but none was changed.
            Some(Previous { ledger, .. }) if has_same_rows(&ledger.entries, &entries) => {
                Ledger { entries, ..ledger }
            }
            previous => write(plan, stats, entries, previous, &options, staging)?,
        };
        staging.write(LEDGER, &ledger.encode(&options)).context("write to", staging.folder())?;
        Ok(Self::described_by(&ledger, staging))
    }

    fn described_by(ledger: &Ledger, staging: &Staging) -> Self {
        let digest = ledger.archive_digest;
        let size = usize::try_from(ledger.archive_size).unwrap_or(usize::MAX);
        Self { path: archive_path(staging, digest), digest, size }
    }
}

fn archive_path(staging: &Staging, digest: Digest) -> String {
    staging.path(&format!("{ARCHIVE_PREFIX}{digest}"))
}

/// A line with everything that decides the archive's bytes, and that its entries do not show.
fn packing_options(Folder { plan, settings, .. }: &Folder) -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!("{version} {:?} {} {:?}\n", settings.prefix, plan.align(), plan.compression)
}

fn open_previous(plan: &Plan, options: &str, staging: &Staging) -> Option<Previous> {
    let codec = plan.compression.as_ref().map(|compression| compression.codec);
    let ledger = Ledger::decode(&fs::read(staging.path(LEDGER)).ok()?, options, codec)?;
    let path = archive_path(staging, ledger.archive_digest);
    Previous::open(ledger, path.into())
}

fn has_same_rows(old: &[Entry], new: &[Entry]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.has_same_row(new))
}

/// An entry for each of the plan's sources. Those that are unchanged say where the `previous`
/// archive stores them. `suspects` may open only the files that could have changed.
fn find_unchanged(
    plan: &Plan,
    stats: &[Stat],
    started: SystemTime,
    previous: Option<&Previous>,
    suspects: &mut SuspectFiles,
) -> Vec<Entry> {
    // Both lists are sorted by name, so one pass pairs them.
    let mut old_entries = previous.map_or(&[][..], |previous| &previous.ledger.entries);
    let mut entries = Vec::with_capacity(stats.len());
    for (source, stat) in plan.sources.iter().zip(stats) {
        while old_entries.first().is_some_and(|old| old.name < source.name) {
            old_entries = &old_entries[1..];
        }
        let old = old_entries.first().filter(|old| old.name == source.name);
        let (mut version, mut stored) = (ledger::version(stat), old.and_then(|old| old.stored));
        if source.is_dir {
            (version, stored) = (None, Some(Stored::default()));
        } else if version.is_some() && old.is_some_and(|old| old.version == version) {
            suspects.examine(source, None);
        } else {
            // Without a version, a file is opened again next time. A suspect may be an error by
            // then, and a file that has only just changed could change again unnoticed.
            if suspects.examine(source, Some(stat.size)) || !stat.is_settled(started) {
                version = None;
            }
            // A file that cannot be read is reported when it is packed.
            stored = stored.filter(|&Stored { extent, .. }| {
                let is_same = |it: &Previous| it.has_same_bytes(extent, &source.path);
                extent.size == stat.size && previous.is_some_and(|it| is_same(it).unwrap_or(false))
            });
        }
        entries.push(Entry {
            name: source.name.clone(),
            is_dir: source.is_dir,
            is_executable: stat.is_executable,
            mtime: plan.recorded_mtime(stat),
            version,
            stored,
        });
    }
    entries
}

/// Replaces the staged archive, copying what it can from the `previous` one.
fn write(
    plan: &Plan,
    stats: &[Stat],
    mut entries: Vec<Entry>,
    previous: Option<Previous>,
    options: &str,
    staging: &Staging,
) -> Result<Ledger> {
    let partial = PathBuf::from(staging.path("partial"));
    // A build that was killed may have left one.
    staging::remove(&partial).context("remove", &partial)?;
    let draft = Draft::at(partial.clone(), false)?;

    let names = plan.stored_names();
    let mut rows = plan.rows(&names, stats);
    for (row, entry) in rows.iter_mut().zip(&entries) {
        if let (Source::Plain(_) | Source::Compress(_), Some(previous), Some(stored)) =
            (row.source, &previous, entry.stored)
        {
            row.source = Source::Copy(previous, stored.extent);
        }
    }
    let (mut file, meter) = (draft.file(), &mut Meter::default());
    let writer = Writer::new(&mut file, &partial, plan.align());
    let records = writer.write_archive(&rows, plan.compression.as_ref(), meter)?;

    // New bytes are digested from the archive, in case their file has changed again since.
    let (mut summary, mut buffer) = (options.as_bytes().to_vec(), Buffer::new());
    for (entry, record) in entries.iter_mut().zip(records) {
        let extent = record.extent;
        let digest = match entry.stored {
            Some(unchanged) => unchanged.digest,
            None => stored_bytes(file, extent)
                .and_then(|mut bytes| Digest::of_reader(&mut bytes, extent.stored, &mut buffer))
                .context("read back", &partial)?,
        };
        entry.stored = Some(Stored { extent, digest });
        entry.encode_row(&mut summary);
    }
    let archive_digest = Digest::of(&summary);
    let archive_size = file.metadata().context("write", &partial)?.len();
    file.set_modified(long_ago()).context("write", &partial)?;

    // Windows cannot replace a file that is open.
    drop(previous);
    staging.prune(ARCHIVE_PREFIX);
    draft.publish(Path::new(&archive_path(staging, archive_digest)))?;
    Ok(Ledger { archive_digest, archive_size, entries })
}
