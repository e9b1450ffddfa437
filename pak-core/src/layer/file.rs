//! A file that a lookup has found.

use std::path::Path;

use pak_base::error::Result;

use super::Origin;
use crate::read::{Contents, Entry, FileInfo, MemoryFile, Version};

/// A file that a layer has found, under its full name as that layer spells it.
pub(crate) enum FileRef {
    /// An uncompressed embedded file. It is the commonest case, and needs no allocation.
    Embedded(Entry<'static>),
    /// Any other file. It has an origin of its own only in a layer that is made of several parts.
    Boxed { name: String, contents: Box<dyn Contents>, origin: Option<Origin> },
}

impl FileRef {
    pub fn new(name: &str, contents: impl Contents + 'static) -> Self {
        Self::boxed(name.to_owned(), Box::new(contents))
    }

    pub fn boxed(name: String, contents: Box<dyn Contents>) -> Self {
        Self::Boxed { name, contents, origin: None }
    }

    pub fn embedded(entry: Entry<'static>) -> Self {
        if entry.is_compressed() { Self::compressed(entry) } else { Self::Embedded(entry) }
    }

    #[cold]
    fn compressed(entry: Entry<'static>) -> Self {
        Self::boxed(entry.name().to_owned(), MemoryFile::embedded(entry).decoded(entry))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Embedded(entry) => entry.name(),
            Self::Boxed { name, .. } => name,
        }
    }

    /// Where the bytes come from, if that is not simply the layer that found it.
    pub fn origin(&self) -> Option<&Origin> {
        if let Self::Boxed { origin, .. } = self { origin.as_ref() } else { None }
    }

    pub fn renamed(self, name: String) -> Self {
        Self::Boxed { name, origin: self.origin().cloned(), contents: self.into_contents() }
    }

    /// See [`Node::held_by`](super::Node::held_by).
    pub(super) fn held_by(self, holder: &Origin) -> Self {
        let origin = Some(self.origin().unwrap_or(holder).clone());
        match self {
            Self::Boxed { name, contents, .. } => Self::Boxed { name, contents, origin },
            other => {
                Self::Boxed { name: other.name().into(), contents: other.into_contents(), origin }
            }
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
        if let Self::Boxed { contents, .. } = self { contents.path() } else { None }
    }

    /// See [`Contents::open`].
    pub fn open(&mut self) -> Result<bool> {
        if let Self::Boxed { contents, .. } = self { contents.open() } else { Ok(true) }
    }

    pub fn into_contents(self) -> Box<dyn Contents> {
        match self {
            Self::Embedded(entry) => Box::new(MemoryFile::embedded(entry)),
            Self::Boxed { contents, .. } => contents,
        }
    }

    fn with_contents<T>(&self, inspect: fn(&dyn Contents) -> T) -> T {
        match self {
            Self::Embedded(entry) => inspect(&MemoryFile::embedded(*entry)),
            Self::Boxed { contents, .. } => inspect(contents.as_ref()),
        }
    }
}
