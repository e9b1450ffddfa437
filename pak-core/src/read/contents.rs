//! One interface to a file's bytes, wherever they are.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::time::SystemTime;

use pak_base::codec::Codec;
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::Descriptor;
use pak_base::sys::Stat;

use super::{AlignedBuffer, Location};

/// How much is read at once: enough to hide the system call, little enough to stay in cache.
pub(crate) const CHUNK: usize = 256 << 10;

/// What is known of a file without reading it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FileInfo {
    pub size: u64,
    pub is_executable: bool,
    pub modified: Option<SystemTime>,
    /// The recorded CRC of the original bytes. A loose file has none.
    pub crc32: Option<u32>,
    pub is_compressed: bool,
    /// The size of the archive that holds it. `None` for a loose or an embedded file.
    pub archive_size: Option<u64>,
}

impl FileInfo {
    pub fn of(file: Descriptor<'_>) -> Self {
        Self {
            size: file.size(),
            is_executable: file.is_executable(),
            modified: file.modified(),
            crc32: Some(file.crc32()),
            is_compressed: file.codec().is_some(),
            archive_size: None,
        }
    }

    /// Whether the size could be far larger than the truth. A small archive from outside the
    /// program can state any size for a compressed file.
    pub fn is_size_untrusted(&self) -> bool {
        self.is_compressed && self.archive_size.is_some()
    }

    /// Describes the file's compressed form, which is `size` bytes long.
    pub fn of_stored_form(self, size: u64) -> Self {
        Self { size, crc32: None, is_compressed: false, ..self }
    }

    pub fn accepts_crc(&self, found: u32) -> bool {
        self.crc32.is_none_or(|recorded| recorded == found)
    }
}

/// The bytes of a file that a lookup has found. Each lookup gets a value of its own, which may
/// therefore keep a position or a decoder between reads.
pub(crate) trait Contents: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn info(&self) -> FileInfo;

    /// Where the bytes are, for a [`Version`](super::Version).
    fn location(&self) -> Location;

    /// Fills `buffer` from `offset`, which the caller keeps within the size. It returns less only
    /// for a loose file that has shrunk. No checksum is checked.
    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// An error that starts with the file's name, followed by `predicate`, such as "is damaged".
    fn error(&self, kind: ErrorKind, predicate: &str) -> Error;

    /// Reads the whole file to an address that is a multiple of `align`. The bytes of an archive on
    /// disk have their CRC checked.
    fn load(&mut self, align: usize) -> Result<AlignedBuffer>;

    /// Prepares to read. Returns `false` if the file has been deleted since it was found.
    fn open(&mut self) -> Result<bool> {
        Ok(true)
    }

    /// The bytes, if they are in memory.
    fn as_slice(&self) -> Option<&[u8]> {
        None
    }

    /// The bytes, if they are part of the executable. Like its code, they need no CRC check.
    fn resident(&self) -> Option<&'static [u8]> {
        None
    }

    /// The path, if this is a loose file.
    fn path(&self) -> Option<&Path> {
        None
    }

    /// The present `Stat` of the loose file or archive that holds the bytes. `None` for memory.
    fn restat(&mut self) -> Result<Option<Stat>> {
        Ok(None)
    }

    /// Fails if the bytes are in an archive on disk, and another archive has been written over it.
    fn check_not_overwritten(&self) -> Result<()> {
        Ok(())
    }

    /// If the file is compressed with a [`Codec`]: that codec, and the compressed bytes.
    fn stored(&self) -> Option<(Codec, Box<dyn Contents>)>
    where
        Self: 'static,
    {
        None
    }
}

// These are not in the trait, where each implementation would get a copy of its own.
impl dyn Contents + '_ {
    /// Fails if this is a compressed file that is not embedded, and is larger than `limit`.
    pub fn check_decoded_size(&self, limit: u64) -> Result<()> {
        let info @ FileInfo { size, .. } = self.info();
        if info.is_size_untrusted() && size > limit {
            let why = format!(
                "unpacks to {size} bytes, which is over the limit of {limit} for reading it \
                 whole; stream it, or raise `max_decoded_size`"
            );
            return Err(self.error(ErrorKind::TooLarge, &why));
        }
        Ok(())
    }

    /// Calls [`check_decoded_size`](Self::check_decoded_size), and then [`Contents::load`].
    pub fn load_within(&mut self, align: usize, limit: u64) -> Result<AlignedBuffer> {
        self.check_decoded_size(limit)?;
        self.load(align)
    }

    /// Hands the file to `sink` in chunks, and then checks its CRC. An empty file is one empty
    /// chunk. `scratch` is a buffer to reuse between calls.
    pub fn stream(
        &mut self,
        scratch: &mut Vec<u8>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let size = self.info().size;
        let mut crc = crc32fast::Hasher::new();
        for done in (0..size.max(1)).step_by(CHUNK) {
            let wanted = (size - done).min(CHUNK as u64) as usize;
            scratch.resize(scratch.len().max(wanted), 0);
            let count = self.read_at(&mut scratch[..wanted], done)?;
            crc.update(&scratch[..count]);
            sink(&scratch[..count])?;
        }
        self.check_crc(crc.finalize())
    }

    /// Compares the CRC of all that was read with the recorded one, if there is one.
    pub fn check_crc(&self, found: u32) -> Result<()> {
        if self.info().accepts_crc(found) {
            Ok(())
        } else {
            Err(self.error(ErrorKind::Damaged, CRC_MISMATCH))
        }
    }
}

/// The end of the message for a file that is too large to read whole.
pub(crate) const OUT_OF_MEMORY: &str = "does not fit in memory; stream it";

/// The end of the message for a file whose bytes do not have the recorded CRC.
pub(crate) const CRC_MISMATCH: &str = "is damaged: its bytes do not match their checksum";

/// The most bytes that an archive of this size may unpack to, unless the user says otherwise.
pub(crate) fn extraction_limit(size: u64) -> u64 {
    size.saturating_mul(32).max(64 << 20)
}
