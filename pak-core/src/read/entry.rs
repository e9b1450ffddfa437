//! The files and folders of a [`Pak`], and the iterators over them.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;
use core::str::Utf8Error;

use super::Pak;
use pak_base::format::{ChildCursor, Descriptor, Place};
use pak_base::name;

/// A file in a [`Pak`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    descriptor: Descriptor<'a>,
    stored: &'a [u8],
}

impl<'a> Entry<'a> {
    pub(super) fn new(descriptor: Descriptor<'a>, stored: &'a [u8]) -> Self {
        Self { descriptor, stored }
    }

    #[cfg(feature = "std")]
    pub(super) fn descriptor(&self) -> Descriptor<'a> {
        self.descriptor
    }

    /// The name, with `/` between folders, relative to the [`Pak`] that it came from.
    pub fn name(&self) -> &'a str {
        self.descriptor.name()
    }

    /// The contents, borrowed from the archive. A compressed file is decoded by the first call, and
    /// stays in memory until the program ends. Use `EmbeddedPak::read` to avoid that.
    ///
    /// # Panics
    ///
    /// If a compressed file does not fit in memory, or the executable is damaged.
    pub fn bytes(&self) -> &'a [u8] {
        #[cfg(any(feature = "deflate", feature = "zstd"))]
        if self.is_compressed() {
            return super::decoded_cache::original(*self);
        }
        self.stored
    }

    /// The bytes in the archive, which are the contents unless those are compressed.
    #[cfg(feature = "std")]
    pub(crate) fn stored(&self) -> &'a [u8] {
        self.stored
    }

    #[cfg(feature = "std")]
    pub(crate) fn is_compressed(&self) -> bool {
        super::HAS_CODECS && self.descriptor.codec().is_some()
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.descriptor.size()
    }

    /// The contents as text, byte for byte: a byte-order mark or CRLF stays.
    pub fn as_str(&self) -> Result<&'a str, Utf8Error> {
        core::str::from_utf8(self.bytes())
    }

    /// Whether the file had an executable bit when it was packed.
    pub fn is_executable(&self) -> bool {
        self.descriptor.is_executable()
    }

    /// The modification time in Unix seconds, if one was recorded. A time of exactly 0 is stored as
    /// none; for an embedded archive, `Metadata::modified` can tell the two apart.
    pub fn mtime(&self) -> Option<i64> {
        self.descriptor.mtime()
    }

    /// The recorded CRC-32 of the contents.
    pub fn crc32(&self) -> u32 {
        self.descriptor.crc32()
    }

    /// Whether the contents still match their CRC-32. This reads all of them.
    pub fn is_intact(&self) -> bool {
        #[cfg(any(feature = "deflate", feature = "zstd"))]
        if self.is_compressed() {
            let mut contents = super::MemoryFile::borrowed(*self).decoded(*self);
            return contents.stream(&mut Vec::new(), &mut |_| Ok(())).is_ok();
        }
        crc32fast::hash(self.stored) == self.crc32()
    }
}

impl AsRef<[u8]> for Entry<'_> {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Entry")
            .field("name", &self.name())
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}

/// The iterator behind [`Pak::files`].
#[derive(Clone, Debug)]
pub struct Files<'a> {
    pak: Pak<'a>,
    rows: Range<usize>,
}

impl<'a> Files<'a> {
    pub(super) fn new(pak: Pak<'a>) -> Self {
        Self { pak, rows: 0..pak.table().len() }
    }
}

impl<'a> Iterator for Files<'a> {
    type Item = Entry<'a>;

    fn next(&mut self) -> Option<Entry<'a>> {
        let table = self.pak.table();
        let file = self.rows.by_ref().map(|row| table.row(row)).find(|row| !row.is_dir())?;
        Some(self.pak.entry(file))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.rows.len()))
    }
}

impl FusedIterator for Files<'_> {}

/// A file or folder directly inside a folder of a [`Pak`].
#[derive(Clone, Copy, Debug)]
pub struct Child<'a> {
    name: &'a str,
    file: Option<Entry<'a>>,
}

impl<'a> Child<'a> {
    /// The full name, which can be passed to the [`Pak`] that listed it.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The name within its folder.
    pub fn bare_name(&self) -> &'a str {
        name::base(self.name)
    }

    /// Whether it is a folder.
    pub fn is_dir(&self) -> bool {
        self.file.is_none()
    }

    /// The file, unless it is a folder.
    pub fn file(&self) -> Option<Entry<'a>> {
        self.file
    }
}

/// The iterator behind [`Pak::read_dir`].
#[derive(Clone)]
pub struct Children<'a> {
    pak: Pak<'a>,
    cursor: ChildCursor<'a>,
}

impl<'a> Children<'a> {
    pub(super) fn new(pak: Pak<'a>, cursor: ChildCursor<'a>) -> Self {
        Self { pak, cursor }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Child<'a>;

    fn next(&mut self) -> Option<Child<'a>> {
        let (name, place) = self.cursor.next()?;
        let file = match place {
            Place::File(descriptor) => Some(self.pak.entry(descriptor)),
            Place::Folder => None,
        };
        Some(Child { name, file })
    }
}

impl FusedIterator for Children<'_> {}

impl fmt::Debug for Children<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.clone()).finish()
    }
}
