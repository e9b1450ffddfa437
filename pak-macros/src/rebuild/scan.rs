//! Predicting what Cargo will find when it scans a folder for changes.
//!
//! Cargo follows every symbolic link and knows nothing of `exclude`. If its scan reaches the
//! build's own output, it finds something new each time, and the crate is never fresh.

use std::env;
use std::path::{Path, PathBuf};

use super::paths::real;
use crate::staging::entries;

/// Above this many items, scanning a folder on every build costs more than compiling the crate.
const MAX_CHEAP_ITEMS: usize = 10_000;

/// Knows where the build's output is. Both paths have their symbolic links resolved.
pub(super) struct Scan {
    staging: PathBuf,
    workspace: PathBuf,
}

impl Scan {
    pub fn new(staging: &Path) -> Self {
        Self { staging: real(staging), workspace: real(&env::current_dir().unwrap_or_default()) }
    }

    /// Whether a scan of `root` reaches the build's output by way of `folder`, which is inside it.
    pub fn reaches_output(&self, root: &Path, folder: &Path) -> bool {
        // Cargo does not follow a link back to a folder that it is already in.
        let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(root));
        !self.avoids_output(folder, above.map(real).collect(), usize::MAX)
    }

    /// Whether `folder` is small, and a build changes nothing in it.
    pub fn is_cheap(&self, folder: &Path) -> bool {
        self.avoids_output(folder, Vec::new(), MAX_CHEAP_ITEMS)
    }

    /// Whether a scan of `folder` ends within `budget` items, without meeting the build's output.
    /// Links to the folders in `seen` are not followed.
    fn avoids_output(&self, folder: &Path, mut seen: Vec<PathBuf>, mut budget: usize) -> bool {
        let mut pending = vec![real(folder)];
        while let Some(folder) = pending.pop() {
            if self.staging.starts_with(&folder) {
                return false;
            }
            for entry in entries(&folder) {
                let Ok(kind) = entry.file_type() else { continue };
                if kind.is_dir() {
                    pending.push(entry.path());
                } else if kind.is_symlink() && entry.path().is_dir() {
                    let target = real(&entry.path());
                    if !seen.iter().any(|known| known.as_os_str() == target) {
                        seen.push(target.clone());
                        pending.push(target);
                    }
                } else if entry.file_name() == ".cargo-lock" && self.is_own_profile(&folder) {
                    return false;
                }
                budget -= 1;
                if budget == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// Whether this build may write to `profile`, a folder such as `target/debug`.
    ///
    /// Cargo puts finished programs in the target folder even when it builds elsewhere, and does
    /// not tell the compiler where that is. So the answer is yes unless it is in another project.
    fn is_own_profile(&self, profile: &Path) -> bool {
        let project = profile.ancestors().find(|above| above.join("Cargo.toml").exists());
        project.is_none_or(|project| project == self.workspace)
    }
}
