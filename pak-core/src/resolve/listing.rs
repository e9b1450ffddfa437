//! Listings merged over the layers, so that they agree with lookups.
//!
//! Each layer is listed once, and nothing is looked up afterwards. So the time follows the number
//! of names, and a file that comes or goes meanwhile cannot hide a lower copy.

use std::collections::HashSet;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

use super::stack::Stack;
use crate::layer::{Key, Node, Origin, Row, RowKind};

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
    pub fn require_folder(&self, folder: &str) -> Result<()> {
        if !folder.is_empty() {
            if let (layer, Node::File(_)) = self.require(Key::new(folder))? {
                let (folder, origin) = (quoted(folder), &layer.origin);
                let message = format!("{folder} is a file in {origin}, not a folder");
                return Err(Error::new(ErrorKind::NotADirectory, message));
            }
        }
        Ok(())
    }

    pub fn read_dir(&self, folder: &str) -> Result<Vec<DirEntry>> {
        self.require_folder(folder)?;
        let (mut entries, mut higher) = (Vec::new(), HashSet::new());
        for layer in &self.layers {
            let rows = layer.children(folder)?;
            for Row { name, kind } in &rows {
                if *kind != RowKind::Removal
                    && !higher.contains(&*self.comparable(name::base(name)))
                {
                    let (name, is_dir) = (name.clone(), *kind == RowKind::Folder);
                    entries.push(DirEntry { name, is_dir, origin: layer.origin.clone() });
                }
            }
            if layer.hides(folder)? {
                break;
            }
            higher
                .extend(rows.iter().map(|row| self.comparable(name::base(&row.name)).into_owned()));
        }
        entries.sort_unstable_by(|a, b| a.bare_name().cmp(b.bare_name()));
        Ok(entries)
    }

    pub fn files(&self) -> Result<Vec<String>> {
        let mut files: Vec<_> = self.files_by_layer()?.into_iter().flatten().collect();
        files.sort_unstable();
        Ok(files)
    }

    /// For each layer, the files that it answers for.
    pub fn files_by_layer(&self) -> Result<Vec<Vec<String>>> {
        let (mut taken, mut removed) = (HashSet::new(), HashSet::new());
        let mut answered = Vec::new();
        for (position, layer) in self.layers.iter().enumerate() {
            let rows = layer.rows()?;
            let is_seen = |row: &&Row| {
                let name = &*self.comparable(&row.name);
                let mut covering = [""].into_iter().chain(name::folders_above(name)).chain([name]);
                row.kind == RowKind::File
                    && !taken.contains(name)
                    && (removed.is_empty() || !covering.any(|it| removed.contains(it)))
            };
            answered.push(rows.iter().filter(is_seen).map(|row| row.name.clone()).collect());
            if position + 1 == self.layers.len() {
                break;
            }

            let mut previous = "";
            for Row { name, kind } in &rows {
                let ends = name::new_folder_ends(previous.as_bytes(), name.as_bytes());
                taken.extend(ends.map(|end| self.comparable(&name[..end]).into_owned()));
                let own = if *kind == RowKind::Removal { &mut removed } else { &mut taken };
                own.insert(self.comparable(name).into_owned());
                previous = name;
            }
        }
        Ok(answered)
    }
}
