//! The archive as a file in the staging folder, which is written only when it would differ.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pak_base::error::{Context, Result};
use pak_base::progress::Meter;
use pak_base::sys::{self, Draft, Stat};
use pak_base::walk::SuspectFiles;
use pak_base::write::{Earlier, Plan};

use super::ledger::{self, Ledger, Receipt};
use crate::compress;
use crate::digest::{Chunk, Digest};
use crate::folder::Folder;
use crate::staging::{self, Staging, long_ago};

const ARCHIVE_PREFIX: &str = "archive-";
const LEDGER: &str = "ledger";

pub(crate) struct StagedArchive {
    /// Named after the digest, or an incremental build would see the same assembly text and keep
    /// the old bytes.
    pub path: String,
    /// Of everything that decides the archive's bytes, and nothing about this machine.
    pub digest: Digest,
    pub size: usize,
}

impl StagedArchive {
    /// The archive of `folder`, whose `stats` were taken after `started`.
    pub fn obtain(
        folder: &Folder,
        stats: &[Stat],
        started: SystemTime,
        staging: &Staging,
        suspects: &mut SuspectFiles,
    ) -> Result<Self> {
        let plan = &folder.plan;
        let (known, last) = Self::recall(plan, staging).unzip();
        let known = known.unwrap_or_default();
        let ledger = known.updated(&plan.sources, stats, started, suspects)?;
        let digest = inputs_digest(folder, stats, &ledger);
        let record = |staged: Self| {
            let seal = seal(plan, &staged.path)?;
            let bytes = ledger.to_bytes(Receipt { digest, size: staged.size, seal });
            staging.write(LEDGER, &bytes).context("write to", staging.folder()).map(|()| staged)
        };
        let last = match last {
            Some(last) if last.digest == digest && ledger == known => return Ok(last),
            Some(last) if last.digest == digest => return record(last),
            other => other,
        };

        let is_unchanged = |row: usize, old: usize| {
            known.0.get(old).is_some_and(|old| old.contents == ledger.0[row].contents)
        };
        let earlier =
            last.as_ref().map(|it| Earlier { path: it.path.as_ref(), is_unchanged: &is_unchanged });
        let (out, size) = write(plan, stats, earlier, staging)?;
        // If a file changed meanwhile, Cargo will build again. Until then the archive must not
        // pass for that of the contents in the ledger, so it gets a name that nothing recalls.
        let is_faithful = ledger.holds(&plan.sources, stats, started)?;
        let name = if is_faithful { digest } else { Digest(sys::random(), sys::random()) };
        let staged = Self::named(staging, name, size);
        staging.prune(ARCHIVE_PREFIX);
        out.publish(Path::new(&staged.path))?;
        record(staged)
    }

    /// The last archive and its ledger, if both are whole.
    fn recall(plan: &Plan, staging: &Staging) -> Option<(Ledger, Self)> {
        let (ledger, receipt) = Ledger::load(&staging.path(LEDGER))?;
        let staged = Self::named(staging, receipt.digest, receipt.size);
        let has_its_size = fs::metadata(&staged.path).ok()?.len() == receipt.size as u64;
        (has_its_size && seal(plan, &staged.path).ok()? == receipt.seal).then_some((ledger, staged))
    }

    fn named(staging: &Staging, digest: Digest, size: usize) -> Self {
        let path = staging.path(&format!("{ARCHIVE_PREFIX}{digest}"));
        Self { path, digest, size }
    }
}

/// Writes a backdated archive under a temporary name, and returns it with its size.
fn write(
    plan: &Plan,
    stats: &[Stat],
    earlier: Option<Earlier<'_>>,
    staging: &Staging,
) -> Result<(Draft, usize)> {
    let partial = PathBuf::from(staging.path("partial"));
    // A killed build may have left one.
    staging::remove(&partial).context("remove", &partial)?;
    let out = Draft::at(partial.clone(), false)?;
    compress::with_cache(plan, staging, &|memo| {
        plan.write_file(stats, earlier, memo, out.file(), &partial, &mut Meter::default())
    })?;
    out.file().set_modified(long_ago()).context("write", &partial)?;
    let size = out.file().metadata().context("write", &partial)?.len();
    Ok((out, usize::try_from(size).unwrap_or(usize::MAX)))
}

/// A digest that damage to the archive at `path` would alter. A compressed one is read, since one
/// wrong bit spoils a whole file. For any other that would double a rebuild, so its size and date
/// have to do.
fn seal(plan: &Plan, path: &str) -> Result<Digest> {
    let path = Path::new(path);
    if plan.compression.is_some() {
        return ledger::read(path, &mut Chunk::new());
    }
    let metadata = fs::metadata(path).context("read", path)?;
    let date = metadata.modified().map_or(0, sys::to_unix_seconds);
    Ok(Digest(metadata.len(), date as u64))
}

fn inputs_digest(folder: &Folder, stats: &[Stat], ledger: &Ledger) -> Digest {
    // The settings lack a default level, and a git dependency can change that within one version.
    let level = folder.plan.compression.as_ref().map(|compression| compression.level);
    let mut text = format!("{} {level:?} {:?}", env!("CARGO_PKG_VERSION"), folder.settings);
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
