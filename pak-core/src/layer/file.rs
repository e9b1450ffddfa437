//! A file that a lookup has found.

use std::path::Path;

use pak_base::error::Result;

use crate::read::{Contents, Decoded, Entry, FileInfo, FileRange, Version};

/// A file that a layer has found, under its full name as that layer spells it.
pub(crate) enum FileRef {
    /// An uncompressed embedded file. It is the commonest case, and needs no allocation.
    Embedded(Entry<'static>),
    /// Any other file, with its name.
    Boxed(String, Box<dyn Contents>),
}

impl FileRef {
    pub fn new(name: &str, contents: impl Contents + 'static) -> Self {
        Self::Boxed(name.to_owned(), Box::new(contents))
    }

    pub fn embedded(entry: Entry<'static>) -> Self {
        if entry.is_compressed() { Self::compressed(entry) } else { Self::Embedded(entry) }
    }

    #[cold]
    fn compressed(entry: Entry<'static>) -> Self {
        Self::new(entry.name(), Decoded::embedded(entry).expect("it is compressed"))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Embedded(entry) => entry.name(),
            Self::Boxed(name, _) => name,
        }
    }

    pub fn info(&self) -> FileInfo {
        self.with_contents(|contents| contents.info())
    }

    pub fn version(&self) -> Version {
        self.with_contents(Version::of)
    }

    /// See [`Contents::path`].
    pub fn path(&self) -> Option<&Path> {
        if let Self::Boxed(_, contents) = self { contents.path() } else { None }
    }

    /// See [`Contents::open`].
    pub fn open(&mut self) -> Result<bool> {
        if let Self::Boxed(_, contents) = self { contents.open() } else { Ok(true) }
    }

    pub fn into_contents(self) -> Box<dyn Contents> {
        match self {
            Self::Embedded(entry) => Box::new(FileRange::embedded(entry)),
            Self::Boxed(_, contents) => contents,
        }
    }

    fn with_contents<T>(&self, inspect: fn(&dyn Contents) -> T) -> T {
        match self {
            Self::Embedded(entry) => inspect(&FileRange::embedded(*entry)),
            Self::Boxed(_, contents) => inspect(contents.as_ref()),
        }
    }
}
