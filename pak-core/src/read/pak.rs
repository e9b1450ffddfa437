//! Archives in memory.

use core::fmt;

use super::{Children, Entry, Files};
use pak_base::format::index::{EMBEDDED_SEED, Index};
use pak_base::format::{Descriptor, FormatError, Header, Table, TableCheck};
use pak_base::name::{self, Glob, PatternError};

/// An archive in memory, or a view of one of its folders. Nothing here copies a file's bytes,
/// unless it was embedded with `compress`; see [`Entry::bytes`].
#[derive(Clone, Copy)]
pub struct Pak<'a> {
    bytes: &'a [u8],
    table: Table<'a>,
}

impl<'a> Pak<'a> {
    /// Opens the archive at the start of `bytes`, ignoring whatever follows it.
    ///
    /// This checks the header and every descriptor, in linear time, but reads no file's bytes;
    /// `verify` does. Lookups are binary searches, since an index would need an allocator. Files
    /// are aligned relative to the start of `bytes`.
    ///
    /// An archive with a compressed file is refused. `Mount::archive` reads one from memory.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let header = Header::parse(bytes, bytes.len() as u64)?;
        let bytes = &bytes[..header.length as usize];
        let rows = &bytes[header.table_start() as usize..];
        TableCheck::new(header).finish(rows)?;
        let table = Table::new(rows, header.layout, None);
        if header.layout.has_codecs && table.iter().any(|row| row.codec().is_some()) {
            return Err(FormatError::COMPRESSED);
        }
        Ok(Self { bytes, table })
    }

    /// Opens an archive and its index without checking them, since `include_pak!` made both.
    #[inline]
    pub(crate) fn embedded(bytes: &'a [u8], buckets: &'a [u8]) -> Self {
        let header = Header::decode(bytes);
        let rows = &bytes[header.table_start() as usize..];
        let index = Index { buckets, seed: EMBEDDED_SEED };
        Self { bytes, table: Table::new(rows, header.layout, Some(index)) }
    }

    /// The whole archive, as it would be in a `.pak` file, even when this is a view of a folder.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The alignment of every file, in bytes.
    pub fn align(&self) -> usize {
        Header::decode(self.bytes).align()
    }

    /// The file with exactly this stored name. A folder is not a file.
    pub fn get(&self, name: &str) -> Option<Entry<'a>> {
        self.table.file(name.as_bytes()).map(|file| self.entry(file))
    }

    /// Whether a file or a folder has exactly this stored name. `""` is the top.
    pub fn contains(&self, name: &str) -> bool {
        name.is_empty() || self.table.locate(name).is_some()
    }

    /// Every file, at any depth, in bytewise order of name.
    pub fn files(&self) -> Files<'a> {
        Files::new(*self)
    }

    /// Every row of the table, in order: the files and the empty folders.
    pub fn descriptors(&self) -> impl ExactSizeIterator<Item = Descriptor<'a>> + use<'a> {
        self.table.iter()
    }

    /// The files that a gitignore-style pattern matches, in name order.
    ///
    /// A pattern without a `/` matches at any depth. `*`, `?` and `[a-z]` stay within a segment,
    /// `**` spans folders, and a match on a folder takes all that is in it. Without the `std`
    /// feature the pattern must be in form NFC.
    pub fn glob<'p>(
        &self,
        pattern: &'p str,
    ) -> Result<impl Iterator<Item = Entry<'a>> + use<'a, 'p>, PatternError> {
        Glob::new(pattern)?;
        #[cfg(feature = "std")]
        let pattern = name::nfc(pattern);
        Ok(self.files().filter(move |file| {
            #[cfg(feature = "std")]
            let pattern = &pattern;
            Glob::already_checked(pattern).covers(file.name())
        }))
    }

    /// The files and folders directly inside `folder`, in name order. `""` is the top.
    /// `None` if there is no such folder.
    pub fn read_dir(&self, folder: &str) -> Option<Children<'a>> {
        Some(Children::new(*self, self.table.children(self.subtree(folder)?.table)))
    }

    /// A view of `folder`, in which names are relative to it. `None` if there is no such folder.
    ///
    /// The name may have `\` for `/`, and extra separators. Without the `std` feature it must be in form NFC.
    pub fn subtree(&self, folder: &str) -> Option<Self> {
        #[cfg(feature = "std")]
        let folder = &name::nfc(folder);
        let table =
            name::segments(folder).try_fold(self.table, |table, name| table.folder(name))?;
        Some(Self { table, ..*self })
    }

    pub(crate) fn table(&self) -> Table<'a> {
        self.table
    }

    #[inline]
    pub(crate) fn entry(&self, descriptor: Descriptor<'a>) -> Entry<'a> {
        let (offset, size) = (descriptor.offset() as usize, descriptor.stored_size() as usize);
        Entry::new(descriptor, &self.bytes[offset..offset + size])
    }
}

impl fmt::Debug for Pak<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Pak")
            .field("descriptors", &self.table.len())
            .field("bytes", &self.bytes.len())
            .finish()
    }
}
