//! A digest of each file's contents, kept between builds so that only changed files are read.

use std::fs::{self, File};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use pak_base::error::{Context, Result};
use pak_base::sys::Stat;
use pak_base::walk::{Source, Suspects};

use crate::digest::{Chunk, Digest};

/// The version of a file that must be read again next time.
const UNKNOWN: Digest = Digest(0, 0);
const LINE_SIZE: usize = 32;

/// One line for each source, in order.
#[derive(Default, PartialEq)]
pub(super) struct Ledger(pub Vec<Line>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    version: Digest,
    pub contents: Digest,
}

impl Ledger {
    /// A ledger that is missing or damaged matches no file, which only costs time.
    pub fn load(path: &str) -> Self {
        let (bytes, mut lines) = (fs::read(path).unwrap_or_default(), Vec::new());
        let mut rest = &*bytes;
        let mut digest = || {
            let (words, after) = rest.split_first_chunk()?;
            rest = after;
            let words = u128::from_le_bytes(*words);
            Some(Digest(words as u64, (words >> 64) as u64))
        };
        while let (Some(version), Some(contents)) = (digest(), digest()) {
            lines.push(Line { version, contents });
        }
        Self(lines)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len() * LINE_SIZE);
        for Line { version, contents } in &self.0 {
            for word in [version.0, version.1, contents.0, contents.1] {
                bytes.extend_from_slice(&word.to_le_bytes());
            }
        }
        bytes
    }

    /// The ledger of `sources`, whose `stats` were taken after `started`. Whatever this one cannot
    /// vouch for is read, and shown to `suspects`.
    pub fn updated(
        &self,
        sources: &[Source],
        stats: &[Stat],
        started: SystemTime,
        suspects: &mut Suspects,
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
    pub fn holds(&self, sources: &[Source], stats: &[Stat], started: SystemTime) -> Result<bool> {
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
