//! A whole tree, in the order of an archive's table.

use std::fs;
use std::path::PathBuf;

use super::{Item, Tree, Walk};
use crate::error::{Context, Error, ErrorKind, Result, quoted, quoted_path};
use crate::format::MAX_COUNT;
use crate::name::{self, Glob};
use crate::sys::Stat;

/// A file or an empty folder on disk that gets a descriptor.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Its name within the folder that is packed.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Whether it is an empty folder.
    pub is_dir: bool,
}

impl Listed {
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
        is_alone.then(|| Self { name: name.to_owned(), path: path.to_owned(), is_dir: true })
    }
}

/// Takes the error of one item, and returns it if the listing must stop there.
type OnError<'a> = dyn FnMut(Error) -> Result<()> + 'a;

impl Tree {
    /// Everything that gets a descriptor, sorted by name. No file is opened or asked its size.
    pub fn list(&self) -> Result<Vec<Listed>> {
        Ok(self.list_with_skipped(&mut Err)?.0)
    }

    /// The same, and the folders that were filtered out whole. An item that has an error is left
    /// out, unless `on_error` returns the error.
    pub fn list_with_skipped(
        &self,
        on_error: &mut OnError<'_>,
    ) -> Result<(Vec<Listed>, Vec<PathBuf>)> {
        let mut walk = self.walk(&self.top(), usize::MAX);
        let mut items = self.sorted(&mut walk, on_error)?;
        items.retain(Item::has_descriptor);
        let to_source = |Item { name, path, is_dir, .. }| Listed { name, path, is_dir };
        Ok((items.into_iter().map(to_source).collect(), walk.skipped))
    }

    /// Whether the folder is still waiting to be filled. Leaving `include` aside, each of its files
    /// is then clutter, excluded, or a placeholder such as `.gitkeep`.
    pub fn has_only_placeholders(&self) -> bool {
        let mut whole = self.clone();
        whole.filter.include.clear();
        let is_placeholder = |item: Item| item.is_dir || name::base(&item.name).starts_with('.');
        whole.walk(&whole.top(), usize::MAX).all(|item| item.is_ok_and(is_placeholder))
    }

    /// The items directly inside `folder` that an archive would have, sorted by name.
    pub fn children(&self, folder: &Item, on_error: &mut OnError<'_>) -> Result<Vec<Item>> {
        let mut items = self.sorted(&mut self.walk(folder, 1), on_error)?;
        items.retain(|item| self.would_pack(item));
        Ok(items)
    }

    fn sorted(&self, walk: &mut Walk<'_>, on_error: &mut OnError<'_>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for item in walk {
            match item {
                Ok(item) => items.push(item),
                Err(error) => on_error(error)?,
            }
            // This stops links that multiply a tree. The limit is doubled since folders count here.
            if items.len() > 2 * MAX_COUNT {
                let why = "holds more than the 4,000,000 files that an archive can";
                return Err(Error::about(ErrorKind::TooLarge, &self.root, why));
            }
        }
        sort_distinct(&mut items, on_error)?;
        Ok(items)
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

/// Sorts by name, and reports two items that have the same one.
fn sort_distinct(items: &mut Vec<Item>, on_error: &mut OnError<'_>) -> Result<()> {
    crate::sort::by(items, |a, b| a.name.cmp(&b.name));
    for pair in items.windows(2).filter(|pair| pair[0].name == pair[1].name) {
        let why = format!(
            "and {} are the same name in two Unicode forms; rename or remove one",
            quoted_path(&pair[1].path)
        );
        on_error(Error::about(ErrorKind::InvalidName, &pair[0].path, &why))?;
    }
    items.dedup_by(|a, b| a.name == b.name);
    Ok(())
}
