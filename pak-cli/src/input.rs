//! What `diff`, `patch` and `merge` read: a folder, a pack, a zip file or an executable, as mounts.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pak_core::{Listing, Metadata, Mount, Packer, PakFile, Resolver};

use crate::container::Container;
use crate::failure::{Failure, Result};
use crate::options::FolderOptions;

/// How folders and executables are read.
#[derive(Debug, clap::Args)]
pub struct InputOptions {
    /// Read only this archive of each executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    archive: Option<NonZeroUsize>,

    #[command(flatten)]
    folders: FolderOptions,
}

/// One path from the command line, opened.
pub struct Input {
    pub path: PathBuf,
    /// There is one, except for an executable with several archives. The lowest comes first.
    pub mounts: Vec<Mount>,
    pub listing: Listing,
    /// Whether its files are in BSTPAK archives, from which they can be copied as they are stored.
    pub is_packed: bool,
    /// Whether its files are ones that `include_pak!` has put into an executable.
    pub is_embedded: bool,
}

impl InputOptions {
    /// Opens `path`. A folder is read as `create` would read it, leaving out the file `pack`.
    pub fn open(&self, path: &Path, pack: &Path) -> Result<Input> {
        self.open_with(self.folders.packer(path).optional(true), path, pack)
    }

    /// The same, for files that are about to be packed, so a folder must have some.
    pub fn open_to_pack(&self, path: &Path, pack: &Path) -> Result<Input> {
        self.open_with(self.folders.packer(path), path, pack)
    }

    fn open_with(&self, packer: Packer<'_>, path: &Path, pack: &Path) -> Result<Input> {
        let (mut is_packed, mut is_embedded) = (false, false);
        let mounts = if path.is_dir() {
            vec![packer.into_mount(pack)?]
        } else {
            let archive = self.archive.filter(|_| PakFile::is_executable(path));
            let tree = Container { path: path.to_owned(), archive }.open()?;
            let offset = tree.archives[0].offset();
            is_packed = tree.archives[0].pack().is_some();
            is_embedded = offset > 0 && !PakFile::open(path).is_ok_and(|it| it.offset() == offset);
            // Thousands of inputs cannot all stay open, and archives that are mounted by path need not.
            if is_embedded { tree.mounts(|_| true)? } else { vec![Mount::path(path)] }
        };
        let listing = list(mounts.clone())?;
        Ok(Input { path: path.to_owned(), mounts, listing, is_packed, is_embedded })
    }

    /// Whether `file` is among the files that would be taken from `folder`.
    pub fn would_pack(&self, folder: &Path, file: &Path) -> bool {
        let (Ok(folder), Ok(file)) = (folder.canonicalize(), file.canonicalize()) else {
            return false;
        };
        let listed = || self.folders.packer(&folder).list("").unwrap_or_default();
        file.starts_with(&folder) && listed().iter().any(|(_, path)| *path == file)
    }

    /// Whether `--include` or `--exclude` was given.
    pub fn has_filters(&self) -> bool {
        !(self.folders.include.is_empty() && self.folders.walk.exclude.is_empty())
    }

    /// What `old` becomes when it takes from `new` the part that the options select.
    ///
    /// Whatever the options leave out of a folder must stay as `old` has it. Otherwise it would
    /// look as if it had been removed.
    pub fn updated(&self, old: &Listing, mut new: Listing) -> Result<Listing> {
        if self.folders.selects_everything() {
            return Ok(new);
        }
        let selection = self.folders.selection()?;
        let is_selected = |name: &str, entry: &Metadata| selection(name, entry.is_dir());
        let mut updated = old.clone();
        updated.retain(|name, entry| !is_selected(name, entry));
        new.retain(is_selected);
        updated.overlay(new);
        Ok(updated)
    }

    /// Refuses an option that applies to none of `paths`, since a script would rely on it in vain.
    pub fn check_usage(&self, paths: &[impl AsRef<Path>]) -> Result {
        let FolderOptions { include, walk, .. } = &self.folders;
        let has_patterns = [include, &walk.exclude, &walk.keep].iter().any(|it| !it.is_empty());
        let has = |is_of_kind: fn(&Path) -> bool| paths.iter().any(|it| is_of_kind(it.as_ref()));
        if (has_patterns || walk.prefix.is_some()) && !has(Path::is_dir) {
            return Err(Failure::usage(
                "--include, --exclude, --keep and --prefix apply to folders, and none was given",
            ));
        }
        if self.archive.is_some() && !has(|path| PakFile::is_executable(path)) {
            return Err(Failure::usage("--archive applies to executables, and none was given"));
        }
        walk.warn_of_unused_keeps(paths);
        Ok(())
    }
}

/// Everything that a resolver of `mounts` shows. The lowest comes first.
pub fn list(mounts: impl IntoIterator<Item = Mount>) -> Result<Listing> {
    let builder = mounts.into_iter().fold(Resolver::builder(), |all, one| all.mount(one));
    Ok(Listing::new(&builder.build()?)?)
}
