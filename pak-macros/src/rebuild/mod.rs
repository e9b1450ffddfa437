//! Making Cargo rebuild the crate when an asset is added, edited, renamed or deleted.
//!
//! A macro can make its crate depend only on a file, through `include_bytes!`. But Cargo scans all
//! of a *folder* that it finds among the dependencies, and a [`stamp`] puts one there. Here that is
//! called watching the folder. Where it cannot be done, every build compiles the crate.

mod dependencies;
mod paths;
mod stamp;
mod warning;
mod watch;

use std::path::Path;

pub(crate) use self::dependencies::Dependencies;
pub(crate) use self::paths::include_argument;
use self::warning::{Unwatchable, Warning};
use crate::args::Track;
use crate::compiler::Compiler;
use crate::folder::{Folder, is_generated};
use crate::package::is_in_download;

/// Makes the crate depend on what is in `folder`.
pub(crate) fn track(folder: &Folder, how: Track, dependencies: &mut Dependencies<'_>) {
    let (Some(path), compiler) = (&folder.path, dependencies.compiler) else { return };
    if !compiler.lists_dependencies() || never_changes(path, compiler) {
        return;
    }
    if how == Track::Files {
        return dependencies.add_files(&folder.plan.sources);
    }
    match watch(path, folder, dependencies) {
        Ok(()) => {}
        // Cargo compiles a crate whenever its build script has run, so no added file is missed.
        Err(_) if is_generated(path) => dependencies.add_files(&folder.plan.sources),
        Err(Unwatchable::NotCargo) => {
            dependencies.add_files(&folder.plan.sources);
            dependencies.warnings.push(Warning::Unwatched(path.clone(), Unwatchable::NotCargo));
        }
        Err(cause) => {
            dependencies.compile_every_time();
            dependencies.warnings.push(Warning::Unwatched(path.clone(), cause));
        }
    }
}

/// Whether the crate was downloaded, and the folder at `path` came with it or from its build script.
fn never_changes(path: &Path, compiler: &Compiler) -> bool {
    compiler.is_downloaded_crate() && (is_generated(path) || is_in_download(path))
}

/// Has Cargo watch the folder at `path`, or says why it cannot.
fn watch(
    path: &Path,
    folder: &Folder,
    dependencies: &mut Dependencies<'_>,
) -> Result<(), Unwatchable> {
    if !dependencies.compiler.is_run_by_cargo() {
        return Err(Unwatchable::NotCargo);
    }
    if dependencies.compiler.cargo_compares_checksums() {
        return Err(Unwatchable::NoChecksum);
    }
    let staging = dependencies.staging.ok_or(Unwatchable::NoStaging)?;
    for watched in watch::folders_to_watch(path, folder, staging)? {
        dependencies.add_folder(&watched).map_err(Unwatchable::NoStamp)?;
    }
    Ok(())
}
