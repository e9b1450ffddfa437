//! What Cargo will meet when it scans a folder.
//!
//! It follows every link and knows nothing of `exclude`. If it reaches the build's own output, it
//! finds something new each time, and the crate is never fresh.

use std::env;
use std::path::{Path, PathBuf};

use crate::staging::entries;

/// The most items that are worth scanning on every build, to save compiling on every build.
const MODEST: usize = 10_000;

pub(super) struct Scan {
    /// Like the next, with links resolved.
    staging: PathBuf,
    workspace: PathBuf,
}

impl Scan {
    pub fn new(staging: &Path) -> Self {
        Self { staging: real(staging), workspace: real(&env::current_dir().unwrap_or_default()) }
    }

    /// Whether a scan of `root` reaches the build's output by way of `folder`, which is inside it.
    pub fn reaches_output(&self, root: &Path, folder: &Path) -> bool {
        // Cargo does not follow a link back to a folder that it is in.
        let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(root));
        !self.is_quiet(folder, above.map(real).collect(), usize::MAX)
    }

    /// Whether `folder` is small, and stays as it is during a build.
    pub fn is_cheap(&self, folder: &Path) -> bool {
        self.is_quiet(folder, Vec::new(), MODEST)
    }

    fn is_quiet(&self, folder: &Path, mut seen: Vec<PathBuf>, mut budget: usize) -> bool {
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

    /// Cargo puts finished programs in the target folder even when it builds elsewhere, and does
    /// not tell the compiler where that is. So any counts, except one beside another `Cargo.toml`.
    fn is_own_profile(&self, profile: &Path) -> bool {
        let project = profile.ancestors().find(|above| above.join("Cargo.toml").exists());
        project.is_none_or(|project| project == self.workspace)
    }
}

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
