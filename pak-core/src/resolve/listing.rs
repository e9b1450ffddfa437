//! Listings of a folder and of all files, which agree with lookups.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sort};

use super::merge::{Item, merge};
use super::spellings::Spellings;
use super::stack::Stack;
use crate::layer::{Key, Mounted, Node, Origin};

/// A file or folder directly inside a folder of a [`Resolver`](super::Resolver).
#[derive(Clone, Debug)]
pub struct DirEntry {
    name: String,
    is_dir: bool,
    origin: Origin,
}

impl DirEntry {
    /// The full name, as the resolver takes it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name within its folder.
    pub fn bare_name(&self) -> &str {
        name::base(&self.name)
    }

    /// Whether it is a folder.
    pub fn is_dir(&self) -> bool {
        self.is_dir
    }

    /// The highest layer that has it.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }
}

impl Stack {
    /// Fails unless `folder` is a folder.
    pub fn require_folder(&self, folder: &str) -> Result<()> {
        if !folder.is_empty()
            && let (layer, Node::File(_)) = self.require(Key::new(folder))?
        {
            let (folder, origin) = (quoted(folder), &layer.origin);
            let message = format!("{folder} is a file in {origin}, not a folder");
            return Err(Error::new(ErrorKind::NotADirectory, message));
        }
        Ok(())
    }

    /// See [`Resolver::read_dir`](super::Resolver::read_dir).
    pub fn read_dir(&self, folder: &str) -> Result<Vec<DirEntry>> {
        self.require_folder(folder)?;
        let (mut entries, mut spellings) = (Vec::new(), self.spellings_along(folder)?);
        for Item { name, is_dir, position, .. } in self.children(folder, &mut spellings)? {
            let origin = self.layers[position].origin.clone();
            entries.push(DirEntry { name: spellings.apply(name), is_dir, origin });
        }
        sort::by(&mut entries, |a, b| a.bare_name().cmp(b.bare_name()));
        Ok(entries)
    }

    /// Every file that a lookup would find, in bytewise order.
    pub fn files(&self) -> Result<Vec<Item>> {
        let mut spellings = Spellings::default();
        let mut files = merge(&self.layers, &Mounted::rows, &mut spellings)?;
        files.retain(|item| !item.is_dir);
        for file in &mut files {
            file.name = spellings.apply(std::mem::take(&mut file.name));
        }
        sort::by(&mut files, |a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    /// Whether the layer at `position`, which answers for `folder`, removes that folder once it is
    /// empty, and it is.
    pub(super) fn is_removed_folder(&self, position: usize, folder: &str) -> Result<bool> {
        Ok(self.layers[position].removes_if_empty(folder)?
            && self.children(folder, &mut Spellings::default())?.is_empty())
    }

    /// What is shown directly inside `folder`, in no useful order.
    fn children(&self, folder: &str, spellings: &mut Spellings) -> Result<Vec<Item>> {
        let (depth, mut children) = (name::segments(folder).count(), Vec::new());
        for item in merge(&self.layers, &|layer| layer.children(folder), spellings)? {
            let is_child = name::folders_above(&item.name).count() == depth;
            if is_child && !(item.is_dir && self.is_removed_folder(item.position, &item.name)?) {
                children.push(item);
            }
        }
        Ok(children)
    }
}
