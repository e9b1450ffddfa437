//! What to tell the user when Cargo cannot follow the assets exactly.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use pak_base::error::quoted_path;

use crate::package::package_folder;

const EVERY_BUILD: &str = "every build will compile this crate, because";
const OR_TRACK_FILES: &str =
    "or add `track = \"files\"`, with which Cargo watches only the files that exist now";

pub(crate) enum Warning {
    /// Cargo does not watch this asset folder.
    Unwatched(PathBuf, Unwatchable),
    /// Cargo splits this path at white space, and takes the halves for files that were deleted.
    MisreadPath(PathBuf),
}

/// Why Cargo cannot be made to watch a folder.
pub(crate) enum Unwatchable {
    NotCargo,
    /// Cargo compares checksums, and a folder has none.
    NoChecksum,
    NoStaging,
    /// No stamp could be made for it.
    NoStamp(io::Error),
    /// This folder inside it is, holds or links to the build's output.
    LeadsToOutput(PathBuf),
    /// It does not exist, and Cargo cannot watch the place where it would appear.
    Missing,
    /// Its path goes through this symbolic link, and Cargo cannot watch the folder that holds that.
    Link(PathBuf),
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unwatched(folder, cause) => out.write_str(&cause.explain(folder)),
            Self::MisreadPath(path) => write!(
                out,
                "{EVERY_BUILD} Cargo misreads the white space, other than plain spaces, in {}. \
                 Rename what has it, or set `CARGO_TARGET_DIR` to a path without it if this is in \
                 the target folder",
                quoted_path(path),
            ),
        }
    }
}

impl Unwatchable {
    fn explain(&self, path: &Path) -> String {
        let (folder, build_script) = (quoted_path(path), build_script_advice(path));
        match self {
            Self::NotCargo => format!(
                "a file added to {folder} will not rebuild the crate, because the compiler is not \
                 run by Cargo. Declare the folder as an input to your build system, and add \
                 `track = \"files\"`"
            ),
            Self::NoChecksum => format!(
                "{EVERY_BUILD} Cargo is comparing checksums and has none for a folder. \
                 {build_script}"
            ),
            Self::NoStaging => {
                format!("{EVERY_BUILD} the target folder cannot be written. {build_script}")
            }
            Self::NoStamp(cause) => {
                format!("{EVERY_BUILD} {folder} cannot be named to Cargo: {cause}. {build_script}")
            }
            Self::LeadsToOutput(inner) => format!(
                "{EVERY_BUILD} {} leads to the build's own output, so Cargo cannot watch {folder}. \
                 Embed a folder without it, {OR_TRACK_FILES}",
                quoted_path(inner),
            ),
            Self::Missing => format!(
                "{EVERY_BUILD} {folder} does not exist, and Cargo cannot watch for it to appear. \
                 Create it with a `.gitkeep` in it, {OR_TRACK_FILES}"
            ),
            Self::Link(link) => format!(
                "{EVERY_BUILD} Cargo would not notice a change to the symbolic link {}. Name the \
                 link's target instead, {OR_TRACK_FILES}",
                quoted_path(link),
            ),
        }
    }
}

fn build_script_advice(folder: &Path) -> String {
    let in_package = package_folder().and_then(|package| folder.strip_prefix(package).ok());
    let path = in_package.filter(|path| path.file_name().is_some()).unwrap_or(folder);
    let line = format!("cargo::rerun-if-changed={}", path.display());
    format!(
        "Add `track = \"files\"`, and put `println!({line:?});` in build.rs so that an added file \
         is still noticed"
    )
}
