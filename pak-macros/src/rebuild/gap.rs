//! Why an added file would go unnoticed, and what the user can do about it.

use std::path::PathBuf;
use std::{fmt, io};

use pak_base::error::quoted_path;

use crate::folder::package_folder;

const WATCH_THE_PACKAGE: &str = "Embed a folder without it, or write a build.rs of just \
    `fn main() {}`, with which Cargo watches every file of the package that git does not ignore";
const COMPILE_EVERY_TIME: &str = "Embed a folder without it, or have every build compile the crate \
    with `println!(\"cargo::rerun-if-changed=no-such-file\");` in build.rs";

/// A folder whose present files are tracked, and no more.
pub(crate) struct Gap {
    pub(super) folder: PathBuf,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    NotCargo,
    NoStaging,
    Unnameable(io::Error),
    /// This folder inside it is, holds or links to the build's output.
    LeadsToOutput(PathBuf),
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relative = package_folder().and_then(|it| self.folder.strip_prefix(it).ok());
        let path = relative.filter(|it| it.file_name().is_some()).unwrap_or(&self.folder);
        let line = format!("cargo::rerun-if-changed={}", path.display());
        let build_script = format!("Put `println!({line:?});` in build.rs");
        let (why, remedy) = match &self.cause {
            Cause::NotCargo => (
                "the compiler is not run by Cargo".to_owned(),
                "Declare the folder as an input to your build system",
            ),
            Cause::NoStaging => ("the target folder cannot be written".to_owned(), &*build_script),
            Cause::Unnameable(cause) => {
                (format!("it cannot be named to Cargo: {cause}"), &*build_script)
            }
            Cause::LeadsToOutput(inner) => (
                format!("{} leads to the build's own output", quoted_path(inner)),
                if relative.is_some() { WATCH_THE_PACKAGE } else { COMPILE_EVERY_TIME },
            ),
        };
        write!(
            out,
            "a file added to {} will not rebuild the crate, because {why}. {remedy}. Then \
             `track = \"files\"` silences this warning",
            quoted_path(&self.folder)
        )
    }
}
