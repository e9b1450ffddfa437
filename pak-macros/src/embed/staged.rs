//! The archive as a file in the staging folder, and reusing it after an edit to code alone.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use pak_base::error::Context;
use pak_base::error::Result;
use pak_base::sys::{Stat, TempFile};
use pak_base::write::Plan;

use crate::digest::Digest;
use crate::staging::{self, Staging, long_ago};

const ARCHIVE_PREFIX: &str = "archive-";
/// Says which inputs the staged archive was made from.
const RECEIPT: &str = "receipt";
/// Longer than the tick of any file system's clock. FAT's is two seconds.
const SETTLING_SECONDS: i64 = 3;

pub(crate) struct StagedArchive {
    /// Named after the content, or an incremental build would see the same assembly text and keep
    /// the old bytes.
    pub path: String,
    pub digest: String,
    pub size: usize,
}

impl StagedArchive {
    pub fn obtain(plan: &Plan, staging: &Staging) -> Result<Self> {
        let started = SystemTime::now();
        let stats = plan.stat()?;
        let inputs = inputs_digest(plan, &stats, started);
        if let Some(staged) = inputs.and_then(|inputs| Self::recall(staging, inputs)) {
            return Ok(staged);
        }

        let staged = Self::write(plan, &stats, staging)?;
        if let Some(inputs) = inputs {
            let receipt = format!("{inputs} {} {}", staged.digest, staged.size);
            staging.write(RECEIPT, receipt.as_bytes()).context("write to", staging.folder())?;
        }
        Ok(staged)
    }

    fn recall(staging: &Staging, inputs: Digest) -> Option<Self> {
        let receipt = fs::read_to_string(staging.path(RECEIPT)).ok()?;
        let (digest, size) = receipt.strip_prefix(&format!("{inputs} "))?.split_once(' ')?;
        let staged = Self::named(staging, digest.to_owned(), size.parse().ok()?);
        (fs::metadata(&staged.path).ok()?.len() == staged.size as u64).then_some(staged)
    }

    fn write(plan: &Plan, stats: &[Stat], staging: &Staging) -> Result<Self> {
        let earlier = staging.starting_with(ARCHIVE_PREFIX).next();
        let partial = PathBuf::from(staging.path("partial"));
        // A killed build may have left one.
        staging::remove(&partial).context("remove", &partial)?;
        let out = TempFile::at(partial.clone(), false)?;
        plan.write_file(
            stats,
            earlier.as_deref(),
            None,
            out.file(),
            &partial,
            &mut Default::default(),
        )?;
        let (digest, size) = seal(out.file()).context("write", &partial)?;
        let staged = Self::named(staging, digest.to_string(), size);
        staging.prune(ARCHIVE_PREFIX);
        out.rename_to(Path::new(&staged.path))?;
        Ok(staged)
    }

    fn named(staging: &Staging, digest: String, size: usize) -> Self {
        Self { path: staging.path(&format!("{ARCHIVE_PREFIX}{digest}")), digest, size }
    }
}

/// Backdates a finished archive, and returns its digest and size.
fn seal(mut file: &File) -> io::Result<(Digest, usize)> {
    file.rewind()?;
    let digest = Digest::START.with_reader(&mut file)?;
    file.set_modified(long_ago())?;
    let size = usize::try_from(file.stream_position()?).map_err(io::Error::other)?;
    Ok((digest, size))
}

/// A digest that any later change to the inputs is certain to alter, if there can be one.
///
/// It rests on each file's change time, which only Unix reports and no program can set. A file
/// that changed a moment ago could change again within the same tick, so it rules a digest out.
fn inputs_digest(plan: &Plan, stats: &[Stat], now: SystemTime) -> Option<Digest> {
    let settled_before = now.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64 - SETTLING_SECONDS;
    let mut names =
        format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), plan.align(), plan.latest_mtime());
    let mut digest = Digest::START;
    for (source, stat) in plan.sources.iter().zip(stats) {
        names.push_str(if source.is_dir { "\n/" } else { "\n" });
        names.push_str(&source.name);
        if !source.is_dir {
            let ((device, inode), (seconds, nanoseconds)) = (stat.identity?, stat.changed?);
            if seconds >= settled_before {
                return None;
            }
            // Some file systems report the creation time as the change time.
            let modified = stat.modified?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            digest = digest
                .with_words(device, inode)
                .with_words(seconds as u64, nanoseconds as u64)
                .with_words(stat.size, modified as u64);
        }
    }
    Some(digest.with_bytes(names.as_bytes()))
}
