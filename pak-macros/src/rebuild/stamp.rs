//! Stamps: files that put any path, even a folder's, on Cargo's list of a crate's dependencies.
//!
//! Cargo splits rustc's list at any Unicode white space, and rustc escapes only the plain space. So
//! if a crate includes one real, empty file at `<staging>/stamp<EM SPACE>web/dist`, Cargo sees two
//! dependencies: `<staging>/stamp`, and `web/dist`, which it counts from the workspace's root. The
//! slashes in the second half make ordinary folders inside the staging folder.

use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf, Prefix};
use std::time::SystemTime;
use std::{env, fs, io};

use super::paths::{is_misread, relative_to};
use crate::staging::{create, long_ago};

const SEPARATOR: char = '\u{2003}';
/// Cargo reads this as a plain space. A real one in a file's name would be a danger: given
/// `target/.../game src`, `find target | xargs rm -rf` also deletes `src`.
const ESCAPED_SPACE: &str = "\\\u{2003}";

/// Makes a stamp for the absolute `path` in the new folder `home`. Returns the file to include,
/// relative to `home`. That has this `date`, which Cargo sees only if it does not split the path.
pub(super) fn make(home: &Path, path: &Path, date: SystemTime) -> io::Result<String> {
    let second_half = spell(&shorten(path, &env::current_dir()?)?)?;
    // Start deep enough that no `..` climbs out of `home`.
    let mut first_half: PathBuf = (0..levels_climbed(second_half.as_ref())).map(|_| "_").collect();
    fs::create_dir_all(home.join(&first_half))?;
    first_half.push("stamp");
    create(&home.join(&first_half), b"", long_ago())?;

    let whole = format!("{}{SEPARATOR}{second_half}", first_half.display());
    let mut reached = home.to_owned();
    for component in Path::new(&whole).components() {
        fs::create_dir_all(&reached)?;
        match component {
            Component::Normal(name) => reached.push(name),
            _ => _ = reached.pop(),
        }
        if !reached.starts_with(home) {
            return Err(io::Error::other("its path leaves the staging folder"));
        }
    }
    create(&reached, b"", date)?;
    Ok(whole)
}

/// `path` as seen from rustc's working directory, so that a stamp repeats as little of it as it can.
fn shorten(path: &Path, working_dir: &Path) -> io::Result<PathBuf> {
    // The result must end in a name, since that becomes the name of the stamp's file.
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::Error::other("its path does not end in a name"));
    };
    if cfg!(unix) || parent.starts_with(working_dir) {
        Ok(relative_to(working_dir, parent).join(name))
    } else if drive(path) == drive(working_dir) {
        // Windows drops the dots from the end of a name such as `stamp<EM SPACE>..`.
        Ok(without_drive(path))
    } else {
        Err(io::Error::other("it is on another drive than the workspace"))
    }
}

/// `path` as text that Cargo reads back whole.
fn spell(path: &Path) -> io::Result<String> {
    let text = path.to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
    if text.ends_with([' ', '\\']) || is_misread(text) {
        return Err(io::Error::other("its path has unusual white space"));
    }
    Ok(text.replace(' ', ESCAPED_SPACE))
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

/// Turns `C:\assets` into `\assets`, since a file's name cannot hold a colon.
fn without_drive(path: &Path) -> PathBuf {
    let is_step = |it: &Component<'_>| matches!(it, Component::Normal(_) | Component::ParentDir);
    let mut rooted = PathBuf::from(MAIN_SEPARATOR_STR);
    rooted.extend(path.components().filter(is_step));
    rooted
}

/// How many folders above its start `path` gets at its highest.
fn levels_climbed(path: &Path) -> usize {
    let (mut depth, mut climbed) = (0_usize, 0);
    for component in path.components() {
        match component {
            Component::ParentDir if depth == 0 => climbed += 1,
            Component::ParentDir => depth -= 1,
            Component::Normal(_) => depth += 1,
            _ => {}
        }
    }
    climbed
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_file_lands_inside_however_far_the_path_climbs() {
        let scratch = test_support::Tree::empty();
        for (number, path) in ["/a b/c", "/a/../../../b", "/../../x/../../y"].iter().enumerate() {
            let home = scratch.join(&format!("deep/er/{number}"));
            let whole = make(&home, Path::new(path), long_ago()).unwrap();
            let file = fs::canonicalize(home.join(&whole)).unwrap();
            assert!(file.starts_with(home.canonicalize().unwrap()));
            let (stamp, named) = whole.split_once(SEPARATOR).unwrap();
            assert_eq!(fs::metadata(home.join(stamp)).unwrap().modified().unwrap(), long_ago());
            assert!(named.replace(ESCAPED_SPACE, " ").ends_with(path), "{named}");
        }
    }

    #[test]
    fn only_what_the_working_directory_lacks_is_repeated() {
        for (path, short) in [("/a/b/c/d", "c/d"), ("/a/x", "../x"), ("/a/b", "../b")] {
            assert_eq!(shorten(path.as_ref(), "/a/b".as_ref()).unwrap(), Path::new(short));
        }
    }

    #[test]
    fn what_cargo_would_misread_is_refused() {
        for path in ["a\tb", "a\nb", "a\u{a0}b", "a ", "a\\"] {
            assert!(spell(Path::new(path)).is_err(), "{path:?}");
        }
    }
}
