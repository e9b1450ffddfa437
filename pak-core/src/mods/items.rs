//! Telling the mods and patches in a folder from what else lies there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::{sort, sys, walk};

use crate::mount::is_exhaustion;

/// A file with one of these extensions was meant to be a mod, so it is a problem if it is not one.
pub(super) const MOD_EXTENSIONS: &[&str] = &["pak", "zip"];
/// Kinds of archive that mods come in, and that a player must unpack.
const UNSUPPORTED_EXTENSIONS: &[&str] = &["rar", "7z", "tar", "gz", "tgz", "xz"];
/// Documents that are zip files inside, and downloads that are not finished.
const NON_MOD_EXTENSIONS: &[&str] =
    &["docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "part", "crdownload"];
/// What players and mod managers add to the name of a file or folder to switch it off.
const DISABLED_EXTENSIONS: &[&str] = &["disabled", "bak"];
/// The same, but only after `.pak` or `.zip`, as these can also end an ordinary name.
const DISABLED_ARCHIVE_EXTENSIONS: &[&str] = &["off", "old", "orig", "backup"];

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

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Whether an item's name alone shows that it is not to be loaded.
pub(super) fn is_passed_over(path: &Path) -> bool {
    let was_archive = has_extension(&path.with_extension(""), MOD_EXTENSIONS);
    walk::is_clutter(path.file_name().unwrap_or_default().as_encoded_bytes())
        || path.ends_with("__MACOSX")
        || has_extension(path, DISABLED_EXTENSIONS)
        || (has_extension(path, DISABLED_ARCHIVE_EXTENSIONS) && was_archive)
        || (has_extension(path, NON_MOD_EXTENSIONS) && !path.is_dir())
}

/// Turns the failure to open `path` into a problem, or into nothing, if it is not a mod at all.
/// A mod that is broken stays an error.
pub(super) fn forgive_non_mod(error: Error, path: &Path, problems: &mut Vec<Error>) -> Result<()> {
    let is_named_like_a_mod = has_extension(path, MOD_EXTENSIONS);
    let is_not_an_archive = matches!(error.kind(), ErrorKind::Foreign | ErrorKind::InvalidInput);
    if is_not_an_archive && has_extension(path, UNSUPPORTED_EXTENSIONS) {
        let why = "is a kind of archive that cannot be mounted; unpack it";
        problems.push(Error::about(ErrorKind::Foreign, path, why));
        return Ok(());
    }
    if is_not_an_archive {
        problems.extend(is_named_like_a_mod.then_some(error));
        return Ok(());
    }
    // A dangling link, or something that may not be read and does not look like a mod.
    let looks_like_a_mod = is_named_like_a_mod || (path.is_dir() && !path.ends_with("lost+found"));
    let is_forbidden = error.io_kind() == io::ErrorKind::PermissionDenied;
    if !is_exhaustion(&error) && (!path.exists() || (is_forbidden && !looks_like_a_mod)) {
        problems.push(error);
        return Ok(());
    }
    Err(error)
}
