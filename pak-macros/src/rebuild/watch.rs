//! Choosing the folders that Cargo must watch, by predicting what it will find when it scans them.
//!
//! Cargo follows every symbolic link and knows nothing of `exclude`. If its scan reaches the
//! build's own output, it finds something new each time, and the crate is never fresh.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::paths::real;
use super::warning::Unwatchable;
use crate::folder::{Folder, tidy};
use crate::package::package_folder;
use crate::staging::{Staging, entries};

/// Above this many items, scanning a folder on every build costs more than compiling the crate.
const MAX_CHEAP_ITEMS: usize = 10_000;

/// The folders in which any change to the asset folder at `path` shows.
pub(super) fn folders_to_watch(
    path: &Path,
    folder: &Folder,
    staging: &Staging,
) -> Result<Vec<PathBuf>, Unwatchable> {
    let scan = Scan::new(staging.folder());
    // That an entry was created or replaced shows only in the date of its parent.
    let parent_of =
        |entry: &Path| entry.parent().filter(|it| scan.is_cheap(it)).map(Path::to_owned);

    if !folder.exists {
        let first_missing = path.ancestors().take_while(|it| !it.exists()).last().unwrap_or(path);
        // A dangling link can gain its target with no change to the folder that holds the link.
        let parent = parent_of(first_missing).filter(|_| !first_missing.is_symlink());
        return Ok(vec![parent.ok_or(Unwatchable::Missing)?]);
    }
    if let Some(inner) = folder.plan.skipped.iter().find(|it| scan.reaches_output(path, it)) {
        return Err(Unwatchable::LeadsToOutput(inner.clone()));
    }
    let mut folders = vec![path.to_owned()];
    for link in links_cargo_forgets(path, staging) {
        folders.push(parent_of(&link).ok_or(Unwatchable::Link(link))?);
    }
    Ok(folders)
}

/// The symbolic links on the way to `path` that Cargo will not look at again. If a path ends up in
/// the package or the target folder, Cargo remembers only where it ended up.
fn links_cargo_forgets(path: &Path, staging: &Staging) -> Vec<PathBuf> {
    let roots = [package_folder().unwrap_or_default(), staging.build_folder().to_owned()];
    let mut links = Vec::new();
    let ends_inside = roots.iter().any(|root| real(path).starts_with(real(root)));
    let mut pending = if ends_inside { vec![path.to_owned()] } else { Vec::new() };
    while let Some(path) = pending.pop() {
        // Cargo finds the roots themselves afresh on each build.
        for step in path.ancestors().filter(|it| !roots.iter().any(|root| root.starts_with(it))) {
            if let Ok(target) = fs::read_link(step) {
                pending.push(tidy(&step.with_file_name("").join(target)));
                links.push(step.to_owned());
            }
        }
    }
    links
}

/// Knows where the build's output is. Both paths have their symbolic links resolved.
struct Scan {
    staging: PathBuf,
    workspace: PathBuf,
}

impl Scan {
    fn new(staging: &Path) -> Self {
        Self { staging: real(staging), workspace: real(&env::current_dir().unwrap_or_default()) }
    }

    /// Whether a scan of `root` reaches the build's output by way of `folder`, which is inside it.
    fn reaches_output(&self, root: &Path, folder: &Path) -> bool {
        // Cargo does not follow a link back to a folder that it is already in.
        let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(root));
        !self.avoids_output(folder, above.map(real).collect(), usize::MAX)
    }

    /// Whether `folder` is small, and a build changes nothing in it.
    fn is_cheap(&self, folder: &Path) -> bool {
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
