//! The drafts of an extraction: files and new folders that are written under another name and then
//! renamed, so that no file is ever seen half written.
//!
//! A killed extraction leaves its drafts behind. So that the next one can tell them from the drafts
//! of an extraction that is still running, each has a random id, which starts the names of its
//! drafts, and holds a lock on a file named after that id in the destination folder.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::sys::{self, Draft};

use crate::lock;

/// What follows the extraction's id in the name of its lock file.
const LOCK_SUFFIX: &str = "-lock";

/// Names the drafts of one extraction.
pub(super) struct DraftNames {
    id: String,
}

impl DraftNames {
    pub fn new() -> Self {
        Self { id: format!("{:016x}", sys::random()) }
    }

    /// An unused path in the folder of `destination`.
    pub fn beside(&self, destination: &Path) -> PathBuf {
        destination.with_file_name(sys::draft_name(&format!("{}-{:016x}", self.id, sys::random())))
    }

    /// Shows that the extraction into `root` is running, until the result is dropped.
    ///
    /// Where no file can be locked the extraction goes ahead, and its drafts are never removed.
    pub fn lock(&self, root: &Path) -> Option<Draft> {
        lock_if_possible(&root.join(sys::draft_name(&format!("{}{LOCK_SUFFIX}", self.id))), root)
    }
}

/// Creates a locked file at `path` in `root`, once no one else has one there. Dropping it removes it.
pub(super) fn lock_if_possible(path: &Path, root: &Path) -> Option<Draft> {
    lock::create_draft(path, root).inspect_err(|_| drop(fs::remove_file(path))).ok()
}

/// Removes from `folders` the drafts that killed extractions into `root` left there.
///
/// A draft that cannot be removed only takes up room, so failures are ignored.
pub(super) fn remove_abandoned(root: &Path, folders: &[PathBuf]) {
    for_each_draft(root, &|lock_id, lock_file| {
        if let Some(extraction) = lock_id.strip_suffix(LOCK_SUFFIX)
            && fs::symlink_metadata(lock_file).is_ok_and(|found| found.is_file())
            && let Ok(_locked) = lock::open_abandoned(lock_file)
        {
            let remove_if_its_own = |id: &str, draft: &Path| {
                let rest = id.strip_prefix(extraction);
                if rest.is_some_and(|rest| rest.starts_with('-') && rest != LOCK_SUFFIX) {
                    // Neither call follows a symbolic link.
                    let _ = fs::remove_file(draft).or_else(|_| fs::remove_dir_all(draft));
                }
            };
            folders.iter().for_each(|folder| for_each_draft(folder, &remove_if_its_own));
            // The lock file goes last, so that the next extraction carries on if this one is killed.
            let _ = fs::remove_file(lock_file);
        }
    });
}

/// Calls `visit` with the id and the path of each entry of `folder` that is named like a draft.
fn for_each_draft(folder: &Path, visit: &dyn Fn(&str, &Path)) {
    let Ok(mut entries) = fs::read_dir(folder) else { return };
    while let Some(Ok(entry)) = entries.next() {
        if let Some(id) = entry.file_name().to_str().and_then(sys::draft_id) {
            visit(id, &entry.path());
        }
    }
}

#[cfg(all(test, any(unix, windows)))]
mod tests {
    use std::ops::ControlFlow;

    use test_support::Tree;

    use crate::{Packer, Pak};

    const FILES: [(&str, &str); 3] = [("new/a", "1"), ("old/b", "2"), ("top", "3")];

    /// Extracts [`FILES`] over older ones, and calls `midway` while each is being written.
    fn extract_with(midway: impl Fn(Pak<'_>, &Tree) + Sync) -> Tree {
        let bytes = Packer::new(Tree::new(&FILES).path()).into_vec().unwrap();
        let pak = Pak::from_bytes(&bytes).unwrap();
        let out = Tree::new(&[("old/b", "older"), ("top", "older")]);
        let mut calls = 0;
        let extractor = pak.extractor().overwrite(true).on_progress(|_| {
            midway(pak, &out);
            calls += 1;
            ControlFlow::Continue(())
        });
        extractor.write_to(out.path()).unwrap();
        assert_eq!(calls, FILES.len());
        out
    }

    #[test]
    fn a_rerun_removes_what_a_killed_extraction_left() {
        extract_with(|pak, out| {
            // A copy has the drafts but not the lock, which is just what a kill leaves.
            let killed = Tree::new(&[("old/.bstpak-0123456789abcdef~", "another writer's")]);
            for (name, bytes) in out.contents().iter().filter(|(name, _)| !name.ends_with('/')) {
                killed.write(name, bytes);
            }
            let drafts = || killed.contents().keys().filter(|name| name.contains('~')).count();
            assert!(drafts() >= 3);
            pak.extractor().skip_existing(true).write_to(killed.path()).unwrap();
            assert_eq!(drafts(), 1, "{:?}", killed.contents().keys());
        });
    }

    #[test]
    fn the_drafts_of_a_running_extraction_are_left_alone() {
        let out = extract_with(|pak, out| {
            pak.extractor().only(["old", "top"]).overwrite(true).write_to(out.path()).unwrap();
        });
        assert_eq!(out.contents(), Tree::new(&FILES).contents());
    }
}
