//! What to tell the user when rebuilds cannot be tracked exactly.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use pak_base::error::quoted_path;

use crate::folder::package_folder;

const WATCH_THE_PACKAGE: &str = "Embed a folder without it, or write a build.rs of just \
    `fn main() {}`, with which Cargo watches every file of the package that git does not ignore";
const COMPILE_EVERY_TIME: &str = "Embed a folder without it, or have every build compile the crate \
    with `println!(\"cargo::rerun-if-changed=no-such-file\");` in build.rs";

pub(crate) enum Warning {
    /// Only the files that are in this folder now are tracked.
    MissesAddedFiles(PathBuf, Unwatchable),
    /// Cargo compares checksums, and takes this folder, which has none, to have changed.
    NoChecksum(PathBuf),
    /// Cargo splits this path at white space, and takes the halves for files that were deleted.
    MisreadPath(PathBuf),
}

/// Why Cargo cannot be made to watch a folder.
pub(crate) enum Unwatchable {
    NotCargo,
    NoStaging,
    /// No stamp could be made for it.
    NoStamp(io::Error),
    /// This folder inside it is, holds or links to the build's output.
    LeadsToOutput(PathBuf),
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissesAddedFiles(folder, cause) => write!(
                out,
                "a file added to {} will not rebuild the crate, because {}. Then \
                 `track = \"files\"` silences this warning",
                quoted_path(folder),
                cause.with_remedy(folder),
            ),
            Self::NoChecksum(folder) => write!(
                out,
                "every build will compile this crate, because Cargo is comparing checksums and has \
                 none for a folder. Add `track = \"files\"`. {}, so that an added file is still \
                 noticed",
                build_script_advice(folder),
            ),
            Self::MisreadPath(path) => write!(
                out,
                "every build will compile this crate, because Cargo misreads the white space, other \
                 than plain spaces, in {}. Rename what has it, or set `CARGO_TARGET_DIR` to a path \
                 without it if this is in the target folder",
                quoted_path(path),
            ),
        }
    }
}

impl Unwatchable {
    fn with_remedy(&self, folder: &Path) -> String {
        let build_script = build_script_advice(folder);
        match self {
            Self::NotCargo => {
                "the compiler is not run by Cargo. Declare the folder as an input to \
                               your build system"
                    .to_owned()
            }
            Self::NoStaging => format!("the target folder cannot be written. {build_script}"),
            Self::NoStamp(cause) => format!("it cannot be named to Cargo: {cause}. {build_script}"),
            Self::LeadsToOutput(inner) => format!(
                "{} leads to the build's own output. {}",
                quoted_path(inner),
                if in_package(folder).is_some() { WATCH_THE_PACKAGE } else { COMPILE_EVERY_TIME },
            ),
        }
    }
}

fn build_script_advice(folder: &Path) -> String {
    let path = in_package(folder).filter(|path| path.file_name().is_some()).unwrap_or(folder);
    let line = format!("cargo::rerun-if-changed={}", path.display());
    format!("Put `println!({line:?});` in build.rs")
}

/// `folder` relative to the package, if it is inside.
fn in_package(folder: &Path) -> Option<&Path> {
    folder.strip_prefix(package_folder()?).ok()
}
