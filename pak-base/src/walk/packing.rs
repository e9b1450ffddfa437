//! What only a writer asks about a folder's items.

use std::fs;
use std::path::{Path, PathBuf};

use super::filter::is_secret_name;
use super::{Item, Listed, Tree};
use crate::error::{Context, Error, ErrorKind, Result, quoted};
use crate::name::{self, Glob};
use crate::sys::Stat;

impl Listed {
    /// A file that no walk has found.
    pub fn file(name: String, path: PathBuf) -> Self {
        let is_secret = is_secret_name(name::base(&name), false)
            || name::folders_above(&name).any(|folder| is_secret_name(name::base(folder), true));
        Self { name, path, is_dir: false, is_secret }
    }

    /// An empty folder that no walk has found.
    pub fn folder(name: String, path: PathBuf) -> Self {
        Self { name, path, is_dir: true, is_secret: false }
    }

    /// Asks the file system about it. A folder gets the default, as nothing about one is recorded.
    pub fn stat(&self) -> Result<Stat> {
        if self.is_dir {
            return Ok(Stat::default());
        }
        Ok(Stat::new(&fs::metadata(&self.path).context("read", &self.path)?))
    }

    /// The empty folder that would be here without this file, if any.
    pub fn folder_if_alone(&self) -> Option<Self> {
        let (name, path) = (self.name.rsplit_once('/')?.0, self.path.parent()?);
        let is_alone = fs::read_dir(path).ok()?.nth(1).is_none();
        is_alone.then(|| Self::folder(name.to_owned(), path.to_owned()))
    }

    /// Whether it is an empty folder, or a file that only makes version control keep a folder.
    pub fn is_placeholder(&self) -> bool {
        self.is_dir || is_placeholder_file(&self.name, &self.path)
    }
}

fn is_placeholder_file(name: &str, path: &Path) -> bool {
    match name::base(name) {
        ".gitkeep" | ".keep" | ".gitignore" => true,
        // A mod may have nothing but removal markers.
        base if base.starts_with(".wh.") => false,
        base => base.starts_with('.') && fs::metadata(path).is_ok_and(|file| file.len() == 0),
    }
}

impl Tree {
    /// Whether the folder is still waiting to be filled. Leaving `include` aside, each of its files
    /// is then clutter, excluded, or a placeholder such as `.gitkeep`.
    pub fn has_only_placeholders(&self) -> bool {
        let mut whole = self.clone();
        whole.filter.include.clear();
        let is_placeholder =
            |item: Item| item.is_dir || is_placeholder_file(&item.name, &item.path);
        whole.walk(&whole.top(), usize::MAX).all(|item| item.is_ok_and(is_placeholder))
    }

    /// Refuses an `include` pattern that covers none of `sources`: it is most likely a typo.
    pub fn check_includes(&self, sources: &[Listed]) -> Result<(), (usize, Error)> {
        for (position, include) in self.filter.include.iter().enumerate() {
            let pattern = Glob::of(include);
            let is_covered = |source: &Listed| {
                pattern.covers(&source.name) || pattern.matches(&source.name, source.is_dir)
            };
            if !sources.iter().any(is_covered) {
                let why = format!(
                    "has nothing for the `include` pattern {}; correct or remove the pattern",
                    quoted(include.as_str())
                );
                return Err((position, Error::about(ErrorKind::InvalidInput, &self.root, &why)));
            }
        }
        Ok(())
    }
}
