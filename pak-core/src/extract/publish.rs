//! Giving a finished draft its name. Something else may have taken that name since the extraction
//! was scheduled: most likely a second run of the same program, or else the user.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};

use super::digest::Digest;
use super::faults;
use super::paths::look_at;

/// What to do about a file that is on disk already.
#[derive(Clone, Copy)]
pub(super) enum IfExists {
    Refuse,
    Skip,
    Replace {
        /// Whether the file was there when the extraction was scheduled.
        was_seen: bool,
    },
    /// Replace it if it is still as installed. Leave anything else, since that is the user's.
    Update(Option<Installed>),
}

/// A file that an earlier run wrote.
#[derive(Clone, Copy)]
pub(super) struct Installed {
    pub digest: Digest,
    /// Whether its replacement takes over its owner and permissions.
    pub keeps_access: bool,
}

impl IfExists {
    /// Whether the finished `draft` is to be renamed to `path`.
    pub fn allows(self, draft: &Path, path: &Path) -> Result<bool> {
        if let Self::Replace { was_seen: true } = self {
            return Ok(true);
        }
        let Some(found) = look_at(path)? else { return Ok(true) };
        match self {
            Self::Update(None) => Ok(false),
            Self::Update(Some(installed)) => installed.digest.is_at(path),
            Self::Skip | Self::Replace { .. }
                if !found.is_dir() && draft.is_file() && is_same_name(draft, path)? =>
            {
                Ok(!matches!(self, Self::Skip))
            }
            _ => {
                let why = "appeared during the extraction, or is another spelling of a name in it";
                Err(Error::about(ErrorKind::AlreadyExists, path, why))
            }
        }
    }
}

/// Whether the file at `path` is a copy of `draft`, or else has exactly that name. On a file system
/// that ignores case, it could be a different file of this very extraction.
fn is_same_name(draft: &Path, path: &Path) -> Result<bool> {
    // Comparing comes first, as listing a large folder for each of its files would take too long.
    if let Some(digest) = Digest::of_file(draft)?
        && digest.is_at(path)?
    {
        return Ok(true);
    }
    for sibling in fs::read_dir(path.parent().unwrap_or(path)).context("look at", path)? {
        if sibling.is_ok_and(|it| Some(&*it.file_name()) == path.file_name()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A new folder that is filled under another name and then renamed. The files in it then need no
/// drafts of their own, which would nearly double the time that small files take.
pub(super) struct DraftFolder {
    pub draft: PathBuf,
    pub path: PathBuf,
    pub if_exists: IfExists,
}

impl DraftFolder {
    /// Windows cannot rename a folder while a virus scanner has a file in it open.
    pub const IS_POSSIBLE: bool = cfg!(unix);

    /// Renames the folder into place, if the extraction got as far as creating it.
    pub fn publish(&self) -> Result<()> {
        if !self.draft.exists() {
            return Ok(());
        }
        let outcome = self.merge(&self.draft, &self.path);
        let _ = fs::remove_dir_all(&self.draft);
        outcome
    }

    /// Moves `from` to `to`, or into it if both are folders. It carries on after a failure, and
    /// returns the first.
    fn merge(&self, from: &Path, to: &Path) -> Result<()> {
        let are_folders = || from.is_dir() && fs::symlink_metadata(to).is_ok_and(|it| it.is_dir());
        faults::point().context("create", to)?;
        if !are_folders() {
            let moved = self.if_exists.allows(from, to).and_then(|is_allowed| match is_allowed {
                true => fs::rename(from, to).context("create", to),
                false => Ok(()),
            });
            // Another extraction may have made the folder only just now.
            if !from.exists() || !are_folders() {
                return moved;
            }
        }
        let mut outcome = Ok(());
        for entry in fs::read_dir(from).context("create", to)? {
            let name = entry.context("create", to)?.file_name();
            outcome = outcome.and(self.merge(&from.join(&name), &to.join(&name)));
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use test_support::{Tree, assert_mentions};

    use super::*;

    #[test]
    fn a_folder_that_appeared_meanwhile_is_filled_under_the_rule_for_files() {
        for (if_exists, winner) in [
            (IfExists::Refuse, "theirs"),
            (IfExists::Skip, "theirs"),
            (IfExists::Update(None), "theirs"),
            (IfExists::Replace { was_seen: false }, "ours"),
        ] {
            let ours = [("both/ours", "1"), ("both/same", "ours"), ("new/ours", "2")];
            let (from, to) = (Tree::new(&ours), Tree::new(&[("both/same", "theirs")]));
            let folder = DraftFolder { draft: from.join(""), path: to.join(""), if_exists };
            match if_exists {
                IfExists::Refuse => {
                    assert_mentions(folder.publish().unwrap_err(), &["same", "appeared"])
                }
                _ => folder.publish().unwrap(),
            }
            let expected = Tree::new(&[ours[0], ("both/same", winner), ours[2]]);
            assert_eq!(to.contents(), expected.contents());
            assert!(!folder.draft.exists());
        }
    }
}
