//! Mounts of what is on disk.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::walk::{self, Filter, Tree};
use pak_base::{name, sys};

use super::{Assembly, Mount, OpenArchive, Watched};
use crate::layer::{FolderLayer, Origin, OriginKind, Row, RowKind};

/// A file that ends in one of these was meant to be a mod, so passing over it calls for a word.
const MOD_EXTENSIONS: [&str; 4] = ["pak", "zip", "rar", "7z"];
/// Documents that are zip files inside, and downloads that are not finished.
const NEVER_MODS: [&str; 9] =
    ["docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "part", "crdownload"];

impl Mount {
    /// The folder, pack or zip file at `path`, known by its contents. It must exist. Zip files take
    /// the `zip` feature.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = sys::absolute(path.as_ref());
        Self::new(Some(Watched::FileOrFolder(path.clone())), move |assembly| {
            if fs::metadata(&path).context("mount", &path)?.is_dir() {
                add_readable_folder(assembly, &path)?;
            } else {
                assembly.add_archive(assembly.open_archive(&path, OpenArchive::of_either_kind)?)?;
            }
            assembly.require_subtree()
        })
    }

    /// Every folder, pack and zip file directly inside `folder`, each as one mod. They go in
    /// bytewise order of name and the last wins, so `mod2` beats `mod10`, but `mod02` does not.
    ///
    /// The folder need not exist, and is listed again on each refresh. Archives are known by their
    /// contents. Clutter and other files, such as a read-me, are passed over; one that is named like
    /// an archive is among the [problems](crate::Resolver::problems). A zip file whose only top item
    /// is a folder with its own name, as file managers make them, is entered.
    pub fn each_in(folder: impl AsRef<Path>) -> Self {
        let folder = sys::absolute(folder.as_ref());
        Self::new(Some(Watched::Folder(override_tree(&folder, false))), move |assembly| {
            if folder.is_file() {
                let why = "is a file, not a folder of mods; mount it with `Mount::path`";
                return Err(Error::about(ErrorKind::NotADirectory, &folder, why));
            }
            for path in sorted_items(&folder)? {
                assembly.attempt(&|assembly| add_mod(assembly, &path))?;
            }
            Ok(())
        })
    }

    /// See [`ResolverBuilder::dir`](crate::ResolverBuilder::dir).
    pub(crate) fn dir(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Watched::Folder(override_tree(&path, false))), move |assembly| {
            // Not an error, since programs that do this have always been built.
            if path.is_file() {
                let why = "is a file, and `dir` takes a folder; mount it with `Mount::path`";
                assembly.problems.push(Error::about(ErrorKind::NotADirectory, &path, why));
            }
            add_folder(assembly, &path)
        })
    }

    /// See [`ResolverBuilder::pak_file`](crate::ResolverBuilder::pak_file).
    pub(crate) fn pak_file(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Watched::File(path.clone())), move |assembly| add_pack(assembly, &path))
    }

    /// See [`ResolverBuilder::paks_in`](crate::ResolverBuilder::paks_in).
    pub(crate) fn paks_in(folder: &Path) -> Self {
        let folder = sys::absolute(folder);
        Self::new(Some(Watched::PaksIn(folder.clone())), move |assembly| {
            for path in sorted_items(&folder)?.iter().filter(|it| is_pak_name(it) && !it.is_dir()) {
                assembly.attempt(&|assembly| match add_pack(assembly, path) {
                    Err(error) if error.kind() == ErrorKind::Foreign => Ok(()),
                    other => other,
                })?;
            }
            Ok(())
        })
    }
}

impl Watched {
    /// The same, with [`FileOrFolder`](Self::FileOrFolder) decided by what is there now.
    #[cfg(feature = "watch")]
    pub fn decided(self) -> Self {
        match self {
            Self::FileOrFolder(path) if path.is_dir() => Self::Folder(override_tree(&path, false)),
            Self::FileOrFolder(path) => Self::File(path),
            other => other,
        }
    }
}

pub(crate) fn is_pak_name(path: &Path) -> bool {
    has_extension(path, "pak") && !is_clutter(path)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

fn is_clutter(path: &Path) -> bool {
    walk::is_clutter(path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn override_tree(root: &Path, confined: bool) -> Tree {
    Tree { root: root.to_owned(), filter: Filter::default(), confined }
}

/// What is directly inside `folder`, which may be missing.
fn sorted_items(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if sys::is_absent(&cause) => return Ok(Vec::new()),
        other => other.context("read", folder)?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        paths.push(entry.context("read", folder)?.path());
    }
    paths.sort_unstable();
    Ok(paths)
}

fn add_pack(assembly: &mut Assembly<'_>, path: &Path) -> Result<()> {
    assembly.add_archive(assembly.open_archive(path, OpenArchive::of_pack)?)
}

fn add_folder(assembly: &mut Assembly<'_>, path: &Path) -> Result<()> {
    let tree = override_tree(path, !assembly.options.allow_outside_links);
    assembly.add_folder(FolderLayer::overrides(tree), Origin::on_disk(OriginKind::Dir, path))
}

/// A live folder that cannot be read would otherwise be mounted, and then fail every lookup.
fn add_readable_folder(assembly: &mut Assembly<'_>, path: &Path) -> Result<()> {
    fs::read_dir(path).context("read", path)?;
    add_folder(assembly, path)
}

fn add_mod(assembly: &mut Assembly<'_>, path: &Path) -> Result<()> {
    let base = path.file_name().unwrap_or_default();
    let is_never_a_mod = NEVER_MODS.iter().any(|it| has_extension(path, it)) && !path.is_dir();
    if is_clutter(path) || base == "__MACOSX" || is_never_a_mod {
        return Ok(());
    }
    let is_named_as_mod = MOD_EXTENSIONS.iter().any(|extension| has_extension(path, extension));
    let added = if path.is_dir() {
        add_readable_folder(assembly, path)
    } else {
        add_archive(assembly, path)
    };
    let Err(error) = added else { return Ok(()) };

    let is_no_archive = matches!(error.kind(), ErrorKind::Foreign | ErrorKind::InvalidInput);
    let is_closed = error.io_kind() == std::io::ErrorKind::PermissionDenied;
    // What cannot be opened is a broken mod only if it looks like a mod.
    let is_stray = !path.exists()
        || (is_closed && (base == "lost+found" || !(path.is_dir() || is_named_as_mod)));
    if !is_no_archive && !is_stray {
        return Err(error);
    }
    if is_named_as_mod || is_stray {
        assembly.problems.push(error);
    }
    Ok(())
}

fn add_archive(assembly: &mut Assembly<'_>, path: &Path) -> Result<()> {
    let archive = assembly.open_archive(path, OpenArchive::of_either_kind)?;
    if archive.origin.kind() == OriginKind::ZipFile {
        let stem = name::fold_case(&path.file_stem().unwrap_or_default().to_string_lossy());
        match &archive.layer.children("")?[..] {
            [Row { name, kind: RowKind::Folder }] if name::fold_case(name) == stem => {
                assembly.placement.subtree = name::join(name, &assembly.placement.subtree);
            }
            _ => {}
        }
    }
    assembly.add_archive(archive)
}
