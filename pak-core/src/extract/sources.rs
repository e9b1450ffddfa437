//! What can be extracted: an embedded folder, an archive in memory, and a resolver.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Table;
use pak_base::name::{self, Alphabet};

use super::Extractor;
use crate::embedded::EmbeddedPak;
use crate::layer::Key;
use crate::read::{Catalog, Contents, FileInfo, Inventory, MemoryFile, Pak};
use crate::resolve::{Purpose, Resolver, Stack};

#[cfg(feature = "extract")]
impl EmbeddedPak {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    #[doc(alias = "extract", alias = "unpack")]
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options. A debug build reads the asset folder, as `read` does.
    pub fn extractor<'a>(&self) -> Extractor<'a> {
        let parts = self.0;
        Extractor::new(match parts.source {
            Some(source) => (source.reader.catalog)(self),
            None => {
                Arc::new(InMemory { pak: self.pak(), alphabet: parts.alphabet, is_trusted: true })
            }
        })
    }
}

#[cfg(feature = "extract")]
impl<'a> Pak<'a> {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options.
    pub fn extractor(&self) -> Extractor<'a> {
        let alphabet = Alphabet::UNICODE;
        Extractor::new(Arc::new(InMemory { pak: *self, alphabet, is_trusted: false }))
    }
}

#[cfg(feature = "extract")]
impl Resolver {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options. It writes what [`read_dir`](Self::read_dir) shows, so a
    /// file hides a lower layer's folder of the same name.
    pub fn extractor<'a>(&self) -> Extractor<'a> {
        Extractor::new(self.stack())
    }
}

struct InMemory<'a> {
    pak: Pak<'a>,
    alphabet: Alphabet,
    is_trusted: bool,
}

impl Catalog for InMemory<'_> {
    fn list(&self) -> Result<Inventory> {
        let stored_size = (!self.is_trusted).then_some(self.pak.as_bytes().len() as u64);
        Ok(inventory_of(self.pak.table(), stored_size))
    }

    fn find(&self, typed: &str) -> Result<String> {
        let name = self.alphabet.normalize(typed)?;
        if self.pak.contains(&name) {
            return Ok(name);
        }
        let names: Vec<_> = self.pak.descriptors().map(|row| row.name()).collect();
        let hint = self.alphabet.suggestion(&name, &names);
        Err(Error::new(ErrorKind::NotFound, format!("{} was not found{hint}", quoted(&name))))
    }

    fn open(&self, name: &str) -> Result<Box<dyn Contents + '_>> {
        let entry = self.pak.get(name).expect("the file was listed");
        Ok(MemoryFile::borrowed(entry).decoded(entry))
    }
}

pub(super) fn inventory_of(table: Table<'_>, stored_size: Option<u64>) -> Inventory {
    let mut items = Vec::with_capacity(table.len());
    for row in table.iter() {
        items.push((row.name().to_owned(), (!row.is_dir()).then(|| FileInfo::of(row))));
    }
    Inventory { items, stored_size }
}

impl Catalog for Stack {
    fn list(&self) -> Result<Inventory> {
        let (mut items, mut archives, mut stored_size) = (Vec::new(), HashSet::new(), 0u64);
        let mut unvisited = self.read_dir("")?;
        while let Some(item) = unvisited.pop() {
            if item.is_dir() {
                let inside = self.read_dir(item.name())?;
                items.extend(inside.is_empty().then(|| (item.name().to_owned(), None)));
                unvisited.extend(inside);
                continue;
            }
            let found = self.require_file(Key::new(item.name()), Purpose::Look)?;
            let info = found.file.info();
            stored_size = stored_size.saturating_add(match info.archive_size {
                Some(size) if archives.insert(found.origin().clone()) => size,
                Some(_) => 0,
                None => info.size,
            });
            items.push((item.name().to_owned(), Some(info)));
        }
        Ok(Inventory { items, stored_size: Some(stored_size) })
    }

    fn find(&self, typed: &str) -> Result<String> {
        let name = name::normalize(typed)?;
        if !name.is_empty() {
            self.require(Key::new(&name))?;
        }
        self.respell(&name)
    }

    fn open(&self, name: &str) -> Result<Box<dyn Contents + '_>> {
        Ok(self.require_file(Key::new(name), Purpose::Read)?.file.into_contents())
    }
}
