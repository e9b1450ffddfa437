//! Where a debug build finds its asset folder.
//!
//! Cargo does not compile a project again after it was copied or moved with its target folder. So
//! the path that was compiled in may be that of another checkout, and the program looks for its own.

#[cfg(feature = "std")]
use {
    pak_base::walk::{Filter, Tree},
    std::path::{Path, PathBuf},
    std::{env, fs},
};

use super::Reader;

/// The folder that was packed, and the patterns that it was packed with.
#[derive(Debug)]
pub struct SourceFolder {
    /// Its absolute path on the build machine.
    pub path: &'static str,
    /// The workspace that it was found from, unless its path does not depend on that.
    pub workspace: Option<Workspace>,
    /// The `include` patterns.
    pub include: &'static [&'static str],
    /// The `exclude` patterns.
    pub exclude: &'static [&'static str],
    /// The `keep` patterns.
    pub keep: &'static [&'static str],
    /// The folder that its names are shown in, or nothing.
    pub prefix: &'static str,
    /// Always [`Reader::LAYERED`].
    pub reader: Reader,
}

/// The workspace that a crate was compiled in.
#[derive(Debug)]
pub struct Workspace {
    /// Its absolute path at that time. The other paths are relative to it.
    pub root: &'static str,
    /// The asset folder.
    pub folder: &'static str,
    /// What tells it from any other folder.
    pub landmark: Landmark,
}

/// Something that a workspace and its copies hold, and other projects do not.
#[derive(Debug)]
pub enum Landmark {
    /// The macro's staging folder, whose name has the hash of this build of the crate.
    Staging(&'static str),
    /// The crate's package, for a workspace whose target folder is elsewhere.
    Package {
        /// Its `Cargo.toml`.
        manifest: &'static str,
        /// Its name.
        name: &'static str,
    },
}

#[cfg(feature = "std")]
impl SourceFolder {
    /// The folder on disk, under the patterns.
    pub(super) fn tree(&self) -> Tree {
        (self.reader.tree)(self)
    }

    /// The body of [`tree`](Self::tree), which only a debug build links.
    pub(super) fn find(&self) -> Tree {
        let moved = self.workspace.as_ref().and_then(Workspace::moved_folder);
        let filter = Filter::packing(self.include, self.exclude, self.keep);
        let filter = filter.expect("the macro has checked the patterns");
        Tree { root: moved.unwrap_or_else(|| self.path.into()), filter, confined: false }
    }
}

#[cfg(feature = "std")]
impl Workspace {
    /// The asset folder, if this program belongs to a workspace in another place than `root`.
    fn moved_folder(&self) -> Option<PathBuf> {
        let root_above = |start: PathBuf| {
            start.ancestors().find(|root| self.landmark.is_in(root)).map(Path::to_owned)
        };
        // A target folder outside the workspace may well be inside another checkout.
        let above_program = match self.landmark {
            Landmark::Staging(_) => env::current_exe().ok().and_then(root_above),
            Landmark::Package { .. } => None,
        };
        // `cargo run` and `cargo test` set this variable, to any package of the workspace.
        let root =
            above_program.or_else(|| root_above(env::var_os("CARGO_MANIFEST_DIR")?.into()))?;
        (root != Path::new(self.root)).then(|| root.join(self.folder))
    }
}

#[cfg(feature = "std")]
impl Landmark {
    fn is_in(&self, root: &Path) -> bool {
        match self {
            Self::Staging(folder) => root.join(folder).exists(),
            Self::Package { manifest, name } => {
                // One key is not worth compiling a TOML parser for.
                let text = fs::read_to_string(root.join(manifest)).unwrap_or_default();
                let mut pairs = text.lines().filter_map(|line| line.split_once('='));
                let value = pairs.find(|(key, _)| key.trim() == "name").map(|(_, value)| value);
                value.and_then(|value| value.split(['"', '\'']).nth(1)) == Some(name)
            }
        }
    }
}
