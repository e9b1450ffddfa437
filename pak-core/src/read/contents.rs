//! One interface to a file's bytes, wherever they are.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::time::SystemTime;

use pak_base::codec::Codec;
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::Descriptor;
use pak_base::sys::{self, Stat};

use super::{Address, AlignedBuffer};

/// How much is read at once: enough to hide the system call, little enough to stay in cache.
pub(crate) const CHUNK: usize = 256 << 10;

/// What is known of a file without reading it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    pub size: u64,
    pub is_executable: bool,
    pub modified: Option<SystemTime>,
    pub crc32: Option<u32>,
    pub is_compressed: bool,
    /// The size of the archive that holds it, if that did not come with the program.
    pub archive_size: Option<u64>,
}

impl Facts {
    pub fn of(file: Descriptor<'_>) -> Self {
        Self {
            size: file.size(),
            is_executable: file.is_executable(),
            modified: file.mtime().and_then(sys::from_unix_seconds),
            crc32: Some(file.crc32()),
            is_compressed: file.codec().is_some(),
            archive_size: None,
        }
    }

    /// Whether the size is only what an archive from outside says that decoding will yield.
    pub fn is_size_a_claim(&self) -> bool {
        self.is_compressed && self.archive_size.is_some()
    }

    /// Those of the file's compressed form, which is `size` bytes long.
    pub fn when_stored_in(self, size: u64) -> Self {
        Self { size, crc32: None, is_compressed: false, ..self }
    }
}

/// A file that has been found. Each has one reader, so it may keep a position or a decoder.
pub(crate) trait Contents: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn facts(&self) -> Facts;

    fn address(&self) -> Address;

    /// Fills `buffer` from `offset`, which the caller keeps within the size. It returns less only
    /// for a loose file that has shrunk. No checksum is checked.
    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// An error that names the file and goes on with `predicate`.
    fn error(&self, kind: ErrorKind, predicate: &str) -> Error;

    /// Takes hold of the bytes. `false` if they have gone since they were found.
    fn open(&mut self) -> Result<bool> {
        Ok(true)
    }

    /// The bytes, if they lie in the executable. Those are trusted as its code is.
    fn resident(&self) -> Option<&'static [u8]> {
        None
    }

    /// The file on disk that holds these bytes and nothing else.
    fn path(&self) -> Option<&Path> {
        None
    }

    /// Asks the file system again about the file that holds the bytes, if one does.
    fn restat(&mut self) -> Result<Option<Stat>> {
        Ok(None)
    }

    /// The codec and the stored bytes, if it is compressed.
    fn stored(&self) -> Option<(Codec, Box<dyn Contents>)>
    where
        Self: 'static,
    {
        None
    }

    /// Fails if taking it whole would decode more than `limit` bytes from outside the program.
    fn check_decoded_size(&self, limit: u64) -> Result<()> {
        let facts @ Facts { size, .. } = self.facts();
        if facts.is_size_a_claim() && size > limit {
            let why = format!(
                "unpacks to {size} bytes, which is over the limit of {limit} for reading it \
                 whole; stream it, or raise `max_decoded_size`"
            );
            return Err(self.error(ErrorKind::TooLarge, &why));
        }
        Ok(())
    }

    /// [`load`](Self::load), after [`check_decoded_size`](Self::check_decoded_size).
    fn load_within(&mut self, align: usize, limit: u64) -> Result<AlignedBuffer> {
        self.check_decoded_size(limit)?;
        self.load(align)
    }

    /// Reads all of it, and checks its CRC.
    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        let size = self.facts().size;
        let mut buffer = AlignedBuffer::with_capacity(size, align)
            .map_err(|_| self.error(ErrorKind::TooLarge, "does not fit in memory; stream it"))?;
        let mut crc = crc32fast::Hasher::new();
        // In chunks, so that each is still in the processor's cache for its checksum.
        for done in (0..size).step_by(CHUNK) {
            let chunk = buffer.extend((size - done).min(CHUNK as u64) as usize);
            self.read_at(chunk, done)?;
            crc.update(chunk);
        }
        self.check_crc(crc.finalize()).map(|()| buffer)
    }

    /// Hands all of it to `sink` in chunks, at least one, and then checks its CRC. `scratch` is a
    /// buffer to reuse between calls.
    fn stream(
        &mut self,
        scratch: &mut Vec<u8>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let size = self.facts().size;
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
    fn check_crc(&self, found: u32) -> Result<()> {
        match self.facts().crc32 {
            Some(recorded) if recorded != found => {
                Err(self.error(ErrorKind::Damaged, CRC_MISMATCH))
            }
            _ => Ok(()),
        }
    }
}

/// What an error says of a file whose bytes have another CRC than the recorded one.
pub(crate) const CRC_MISMATCH: &str = "is damaged: its bytes do not match their checksum";
