//! What `diff`, `patch` and `merge` read: any tree of files, packed or loose.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pak_core::Packer;

use crate::container::{self, Container, FileKind, Numbered};
use crate::failure::{Failure, Result};
use crate::leaf::{Leaf, Leaves};
use crate::options::FolderOptions;
use crate::output;
use crate::zip::Zip;

/// How folders and executables are read.
#[derive(Debug, clap::Args)]
pub struct Reading {
    /// Read only this archive of each executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    archive: Option<NonZeroUsize>,

    #[command(flatten)]
    filters: FolderOptions,
}

pub enum Bundle {
    Folder(Vec<(String, PathBuf)>),
    Archives(Vec<Numbered>),
    Zip(Zip),
}

impl Reading {
    /// A folder is read as it would be packed into `pack`, which it then does not hold.
    pub fn open(&self, path: &Path, pack: &Path) -> Result<Bundle> {
        self.open_with(self.filters.packer(path), path, pack)
    }

    /// The same, with the warnings that `create` would give.
    pub fn open_to_ship(&self, path: &Path, pack: &Path) -> Result<Bundle> {
        let packer = self.filters.packer(path).on_warning(|warning| output::warn(warning));
        self.open_with(packer, path, pack)
    }

    fn open_with(&self, packer: Packer<'_>, path: &Path, pack: &Path) -> Result<Bundle> {
        let archive = match FileKind::of(path) {
            FileKind::Folder => return Ok(Bundle::Folder(packer.list(pack)?)),
            FileKind::Zip => return Zip::open(path).map(Bundle::Zip),
            FileKind::Program => self.archive,
            FileKind::Other => None,
        };
        Container { path: path.to_owned(), archive }.open().map(Bundle::Archives)
    }

    /// An option that did nothing would let a script believe in a filter that is not there.
    pub fn check_options(&self, paths: &[impl AsRef<Path>]) -> Result {
        let has = |kind| paths.iter().any(|path| FileKind::of(path.as_ref()) == kind);
        let FolderOptions { include, walk } = &self.filters;
        let is_filtered = [include, &walk.exclude, &walk.keep].iter().any(|it| !it.is_empty());
        if is_filtered && !has(FileKind::Folder) {
            let why = "--include, --exclude and --keep apply to folders, and none was given";
            return Err(Failure::usage(why));
        }
        if self.archive.is_some() && !has(FileKind::Program) {
            return Err(Failure::usage("--archive applies to executables, and none was given"));
        }
        Ok(())
    }
}

impl Bundle {
    pub fn leaves(&self) -> Result<Leaves<'_>> {
        match self {
            Self::Folder(listed) => {
                listed.iter().map(|(name, path)| Ok((name.clone(), Leaf::loose(path)?))).collect()
            }
            Self::Zip(zip) => {
                Ok(zip.leaves().map(|(name, leaf)| (name.to_owned(), leaf)).collect())
            }
            Self::Archives(archives) => Ok(container::unite(archives, |_| true)?
                .into_iter()
                .map(|(name, (archive, row))| (name.to_owned(), Leaf::packed(&archive.pack, row)))
                .collect()),
        }
    }
}
