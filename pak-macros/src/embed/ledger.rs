//! A digest of each file's contents, kept between builds so that only changed files are read.

use std::fs::{self, File};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use pak_base::error::{Context, Result};
use pak_base::sys::Stat;
use pak_base::walk::{Listed, SuspectFiles};

use crate::digest::{Chunk, Digest};

/// The version of a file that must be read again next time.
const UNKNOWN: Digest = Digest(0, 0);

/// One line for each source, in order.
#[derive(Default, PartialEq)]
pub(super) struct Ledger(pub Vec<Line>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    version: Digest,
    pub contents: Digest,
}

/// Which staged archive holds the very contents in a ledger.
pub(super) struct Receipt {
    pub digest: Digest,
    pub size: usize,
    /// Shows whether the archive is still as it was written.
    pub seal: Digest,
}

impl Ledger {
    /// Reads what [`to_bytes`](Self::to_bytes) wrote, if all of it is there.
    pub fn load(path: &str) -> Option<(Self, Receipt)> {
        let bytes = fs::read(path).ok()?;
        let mut rest = &*bytes;
        let mut digest = || {
            let (words, after) = rest.split_first_chunk()?;
            rest = after;
            let words = u128::from_le_bytes(*words);
            Some(Digest(words as u64, (words >> 64) as u64))
        };
        let Digest(count, size) = digest()?;
        let receipt = Receipt { digest: digest()?, size: size as usize, seal: digest()? };
        let mut lines = Vec::new();
        for _ in 0..count {
            lines.push(Line { version: digest()?, contents: digest()? });
        }
        Some((Self(lines), receipt))
    }

    pub fn to_bytes(&self, receipt: Receipt) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut push = |Digest(low, high)| {
            bytes.extend_from_slice(&(u128::from(high) << 64 | u128::from(low)).to_le_bytes());
        };
        push(Digest(self.0.len() as u64, receipt.size as u64));
        push(receipt.digest);
        push(receipt.seal);
        for line in &self.0 {
            push(line.version);
            push(line.contents);
        }
        bytes
    }

    /// The ledger of `sources`, whose `stats` were taken after `started`. Whatever this one cannot
    /// vouch for is read, and shown to `suspects`.
    pub fn updated(
        &self,
        sources: &[Listed],
        stats: &[Stat],
        started: SystemTime,
        suspects: &mut SuspectFiles,
    ) -> Result<Self> {
        let (mut lines, mut chunk) = (Vec::with_capacity(sources.len()), Chunk::new());
        for (at, (source, stat)) in sources.iter().zip(stats).enumerate() {
            // Counting from both ends finds the files before and after an addition or a deletion.
            let from_end = (at + self.0.len()).wrapping_sub(sources.len());
            let version = version(stat);
            let known = |at: usize| self.0.get(at).filter(|line| Some(line.version) == version);
            let line = if source.is_dir {
                Line { version: UNKNOWN, contents: UNKNOWN }
            } else if let Some(line) = known(at).or_else(|| known(from_end)) {
                suspects.examine(source, None);
                *line
            } else {
                // A suspect is never entered, so that its warning comes every time.
                let is_suspect = suspects.examine(source, Some(stat.size));
                let version = version.filter(|_| stat.is_settled(started) && !is_suspect);
                Line {
                    version: version.unwrap_or(UNKNOWN),
                    contents: read(&source.path, &mut chunk)?,
                }
            };
            lines.push(line);
        }
        Ok(Self(lines))
    }

    /// Whether the files still have the contents in this ledger.
    pub fn holds(&self, sources: &[Listed], stats: &[Stat], started: SystemTime) -> Result<bool> {
        let mut chunk = Chunk::new();
        for ((source, stat), line) in sources.iter().zip(stats).zip(&self.0) {
            let may_hide_a_change = !source.is_dir && !stat.is_settled(started);
            if source.stat()? != *stat
                || (may_hide_a_change && read(&source.path, &mut chunk)? != line.contents)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub(super) fn read(path: &Path, chunk: &mut Chunk) -> Result<Digest> {
    File::open(path)
        .and_then(|mut file| Digest::START.with_reader(&mut file, chunk))
        .context("read", path)
}

/// A digest that any change to a settled file is certain to alter.
///
/// It rests on the change time, which no program can set. Windows has none that can be trusted, so
/// there every file is read each time.
fn version(stat: &Stat) -> Option<Digest> {
    let ((device, inode), (seconds, nanoseconds)) = (stat.identity?, stat.changed?);
    // Some file systems report the creation time as the change time.
    let modified = stat.modified?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let digest =
        Digest::START.with_words(device, inode).with_words(seconds as u64, nanoseconds as u64);
    Some(digest.with_words(stat.size, modified as u64))
}
