//! Telling the mods and patches in a folder from what else lies there.

use std::fs;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::{sort, sys, walk};

use crate::mount::is_exhaustion;

/// A file with one of these extensions was meant to be a mod, so it is a problem if it is not one.
pub(super) const MOD_EXTENSIONS: &[&str] = &["pak", "zip"];
/// Kinds of archive that mods come in, and that a player must unpack.
const UNSUPPORTED_EXTENSIONS: &[&str] = &["rar", "7z", "tar", "gz", "tgz", "xz"];
/// Documents that are zip files inside.
const DOCUMENT_EXTENSIONS: &[&str] = &["docx", "xlsx", "pptx", "odt", "ods", "odp", "epub"];
/// What browsers, download managers and updaters add to a name until they have finished writing.
const UNFINISHED_EXTENSIONS: &[&str] = &[
    "part",
    "partial",
    "filepart",
    "download",
    "downloading",
    "crdownload",
    "opdownload",
    "incomplete",
    "temp",
    "tmp",
    "!qb",
    "!ut",
];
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
pub(super) fn is_ignored(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let is_unfinished = has_extension(path, UNFINISHED_EXTENSIONS);
    // This may be a folder, as Safari's `mod.zip.download` is.
    let was_archive = has_extension(&path.with_extension(""), MOD_EXTENSIONS)
        && (is_unfinished || has_extension(path, DISABLED_ARCHIVE_EXTENSIONS));
    // rsync writes to a hidden file.
    let is_hidden = name.starts_with(b".") && !has_extension(path, MOD_EXTENSIONS);
    let is_other_file = is_unfinished || is_hidden || has_extension(path, DOCUMENT_EXTENSIONS);
    walk::is_clutter(name)
        || path.ends_with("__MACOSX")
        || has_extension(path, DISABLED_EXTENSIONS)
        || is_from_tempfile(name)
        || was_archive
        || (is_other_file && !path.is_dir())
}

/// Whether `name` ends in `.tmp` and six random characters, as the `tempfile` crate's names do.
fn is_from_tempfile(name: &[u8]) -> bool {
    name.split_last_chunk::<6>().is_some_and(|(start, random)| {
        start.ends_with(b".tmp") && random.iter().all(u8::is_ascii_alphanumeric)
    })
}

/// Turns the failure to open `path` into a problem, or into nothing, unless `path` is certainly a
/// mod. No list has every name that a program may give to a file that it is still writing.
pub(super) fn forgive_non_mod(error: Error, path: &Path, problems: &mut Vec<Error>) -> Result<()> {
    let is_named_like_a_mod = has_extension(path, MOD_EXTENSIONS);
    let is_a_mod = is_named_like_a_mod || (path.is_dir() && !path.ends_with("lost+found"));
    let is_not_an_archive = matches!(error.kind(), ErrorKind::Foreign | ErrorKind::InvalidInput);
    if is_not_an_archive && has_extension(path, UNSUPPORTED_EXTENSIONS) {
        let why = "is a kind of archive that cannot be mounted; unpack it";
        problems.push(Error::about(ErrorKind::Foreign, path, why));
    } else if is_not_an_archive {
        problems.extend(is_named_like_a_mod.then_some(error));
    } else if is_exhaustion(&error) || (is_a_mod && path.exists()) {
        return Err(error);
    } else {
        problems.push(error);
    }
    Ok(())
}
