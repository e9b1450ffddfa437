//! Mounts of a folder or of archives on disk.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::walk::{self, Filter, Tree};
use pak_base::{sort, sys};

use super::archive::OpenArchive;
use super::{Input, Loader, Mount, MountOptions};
use crate::layer::{FolderLayer, Origin, OriginKind};

impl Mount {
    /// The folder, pack or zip file at `path`. Its contents say which it is, not its extension.
    ///
    /// It must exist, unless the mount is [`optional`](Self::optional). Zip files need the `zip`
    /// feature. A relative path is taken from the working directory at the time of this call.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self::folder_or_archive(path.as_ref())
    }

    fn folder_or_archive(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Input::FileOrFolder(path.clone())), move |loader, options| {
            if fs::metadata(&path).context("mount", &path)?.is_dir() {
                return add_readable_folder(loader, &path, options);
            }
            let archive = loader.open_archive(&path, OpenArchive::pack_or_zip_with_prefix)?;
            loader.add_archive(archive, options)
        })
    }

    /// See [`ResolverBuilder::dir`](crate::ResolverBuilder::dir).
    pub(crate) fn dir(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Input::folder(&path)), move |loader, options| {
            // This is only a problem, because `with_overrides` has no way to return an error.
            if path.is_file() {
                let why = "is a file, and `dir` takes a folder; mount it with `Mount::path`";
                loader.problems.push(Error::about(ErrorKind::NotADirectory, &path, why));
            }
            add_folder(loader, &path, options)
        })
    }

    /// See [`ResolverBuilder::pak_file`](crate::ResolverBuilder::pak_file).
    pub(crate) fn pak_file(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Input::File(path.clone())), move |loader, options| {
            add_pack(loader, &path, options)
        })
    }

    /// See [`ResolverBuilder::paks_in`](crate::ResolverBuilder::paks_in).
    pub(crate) fn paks_in(folder: &Path) -> Self {
        let folder = sys::absolute(folder);
        Self::collection(Input::PaksIn(folder.clone()), move |loader, options| {
            for path in sorted_items(&folder)?.iter().filter(|it| is_pak_name(it) && !it.is_dir()) {
                loader.attempt(&mut |loader| match add_pack(loader, path, options) {
                    // Other programs have `.pak` files too. But so does a failed download.
                    Err(error) if error.kind() == ErrorKind::Foreign => {
                        loader.problems.push(error);
                        Ok(())
                    }
                    other => other,
                })?;
            }
            Ok(())
        })
    }
}

impl Input {
    pub(super) fn folder(root: &Path) -> Self {
        Self::Folder(override_tree(root, false))
    }

    /// Turns [`FileOrFolder`](Self::FileOrFolder) into whichever of the two is there now.
    #[cfg(feature = "watch")]
    pub fn as_it_is_now(&self) -> Self {
        match self {
            Self::FileOrFolder(path) if path.is_dir() => Self::folder(path),
            Self::FileOrFolder(path) => Self::File(path.clone()),
            other => other.clone(),
        }
    }
}

/// Whether [`Mount::paks_in`] would open a file at this path.
pub(crate) fn is_pak_name(path: &Path) -> bool {
    has_extension(path, &["pak"]) && !is_clutter(path)
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Whether it is something like `.git`, `.DS_Store` or an editor's swap file.
pub(super) fn is_clutter(path: &Path) -> bool {
    walk::is_clutter(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// What is directly inside `folder`, in bytewise order of name. A missing folder has nothing.
pub(super) fn sorted_items(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if sys::is_absent(&cause) => return Ok(Vec::new()),
        other => other.context("read", folder)?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        paths.push(entry.context("read", folder)?.path());
    }
    sort::by(&mut paths, |a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// Fails at once for a folder that cannot be read, which would otherwise fail every lookup.
pub(super) fn add_readable_folder(
    loader: &mut Loader<'_>,
    path: &Path,
    options: &MountOptions,
) -> Result<()> {
    fs::read_dir(path).context("read", path)?;
    add_folder(loader, path, options)
}

fn add_folder(loader: &mut Loader<'_>, path: &Path, options: &MountOptions) -> Result<()> {
    let folder = FolderLayer::overrides(override_tree(path, !loader.options.allow_outside_links));
    loader.add_folder(folder, Origin::on_disk(OriginKind::Dir, path), options)
}

fn add_pack(loader: &mut Loader<'_>, path: &Path, options: &MountOptions) -> Result<()> {
    let archive = loader.open_archive(path, OpenArchive::pack)?;
    loader.add_archive(archive, options)
}

fn override_tree(root: &Path, confined: bool) -> Tree {
    Tree { root: root.to_owned(), filter: Filter::default(), confined }
}
