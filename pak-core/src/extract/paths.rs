//! Where a name leads in the destination, and whether this system can have it.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sys};

use super::select::Output;

/// Whether names that differ only in case are, by default, the same file on this system.
const FILE_SYSTEM_IGNORES_CASE: bool = cfg!(any(windows, target_vendor = "apple"));

/// The destination as the system takes it. An empty path is the working directory.
pub(super) fn root(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// The path of a name inside `root`. A folder's name may end in `/`.
pub(super) fn path_of(root: &Path, name: &str) -> Result<PathBuf> {
    let name = name.strip_suffix('/').unwrap_or(name);
    let path = name::to_path(root, name)?;
    let is_too_long = |text: &str| text.len() > sys::MAX_SEGMENT_LEN;
    if cfg!(unix) && is_too_long(name) && name.split('/').any(is_too_long) {
        let why = "has a name longer than the 255 bytes that a file system allows";
        return Err(Error::about(ErrorKind::InvalidName, &path, why));
    }
    Ok(path)
}

/// What is at `path`, without following a link there.
pub(super) fn look_at(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(cause) if sys::is_absent(&cause) => Ok(None),
        Err(cause) => Err(Error::io("look at", path, &cause)),
    }
}

/// Fails if `root` is no folder, or if two outputs are one name on this system.
pub(super) fn check(root: &Path, outputs: &[Output]) -> Result<()> {
    if root.exists() && !root.is_dir() {
        return Err(Error::about(ErrorKind::NotADirectory, root, "is a file, not a folder"));
    }
    if !FILE_SYSTEM_IGNORES_CASE {
        return Ok(());
    }
    let (mut by_folded_name, mut previous) = (HashMap::new(), "");
    for Output { name, .. } in outputs {
        let folder_ends = name::new_folder_ends(previous.as_bytes(), name.as_bytes());
        for end in folder_ends.chain((!name.ends_with('/')).then_some(name.len())) {
            let name = &name[..end];
            if let Some(other) = by_folded_name.insert(name::fold_case(name), name) {
                let why = format!("would also be {}, as case is ignored here", quoted(other));
                return Err(Error::about(ErrorKind::AlreadyExists, &path_of(root, name)?, &why));
            }
        }
        previous = name;
    }
    Ok(())
}

/// The folders that lead to a name, each with a state. It meets each folder once, as long
/// as the names in a folder come one after another.
pub(super) struct Ancestors<'a, T>(Vec<(&'a str, T)>);

impl<'a, T> Ancestors<'a, T> {
    pub fn new(root: T) -> Self {
        Self(vec![("", root)])
    }

    /// The state of the folder that holds the file `name`, or of `name` itself if it ends in `/`.
    /// For each new folder on the way, `enter` gets its name and its parent's state.
    pub fn descend(
        &mut self,
        name: &'a str,
        mut enter: impl FnMut(&'a str, &T) -> Result<T>,
    ) -> Result<&T> {
        let mut depth = self.0.iter().take_while(|(folder, _)| name.starts_with(folder)).count();
        self.0.truncate(depth);
        let known = self.0[depth - 1].0;
        for end in name::new_folder_ends(known.as_bytes(), name.as_bytes()) {
            let state = enter(&name[..end], &self.0[depth - 1].1)?;
            self.0.push((&name[..=end], state));
            depth += 1;
        }
        Ok(&self.0[depth - 1].1)
    }
}
