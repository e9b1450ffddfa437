//! Keeping a new folder out of sight until it is filled.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};

/// A new folder that is filled under another name and then renamed. That hides unfinished files
/// as well as renaming each would, which nearly doubles the time for small ones.
pub(super) struct DraftFolder {
    pub draft: PathBuf,
    pub path: PathBuf,
}

impl DraftFolder {
    /// Windows cannot rename a folder while a virus scanner has a file in it open.
    pub const IS_POSSIBLE: bool = cfg!(unix);

    /// Gives it its name, if the extraction got as far as creating it.
    pub fn publish(&self) -> Result<()> {
        if fs::rename(&self.draft, &self.path).is_ok() || !self.draft.exists() {
            return Ok(());
        }
        // Most likely another extraction has made the folder meanwhile.
        let outcome = move_in(&self.draft, &self.path);
        let _ = fs::remove_dir_all(&self.draft);
        outcome
    }
}

/// Moves all of `from` to `to` that nothing is in the way of, and gives the first failure.
fn move_in(from: &Path, to: &Path) -> Result<()> {
    match fs::symlink_metadata(to) {
        Err(_) => fs::rename(from, to).context("create", to),
        Ok(found) if found.is_dir() && from.is_dir() => {
            let mut outcome = Ok(());
            for entry in fs::read_dir(from).context("create", to)? {
                let name = entry.context("create", to)?.file_name();
                outcome = outcome.and(move_in(&from.join(&name), &to.join(&name)));
            }
            outcome
        }
        Ok(_) => Err(Error::about(ErrorKind::AlreadyExists, to, "appeared during the extraction")),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use test_support::{Tree, assert_mentions};

    #[test]
    fn a_folder_that_appeared_meanwhile_is_filled_and_keeps_its_files() {
        let tree = Tree::new(&[
            ("draft/both/ours", "1"),
            ("draft/both/same", "ours"),
            ("draft/new/ours", "2"),
            ("final/both/same", "theirs"),
        ]);
        let folder = super::DraftFolder { draft: tree.join("draft"), path: tree.join("final") };
        assert_mentions(folder.publish().unwrap_err(), &["same", "appeared"]);
        let texts =
            ["both/ours", "both/same", "new/ours"].map(|it| tree.read(&format!("final/{it}")));
        assert_eq!(texts, [&b"1"[..], b"theirs", b"2"]);
        assert!(!folder.draft.exists());
    }
}
