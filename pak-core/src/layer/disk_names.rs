//! Finding an item in a folder on disk by our rules for names, whatever the file system's are.
//!
//! Some file systems ignore case and others do not; some tell Unicode forms apart and others do
//! not. Left to them, a program would find an asset on one machine and miss it on the next.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use pak_base::error::{Context, Error, Result};
use pak_base::name;
use pak_base::sys::{self, Stat};

use super::case_index::CaseIndex;

/// An item in a folder. A symbolic link has not been followed.
pub(super) struct DiskEntry {
    pub base: OsString,
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// Finds items by name. It keeps the listing of each folder that it had to list until that folder
/// changes, or each miss in a large folder would list all of it again.
#[derive(Default)]
pub(super) struct DiskNames(Mutex<HashMap<PathBuf, Arc<Listing>>>);

struct Listing {
    /// The folder's own metadata, from just before it was listed.
    folder: Stat,
    names: CaseIndex,
}

impl DiskNames {
    /// The item in `folder` that is spelled `segment`, in this case and in any Unicode form.
    pub fn exactly(&self, folder: &Path, segment: &str) -> Result<Option<DiskEntry>> {
        // A name that cannot be a path on this system, such as `a:b` on Windows, is not on disk.
        let Ok(path) = name::to_path(folder, segment) else { return Ok(None) };
        match fs::symlink_metadata(&path) {
            Ok(metadata) if has_exact_spelling(&path, segment, &metadata) => {
                return Ok(Some(DiskEntry { base: segment.into(), path, metadata }));
            }
            Err(cause) if sys::is_absent(&cause) && segment.is_ascii() => return Ok(None),
            Err(cause) if !sys::is_absent(&cause) && segment.len() <= sys::MAX_SEGMENT_LEN => {
                return Err(Error::io("read", &path, &cause));
            }
            _ => {}
        }
        let mut similar = self.in_any_case(folder, segment)?.into_iter();
        Ok(similar.find(|entry| name::nfc(&entry.base.to_string_lossy()) == segment))
    }

    /// The items in `folder` that are spelled `segment` in any case.
    pub fn in_any_case(&self, folder: &Path, segment: &str) -> Result<Vec<DiskEntry>> {
        let listing = match self.listing(folder, segment) {
            Err(cause) if sys::is_absent(&cause) => return Ok(Vec::new()),
            other => other.context("read", folder)?,
        };
        let mut found = Vec::new();
        for base in listing.names.spellings(segment) {
            let path = folder.join(&base);
            match fs::symlink_metadata(&path) {
                Ok(metadata) => found.push(DiskEntry { base: base.into(), path, metadata }),
                Err(cause) if sys::is_absent(&cause) => {}
                Err(cause) => return Err(Error::io("read", &path, &cause)),
            }
        }
        Ok(found)
    }

    /// A listing of `folder` that is up to date at least for `segment`.
    fn listing(&self, folder: &Path, segment: &str) -> io::Result<Arc<Listing>> {
        let (now, stat) = (SystemTime::now(), Stat::new(&fs::metadata(folder)?));
        let cached = sys::lock(&self.0).get(folder).filter(|it| it.folder == stat).cloned();
        // On FAT a folder's date does not change with its items, so the cache may lack a new one.
        // FAT ignores case, though, so asking it for the path shows whether that has happened.
        let is_current = |listing: &Arc<Listing>| {
            !listing.names.spellings(segment).is_empty()
                || !name::to_path(folder, segment).is_ok_and(|path| path.exists())
        };
        if let Some(listing) = cached.filter(is_current) {
            return Ok(listing);
        }

        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            names.extend(entry?.file_name().into_string());
        }
        let listing = Arc::new(Listing { folder: stat, names: CaseIndex::new(names) });
        if stat.is_settled(now) {
            sys::lock(&self.0).insert(folder.to_owned(), Arc::clone(&listing));
        }
        Ok(listing)
    }
}

/// Whether the item that the system found at `path` is certainly spelled `segment` on disk. This
/// avoids listing the folder, which is slow for a large one. After `false`, the caller lists it.
fn has_exact_spelling(path: &Path, segment: &str, metadata: &Metadata) -> bool {
    if cfg!(any(windows, target_vendor = "apple")) {
        // On these systems, `canonicalize` gives the spelling that is on disk.
        !metadata.is_symlink() && path.canonicalize().is_ok_and(|real| real.ends_with(segment))
    } else {
        // If the name in another case finds nothing, the folder is case-sensitive.
        let upper = segment.to_ascii_uppercase();
        let other = if upper == segment { segment.to_ascii_lowercase() } else { upper };
        if other == segment {
            return segment.is_ascii();
        }
        fs::symlink_metadata(path.with_file_name(other)).is_err_and(|cause| sys::is_absent(&cause))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use test_support::Tree;

    use super::*;

    #[test]
    fn any_number_of_misses_list_a_folder_once_and_a_new_file_is_seen() {
        let (tree, names) = (Tree::new(&[("é", "")]), DiskNames::default());
        let listing = || names.listing(tree.path(), "壁").unwrap();
        while !listing().folder.is_settled(SystemTime::now()) {
            std::thread::sleep(Duration::from_millis(20));
        }
        let first = listing();
        for misses in [40, 400] {
            for number in 0..misses {
                assert!(names.exactly(tree.path(), &format!("é{number}")).unwrap().is_none());
                assert!(names.in_any_case(tree.path(), &format!("e{number}")).unwrap().is_empty());
            }
            assert!(Arc::ptr_eq(&first, &listing()));
        }
        tree.write("NEW", "");
        assert_eq!(names.in_any_case(tree.path(), "new").unwrap()[0].base, "NEW");
    }
}
