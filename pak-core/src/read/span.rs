//! Files that lie whole inside something larger.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Descriptor;
use pak_base::sys::Stat;

use super::medium::copy_from;
use super::{Address, Contents, Decoded, Entry, Facts, Medium};

/// The `facts.size` bytes of a medium from `start` on.
#[derive(Clone)]
pub(crate) struct Span {
    /// What errors call the file.
    pub name: String,
    pub medium: Medium,
    pub start: u64,
    pub facts: Facts,
}

impl Span {
    /// A file that is all of `medium`.
    pub fn whole(name: &str, medium: Medium) -> Self {
        let facts = Facts { size: medium.size(), ..Facts::default() };
        Self { name: name.to_owned(), medium, start: 0, facts }
    }
}

impl Contents for Span {
    fn facts(&self) -> Facts {
        self.facts
    }

    fn address(&self) -> Address {
        Address { holder: self.medium.holder(), offset: self.start }
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.medium.read_exact_at(buffer, self.start + offset).map(|()| buffer.len())
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::inside(kind, self.medium.path(), &self.name, predicate)
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        self.medium.stat()
    }
}

/// The stored bytes of a file of a [`Pak`](super::Pak).
#[derive(Clone, Copy)]
pub(crate) struct Slice<'a> {
    descriptor: Descriptor<'a>,
    bytes: &'a [u8],
    resident: Option<&'static [u8]>,
}

impl<'a> Slice<'a> {
    pub fn borrowed(entry: Entry<'a>) -> Self {
        Self { descriptor: entry.descriptor(), bytes: entry.stored(), resident: None }
    }

    /// The original, if these are its compressed form.
    pub fn decoded(self) -> Option<Decoded<Self>> {
        Some(Decoded::new(self, self.descriptor.codec()?, Facts::of(self.descriptor)))
    }
}

impl Slice<'static> {
    pub fn embedded(entry: Entry<'static>) -> Self {
        Self { resident: Some(entry.stored()), ..Self::borrowed(entry) }
    }
}

impl Contents for Slice<'_> {
    fn facts(&self) -> Facts {
        let facts = Facts::of(self.descriptor);
        if facts.is_compressed { facts.when_stored_in(self.bytes.len() as u64) } else { facts }
    }

    fn address(&self) -> Address {
        Address { holder: 0, offset: self.bytes.as_ptr().addr() as u64 }
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(copy_from(self.bytes, buffer, offset))
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::new(kind, format!("{} {predicate}", quoted(self.descriptor.name())))
    }

    fn resident(&self) -> Option<&'static [u8]> {
        self.resident
    }
}
