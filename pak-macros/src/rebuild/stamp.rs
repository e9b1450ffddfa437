//! Naming any path to Cargo, by way of a file that rustc can include.
//!
//! Cargo splits rustc's list of dependencies at any Unicode white space, and rustc escapes only the
//! plain space. So one real, empty file at `<staging>/stamp<EM SPACE>/home/me/assets` is two
//! dependencies to Cargo: `<staging>/stamp`, and `/home/me/assets`. The slashes in the second half
//! make ordinary folders inside the staging folder.

use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf, Prefix};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use crate::staging::{create, long_ago};

const SEPARATOR: char = '\u{2003}';
/// A Cargo that stops splitting will see the whole-named file alone. Dated this far ahead, that
/// makes it rebuild too often, and never too seldom.
const LEAD: Duration = Duration::from_secs(3);

/// Makes the files that name `path`, in the new folder `home`. Returns the one to include.
pub(super) fn make(home: &Path, path: &Path) -> io::Result<String> {
    let second_half = spell(path)?;
    // Start deep enough that no `..` climbs out.
    let mut stamp = home.to_owned();
    stamp.extend((0..climb(Path::new(&second_half))).map(|_| "_"));
    fs::create_dir_all(&stamp)?;
    stamp.push("stamp");
    create(&stamp, b"", long_ago())?;

    let whole = format!("{}{SEPARATOR}{second_half}", stamp.display());
    let below = Path::new(&whole).strip_prefix(home).map_err(io::Error::other)?;
    let mut reached = home.to_owned();
    for component in below.components() {
        fs::create_dir_all(&reached)?;
        match component {
            Component::Normal(name) => reached.push(name),
            _ => _ = reached.pop(),
        }
        if !reached.starts_with(home) {
            return Err(io::Error::other("its path leaves the staging folder"));
        }
    }
    create(&reached, b"", SystemTime::now() + LEAD)?;
    Ok(whole)
}

/// The absolute `path` as text that can be part of another path, and that Cargo reads back whole.
/// Cargo joins it to rustc's working directory.
fn spell(path: &Path) -> io::Result<String> {
    let here = env::current_dir()?;
    let is_plain = |below: &&Path| {
        below.file_name().is_some() && below.components().all(|it| it != Component::ParentDir)
    };
    let short = match path.strip_prefix(&here).ok().filter(is_plain) {
        Some(below) => below.to_owned(),
        None if drive(path) == drive(&here) => without_drive(path),
        None => return Err(io::Error::other("it is on another drive than the workspace")),
    };
    let text = short.to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
    if text.ends_with([' ', '\\']) || text.contains(|c: char| c.is_whitespace() && c != ' ') {
        return Err(io::Error::other("its path has unusual white space"));
    }
    Ok(text.to_owned())
}

/// A Windows path's drive or share, however it is written.
fn drive(path: &Path) -> Option<Prefix<'_>> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    Some(match prefix.kind() {
        Prefix::VerbatimDisk(letter) => Prefix::Disk(letter),
        Prefix::VerbatimUNC(server, share) => Prefix::UNC(server, share),
        other => other,
    })
}

/// A drive's `:` cannot be in a name, and `\assets` means the same on the working directory's.
fn without_drive(path: &Path) -> PathBuf {
    let is_step = |it: &Component<'_>| matches!(it, Component::Normal(_) | Component::ParentDir);
    let mut rooted = PathBuf::from(MAIN_SEPARATOR_STR);
    rooted.extend(path.components().filter(is_step));
    rooted
}

/// How far above its start `path` gets.
fn climb(path: &Path) -> usize {
    let (mut depth, mut climb) = (0_usize, 0);
    for component in path.components() {
        match component {
            Component::ParentDir if depth == 0 => climb += 1,
            Component::ParentDir => depth -= 1,
            Component::Normal(_) => depth += 1,
            _ => {}
        }
    }
    climb
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_file_lands_inside_however_far_the_path_climbs() {
        let scratch = test_support::Tree::empty();
        for (number, path) in ["/a b/c", "/a/../../../b", "/../../x/../../y"].iter().enumerate() {
            let home = scratch.join(&format!("deep/er/{number}"));
            let whole = make(&home, Path::new(path)).unwrap();
            assert!(fs::canonicalize(&whole).unwrap().starts_with(home.canonicalize().unwrap()));
            let (stamp, named) = whole.split_once(SEPARATOR).unwrap();
            assert_eq!(fs::metadata(stamp).unwrap().modified().unwrap(), long_ago());
            assert_eq!(named, *path);
        }
    }

    #[test]
    fn what_cargo_would_misread_is_refused() {
        for path in ["/a\tb", "/a\nb", "/a\u{a0}b", "/a ", "/a\\"] {
            assert!(spell(Path::new(path)).is_err(), "{path:?}");
        }
    }
}
