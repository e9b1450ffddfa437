//! Listings merged over the layers, so that they agree with lookups.

use std::collections::HashSet;
use std::sync::Arc;

use super::stack::Stack;
use crate::layer::{Node, Origin};
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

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
    pub fn read_dir(self: &Arc<Self>, folder: &str) -> Result<Vec<DirEntry>> {
        if !folder.is_empty() {
            if let (Node::File(_), origin) = self.require(folder)? {
                let message = format!("{} is a file in {origin}, not a folder", quoted(folder));
                return Err(Error::new(ErrorKind::NotADirectory, message));
            }
        }
        let mut entries = Vec::new();
        let mut higher = HashSet::new();
        for layer in &self.layers {
            let spellings = if self.ignore_case && !folder.is_empty() {
                layer.spellings(folder)?
            } else {
                vec![folder.to_owned()]
            };
            let start = entries.len();
            for folder in &spellings {
                for (base, is_dir) in layer.children(folder)? {
                    if !higher.contains(&self.comparable(&base)) {
                        let name = name::join(folder, &base);
                        entries.push(DirEntry { name, is_dir, origin: layer.origin().clone() });
                    }
                }
            }
            higher.extend(entries[start..].iter().map(|entry| self.comparable(entry.bare_name())));
        }
        entries.sort_unstable_by(|a, b| a.bare_name().cmp(b.bare_name()));
        Ok(entries)
    }

    pub fn files(&self) -> Result<Vec<String>> {
        let mut files = Vec::new();
        let mut higher = HashSet::new();
        for (position, layer) in self.layers.iter().enumerate() {
            let start = files.len();
            for name in layer.files()? {
                if !higher.contains(&self.comparable(&name))
                    && !self.is_shadowed(&name, position)?
                {
                    files.push(name);
                }
            }
            higher.extend(files[start..].iter().map(|name| self.comparable(name)));
        }
        files.sort_unstable();
        Ok(files)
    }

    /// Whether a layer above the one at `position` has something of this name, such as a folder.
    pub(super) fn is_shadowed(&self, name: &str, position: usize) -> Result<bool> {
        for layer in &self.layers[..position] {
            if self.find_in(layer.as_ref(), name)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
