//! Finding a segment on disk by our rules of spelling, whatever the file system's are.
//!
//! Some file systems ignore case and others do not; some tell Unicode forms apart and others do
//! not. Left to them, a program would find an asset on one machine and miss it on the next.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, Result};
use pak_base::{name, sys};

/// An item in a folder. A symbolic link has not been followed.
pub(super) struct DiskEntry {
    pub base: OsString,
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// The item in `folder` that is spelled `segment`, in this case and in any Unicode form.
pub(super) fn exactly(folder: &Path, segment: &str) -> Result<Option<DiskEntry>> {
    // What cannot be a path on this system is not on its disks.
    let Ok(path) = name::to_path(folder, segment) else { return Ok(None) };
    match fs::symlink_metadata(&path) {
        Ok(metadata) if is_surely_spelled(&path, segment, &metadata) => {
            return Ok(Some(DiskEntry { base: segment.into(), path, metadata }));
        }
        Err(cause) if sys::is_absent(&cause) && segment.is_ascii() => return Ok(None),
        Err(cause) if !sys::is_absent(&cause) && segment.len() <= sys::MAX_SEGMENT_LEN => {
            return Err(Error::io("read", &path, &cause));
        }
        _ => {}
    }
    Ok(scan(folder, &|base| name::nfc(base) == segment)?.pop())
}

/// The items in `folder` that are spelled `segment` in any case.
pub(super) fn in_any_case(folder: &Path, segment: &str) -> Result<Vec<DiskEntry>> {
    let folded = name::fold_case(segment);
    scan(folder, &|base| name::fold_case(base) == folded)
}

/// Whether the item found at `path` is spelled `segment`, as far as can be told without listing
/// its folder, which is slow when that is large.
fn is_surely_spelled(path: &Path, segment: &str, metadata: &Metadata) -> bool {
    if cfg!(any(windows, target_vendor = "apple")) {
        // These report a path as the disk spells it.
        !metadata.is_symlink() && path.canonicalize().is_ok_and(|real| real.ends_with(segment))
    } else {
        // If another case finds nothing, this folder minds case.
        let upper = segment.to_ascii_uppercase();
        let other = if upper == segment { segment.to_ascii_lowercase() } else { upper };
        if other == segment {
            return segment.is_ascii();
        }
        fs::symlink_metadata(path.with_file_name(other)).is_err_and(|cause| sys::is_absent(&cause))
    }
}

fn scan(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<DiskEntry>> {
    let scan = || -> io::Result<Vec<DiskEntry>> {
        let mut found = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let base = entry.file_name();
            if base.to_str().is_some_and(is_wanted) {
                found.push(DiskEntry { base, path: entry.path(), metadata: entry.metadata()? });
            }
        }
        Ok(found)
    };
    match scan() {
        Err(cause) if sys::is_absent(&cause) => Ok(Vec::new()),
        other => other.context("read", folder),
    }
}
