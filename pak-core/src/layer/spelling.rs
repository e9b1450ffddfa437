//! Finding a segment on disk by our rules of spelling, whatever the file system's are.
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

/// An item in a folder. A symbolic link has not been followed.
pub(super) struct DiskEntry {
    pub base: OsString,
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// Remembers the folders that it had to list, for as long as they do not change. Otherwise each
/// miss in a large folder would list all of it.
#[derive(Default)]
pub(super) struct Speller(Mutex<HashMap<PathBuf, Arc<FolderIndex>>>);

struct FolderIndex {
    folder: Stat,
    by_folded_name: HashMap<String, Vec<String>>,
}

impl Speller {
    /// The item in `folder` that is spelled `segment`, in this case and in any Unicode form.
    pub fn exactly(&self, folder: &Path, segment: &str) -> Result<Option<DiskEntry>> {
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
        let mut alike = self.in_any_case(folder, segment)?.into_iter();
        Ok(alike.find(|entry| name::nfc(&entry.base.to_string_lossy()) == segment))
    }

    /// The items in `folder` that are spelled `segment` in any case.
    pub fn in_any_case(&self, folder: &Path, segment: &str) -> Result<Vec<DiskEntry>> {
        let scan = match self.scan(folder, segment) {
            Err(cause) if sys::is_absent(&cause) => return Ok(Vec::new()),
            other => other.context("read", folder)?,
        };
        let mut found = Vec::new();
        for base in scan.by_folded_name.get(&name::fold_case(segment)).into_iter().flatten() {
            let path = folder.join(base);
            match fs::symlink_metadata(&path) {
                Ok(metadata) => found.push(DiskEntry { base: base.into(), path, metadata }),
                Err(cause) if sys::is_absent(&cause) => {}
                Err(cause) => return Err(Error::io("read", &path, &cause)),
            }
        }
        Ok(found)
    }

    /// A listing of `folder` that is right about `segment`.
    fn scan(&self, folder: &Path, segment: &str) -> io::Result<Arc<FolderIndex>> {
        let (now, stat) = (SystemTime::now(), Stat::new(&fs::metadata(folder)?));
        let known = sys::lock(&self.0).get(folder).filter(|scan| scan.folder == stat).cloned();
        // FAT does not date a folder when it changes, but it does find a name in any case.
        let is_right = |scan: &Arc<FolderIndex>| {
            scan.by_folded_name.contains_key(&name::fold_case(segment))
                || !name::to_path(folder, segment).is_ok_and(|path| path.exists())
        };
        if let Some(scan) = known.filter(is_right) {
            return Ok(scan);
        }

        let mut by_folded_name = HashMap::<_, Vec<_>>::new();
        for entry in fs::read_dir(folder)? {
            if let Ok(base) = entry?.file_name().into_string() {
                by_folded_name.entry(name::fold_case(&base)).or_default().push(base);
            }
        }
        let scan = Arc::new(FolderIndex { folder: stat, by_folded_name });
        if stat.is_settled(now) {
            sys::lock(&self.0).insert(folder.to_owned(), Arc::clone(&scan));
        }
        Ok(scan)
    }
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use test_support::Tree;

    use super::*;

    #[test]
    fn any_number_of_misses_list_a_folder_once_and_a_new_file_is_seen() {
        let (tree, speller) = (Tree::new(&[("é", "")]), Speller::default());
        let scan = || speller.scan(tree.path(), "壁").unwrap();
        while !scan().folder.is_settled(SystemTime::now()) {
            std::thread::sleep(Duration::from_millis(20));
        }
        let first = scan();
        for misses in [40, 400] {
            for number in 0..misses {
                assert!(speller.exactly(tree.path(), &format!("é{number}")).unwrap().is_none());
                assert!(
                    speller.in_any_case(tree.path(), &format!("e{number}")).unwrap().is_empty()
                );
            }
            assert!(Arc::ptr_eq(&first, &scan()));
        }
        tree.write("NEW", "");
        assert_eq!(speller.in_any_case(tree.path(), "new").unwrap()[0].base, "NEW");
    }
}
