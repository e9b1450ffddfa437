//! Listings of a folder and of all files, which agree with lookups.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sort};

use super::Asset;
use super::precedence::{Item, merge};
use super::spellings::Spellings;
use super::stack::{Purpose, Stack, is_removed_folder};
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
        let positions: Vec<_> = self.index.candidates(Key::new(folder)).collect();
        for item in children(&self.layers, &positions, folder, &mut spellings)? {
            let origin = item.origin(&self.layers).clone();
            entries.push(DirEntry {
                name: spellings.apply(item.name),
                is_dir: item.is_dir,
                origin,
            });
        }
        sort::by(&mut entries, |a, b| a.bare_name().cmp(b.bare_name()));
        Ok(entries)
    }

    /// Every file that a lookup would find, in bytewise order.
    pub fn files(&self) -> Result<Vec<Item>> {
        let mut spellings = Spellings::default();
        let all: Vec<_> = (0..self.layers.len()).collect();
        let mut files = merge(&self.layers, &all, &Mounted::rows, &mut spellings)?;
        files.retain(|item| !item.is_dir);
        for file in &mut files {
            file.name = spellings.apply(std::mem::take(&mut file.name));
        }
        sort::by(&mut files, |a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    /// Reads one of [`files`](Self::files), under the name that it has there. `None` if it is gone.
    pub(super) fn read_listed(&self, name: String) -> Result<Option<Asset>> {
        let Some(mut found) = self.file(&name, Purpose::Read)? else { return Ok(None) };
        if found.file.name() != name {
            found.file = found.file.renamed(name);
        }
        self.load(found).map(Some)
    }

    /// `name` as listings spell it.
    pub fn respell(&self, name: &str) -> Result<String> {
        Ok(self.spellings_along(name)?.apply(name.to_owned()))
    }

    /// The spellings of `name` and of the folders that hold it.
    fn spellings_along(&self, name: &str) -> Result<Spellings> {
        let mut spellings = Spellings::default();
        for prefix in name::folders_above(name).chain([name]).filter(|_| self.ignore_case) {
            let mut layers = self.layers_for(Key::new(prefix));
            while let Some((position, layer)) = layers.next()? {
                layer.spellings(prefix)?.iter().for_each(|it| spellings.note(it, position));
            }
        }
        Ok(spellings)
    }
}

/// Whether `layers`, of which the highest is first, show nothing inside `folder`.
pub(crate) fn is_empty_folder(layers: &[Mounted], folder: &str) -> Result<bool> {
    let all: Vec<_> = (0..layers.len()).collect();
    Ok(children(layers, &all, folder, &mut Spellings::default())?.is_empty())
}

/// What the layers at `positions` show directly inside `folder`, in no useful order.
fn children(
    layers: &[Mounted],
    positions: &[usize],
    folder: &str,
    spellings: &mut Spellings,
) -> Result<Vec<Item>> {
    let (depth, mut children) = (name::segments(folder).count(), Vec::new());
    for item in merge(layers, positions, &|layer| layer.children(folder), spellings)? {
        let is_child = name::folders_above(&item.name).count() == depth;
        if is_child && !(item.is_dir && is_removed_folder(layers, item.position, &item.name)?) {
            children.push(item);
        }
    }
    Ok(children)
}
