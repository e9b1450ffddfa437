//! What can be extracted: an embedded folder, an archive in memory, and a resolver.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::Result;
use pak_base::format::Table;
use pak_base::name::{self, Alphabet};

use super::Extractor;
use super::workers::Threads;
use crate::embedded::{EmbeddedPak, Parts};
use crate::layer::Key;
use crate::read::{CHUNK, Catalog, FileInfo, MemoryFile, Pak, Sink, Summary, Visit};
use crate::resolve::{Purpose, Resolver, Stack};

#[cfg(feature = "extract")]
impl EmbeddedPak {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    #[doc(alias = "extract", alias = "unpack")]
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options. A debug build reads the asset folder, as `read` does.
    #[inline] // So that the choice of threads is made at compile time.
    pub fn extractor<'a>(&self) -> Extractor<'a> {
        let Parts { source, alphabet, index, .. } = *self.0;
        match source {
            Some(source) => Extractor::new((source.reader.catalog)(self), Threads::SEVERAL),
            None => {
                // Each file and folder takes at least one `u64` of the index.
                let threads = Threads::for_at_most(index.len() / size_of::<u64>());
                Extractor::new(Arc::new(CompiledIn { pak: self.pak(), alphabet }), threads)
            }
        }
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
        Extractor::new(Arc::new(*self), Threads::SEVERAL)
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
        Extractor::new(self.stack(), Threads::SEVERAL)
    }
}

/// An archive that is part of the program. Like the program's code, it needs no checks.
struct CompiledIn {
    pak: Pak<'static>,
    alphabet: Alphabet,
}

impl Catalog for CompiledIn {
    fn list(&self, visit: &mut Visit<'_>) -> Result<Summary> {
        Ok(list_table(self.pak.table(), visit, None, self.alphabet))
    }

    fn stream(&self, name: &str, scratch: &mut Vec<u8>, sink: &mut Sink<'_>) -> Result<()> {
        let entry = self.pak.get(name).expect("the file was listed");
        match entry.stored() {
            _ if entry.is_compressed() => self.pak.stream(name, scratch, sink),
            [] => sink(&[]),
            bytes => bytes.chunks(CHUNK).try_for_each(sink),
        }
    }
}

impl Catalog for Pak<'_> {
    fn list(&self, visit: &mut Visit<'_>) -> Result<Summary> {
        Ok(list_table(self.table(), visit, Some(self.as_bytes().len() as u64), Alphabet::UNICODE))
    }

    fn stream(&self, name: &str, scratch: &mut Vec<u8>, sink: &mut Sink<'_>) -> Result<()> {
        let entry = self.get(name).expect("the file was listed");
        MemoryFile::borrowed(entry).decoded(entry).stream(scratch, sink)
    }
}

pub(super) fn list_table(
    table: Table<'_>,
    visit: &mut Visit<'_>,
    stored_size: Option<u64>,
    alphabet: Alphabet,
) -> Summary {
    for row in table.iter() {
        visit(row.name(), (!row.is_dir()).then(|| FileInfo::of(row)));
    }
    Summary { stored_size, alphabet, comparable: str::to_owned }
}

impl Catalog for Stack {
    fn list(&self, visit: &mut Visit<'_>) -> Result<Summary> {
        let (mut archives, mut stored_size) = (HashSet::new(), 0u64);
        // They are taken in name order, since an archive is read fastest from its start to its end.
        let mut unvisited = self.read_dir("")?;
        unvisited.reverse();
        while let Some(item) = unvisited.pop() {
            if item.is_dir() {
                let inside = self.read_dir(item.name())?;
                if inside.is_empty() {
                    visit(item.name(), None);
                }
                unvisited.extend(inside.into_iter().rev());
                continue;
            }
            let found = self.require_file(Key::new(item.name()), Purpose::Look)?;
            let info = found.file.info();
            stored_size = stored_size.saturating_add(match info.archive_size {
                Some(size) if archives.insert(found.origin().clone()) => size,
                Some(_) => 0,
                None => info.size,
            });
            visit(item.name(), Some(info));
        }
        Ok(Summary {
            stored_size: Some(stored_size),
            alphabet: Alphabet::UNICODE,
            comparable: if self.ignore_case { name::fold_case } else { str::to_owned },
        })
    }

    fn stream(&self, name: &str, scratch: &mut Vec<u8>, sink: &mut Sink<'_>) -> Result<()> {
        self.require_file(Key::new(name), Purpose::Read)?.file.into_contents().stream(scratch, sink)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.file(name, Purpose::Look).ok()??.file.path()?.to_owned())
    }
}
