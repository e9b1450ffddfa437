//! The guard that keeps a temporary file on disk while a program uses its path.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::copy::TempCopy;
use crate::layer::Origin;
use pak_base::error::{Context, Result};
use pak_base::sys;

/// A file or folder on disk. If it is temporary, it stays for as long as this guard or a clone of
/// it does, even after its manager is dropped.
#[derive(Clone)]
pub struct ResourceFile {
    name: String,
    origin: Origin,
    path: PathBuf,
    copy: Option<Arc<TempCopy>>,
}

impl ResourceFile {
    pub(super) fn loose(name: String, origin: Origin, path: PathBuf) -> Self {
        Self { name, origin, path, copy: None }
    }

    pub(super) fn temporary(
        name: String,
        origin: Origin,
        path: PathBuf,
        copy: Arc<TempCopy>,
    ) -> Self {
        Self { name, origin, path, copy: Some(copy) }
    }

    /// The absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path from [the executable's folder](crate::exe_dir). On another Windows drive, where
    /// there is no such path, it is the absolute one.
    pub fn relative_path(&self) -> Result<PathBuf> {
        let mut exe_dir = sys::exe_dir()?;
        // On Unix `..` leads to the parent of a link's target, so links must be resolved first.
        if cfg!(unix) {
            exe_dir = exe_dir.canonicalize().context("follow", &exe_dir)?;
        }
        Ok(relative(&self.path, &exe_dir))
    }

    /// The asset's full name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The layer that answered. For a folder, that is the highest layer that has it.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether it is a temporary copy, as opposed to a loose file or folder of a layer.
    pub fn is_temporary(&self) -> bool {
        self.copy.is_some()
    }
}

fn relative(path: &Path, from: &Path) -> PathBuf {
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    if relative.as_os_str().is_empty() { ".".into() } else { relative }
}

impl AsRef<Path> for ResourceFile {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl fmt::Debug for ResourceFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ResourceFile")
            .field("name", &self.name)
            .field("path", &self.path)
            .field("origin", &self.origin)
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_go_up_only_as_far_as_needed() {
        let from_game = |path| relative(Path::new(path), Path::new("/opt/game"));
        assert_eq!(from_game("/opt/game/mods/a"), Path::new("mods/a"));
        assert_eq!(from_game("/opt/games/a"), Path::new("../games/a"));
        assert_eq!(from_game("/tmp/a"), Path::new("../../tmp/a"));
        assert_eq!(from_game("/opt/game"), Path::new("."));
    }
}
