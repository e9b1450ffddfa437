//! A whole tree, in the order of an archive's table.

use std::path::PathBuf;

use super::{Item, Tree, Walk};
use crate::error::{Error, ErrorKind, Result, quoted_path};
use crate::format::MAX_COUNT;

/// A file or an empty folder on disk that gets a descriptor.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Its name within the folder that is packed.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Whether it is an empty folder.
    pub is_dir: bool,
    /// Whether it is named like a secret, and `keep` does not cover it.
    pub is_secret: bool,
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
        let to_source = |Item { name, path, is_dir, state }| Listed {
            name,
            path,
            is_dir,
            is_secret: state.is_secret(),
        };
        Ok((items.into_iter().map(to_source).collect(), walk.skipped))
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
