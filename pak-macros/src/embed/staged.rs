//! The archive as a file in the staging folder, which is written only when it would differ.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pak_base::error::{Context, Result};
use pak_base::progress::Meter;
use pak_base::sys::{self, Stat, TempFile};
use pak_base::walk::Suspects;
use pak_base::write::Plan;

use super::ledger::{self, Ledger};
use crate::compress;
use crate::digest::{Chunk, Digest};
use crate::folder::Folder;
use crate::staging::{self, Staging, long_ago};

const ARCHIVE_PREFIX: &str = "archive-";
const LEDGER: &str = "ledger";
/// The digest, size and [`seal`] of the staged archive, written once that is whole.
const RECEIPT: &str = "receipt";

pub(crate) struct StagedArchive {
    /// Named after the digest, or an incremental build would see the same assembly text and keep
    /// the old bytes.
    pub path: String,
    /// Of everything that decides the archive's bytes, and nothing about this machine.
    pub digest: String,
    pub size: usize,
}

impl StagedArchive {
    /// The archive of `folder`, whose `stats` were taken after `started`.
    pub fn obtain(
        folder: &Folder,
        stats: &[Stat],
        started: SystemTime,
        staging: &Staging,
        suspects: &mut Suspects,
    ) -> Result<Self> {
        let plan = &folder.plan;
        let earlier = Ledger::load(&staging.path(LEDGER));
        let ledger = earlier.updated(&plan.sources, stats, started, suspects)?;
        if ledger != earlier {
            staging.write(LEDGER, &ledger.to_bytes()).context("write to", staging.folder())?;
        }
        let mut digest = inputs_digest(folder, stats, &ledger);
        if let Some(staged) = Self::recall(plan, staging, digest) {
            return Ok(staged);
        }

        let (out, size) = write(plan, stats, staging)?;
        if !ledger.holds(&plan.sources, stats, started)? {
            // A file changed meanwhile, so Cargo will build again. Until then the archive must not
            // pass for that of the earlier contents.
            digest = digest.with_words(sys::random(), 0);
        }
        let staged = Self::named(staging, digest, size);
        staging.prune(ARCHIVE_PREFIX);
        out.rename_to(Path::new(&staged.path))?;
        let receipt = format!("{digest} {size} {}", seal(plan, Path::new(&staged.path))?);
        staging.write(RECEIPT, receipt.as_bytes()).context("write to", staging.folder())?;
        Ok(staged)
    }

    fn recall(plan: &Plan, staging: &Staging, digest: Digest) -> Option<Self> {
        let receipt = fs::read_to_string(staging.path(RECEIPT)).ok()?;
        let (size, sealed) = receipt.strip_prefix(&format!("{digest} "))?.split_once(' ')?;
        let staged = Self::named(staging, digest, size.parse().ok()?);
        let is_whole = fs::metadata(&staged.path).ok()?.len() == staged.size as u64;
        (is_whole && seal(plan, Path::new(&staged.path)).ok()? == sealed).then_some(staged)
    }

    fn named(staging: &Staging, digest: Digest, size: usize) -> Self {
        let path = staging.path(&format!("{ARCHIVE_PREFIX}{digest}"));
        Self { path, digest: digest.to_string(), size }
    }
}

/// Writes a backdated archive under a temporary name, and returns it with its size.
fn write(plan: &Plan, stats: &[Stat], staging: &Staging) -> Result<(TempFile, usize)> {
    let earlier = staging.starting_with(ARCHIVE_PREFIX).next();
    let partial = PathBuf::from(staging.path("partial"));
    // A killed build may have left one.
    staging::remove(&partial).context("remove", &partial)?;
    let out = TempFile::at(partial.clone(), false)?;
    compress::with_cache(plan, staging, &|memo| {
        plan.write_file(
            stats,
            earlier.as_deref(),
            memo,
            out.file(),
            &partial,
            &mut Meter::default(),
        )
    })?;
    out.file().set_modified(long_ago()).context("write", &partial)?;
    let size = out.file().metadata().context("write", &partial)?.len();
    Ok((out, usize::try_from(size).unwrap_or(usize::MAX)))
}

/// Text that damage to the archive at `path` would alter. A compressed one is read, since one wrong
/// bit spoils a whole file. For any other that would double a rebuild, so its date has to do.
fn seal(plan: &Plan, path: &Path) -> Result<String> {
    match plan.compression {
        Some(_) => Ok(ledger::read(path, &mut Chunk::new())?.to_string()),
        None => Ok(format!("{:?}", fs::metadata(path).context("read", path)?.modified().ok())),
    }
}

fn inputs_digest(folder: &Folder, stats: &[Stat], ledger: &Ledger) -> Digest {
    let mut text = format!("{} {:?}", env!("CARGO_PKG_VERSION"), folder.settings);
    let mut digest = Digest::START;
    for ((source, stat), line) in folder.plan.sources.iter().zip(stats).zip(&ledger.0) {
        text.push_str(if source.is_dir { "\n/" } else { "\n" });
        text.push_str(&source.name);
        digest = digest
            .with_words(line.contents.0, line.contents.1)
            .with_words(folder.plan.recorded_mtime(stat) as u64, stat.is_executable.into());
    }
    digest.with_bytes(text.as_bytes())
}
