//! What git leaves in place of a file: a Git LFS pointer, or a symbolic link written as text.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};

/// A pointer's three lines take about 130 bytes, and each rare extension 80 more.
pub(super) const LARGEST_STAND_IN: u64 = 320;

pub(super) const TEXT_LINK: &str = "is a symbolic link that git wrote as text; run \
    `git config core.symlinks true` (Windows also needs Developer Mode), delete the file, and check \
    it out again";

pub(super) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// Whether `bytes` are `../` and then a name. Git writes no newline after a link's target.
pub(super) fn looks_like_link(bytes: &[u8]) -> bool {
    bytes.starts_with(b"../")
        && !bytes.contains(&b'\n')
        && bytes.iter().any(|byte| !matches!(byte, b'.' | b'/'))
}

/// Where the file at `path` would lead, if it were a link with its contents as the target.
pub(super) fn link_target(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.join(short_text(path)?))
}

fn short_text(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok()?;
    let is_short = file.is_file() && (1..=LARGEST_STAND_IN).contains(&file.len());
    is_short.then(|| fs::read_to_string(path).ok())?
}

/// Fails if `folder`, or a folder on the way to it, is a symbolic link that git wrote as text.
pub fn refuse_text_link(folder: &Path) -> Result<()> {
    let Some(path) = folder.ancestors().find(|path| path.exists()) else { return Ok(()) };
    // A file where a folder belongs is wrong in any case, so less evidence will do.
    if short_text(path).is_some_and(|text| looks_like_link(text.as_bytes()))
        || link_target(path).is_some_and(|target| target.is_dir())
    {
        return Err(Error::about(ErrorKind::InvalidInput, path, TEXT_LINK));
    }
    Ok(())
}
