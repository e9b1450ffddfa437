//! The original bytes of a compressed file.

use std::io::{self, BufRead, Read};

use pak_base::codec::{Codec, DecodeError, Decoder};
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;

use super::contents::OUT_OF_MEMORY;
use super::{AlignedBuffer, CHUNK, Contents, Entry, FileInfo, FileRange, Location};

/// The largest compressed file in a pack that is read whole, unless the user says otherwise.
pub(crate) const MAX_DECODED_SIZE: u64 = 1 << 30;

/// How a file is compressed.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    Codec(Codec),
    /// A method that only zip files use, given by the function that makes its decoder.
    #[cfg(feature = "zip")]
    ZipOnly(fn() -> Box<dyn pak_base::codec::Decode>),
}

/// A compressed file that is decoded as it is read. Nothing is decoded until the first read, and
/// reading backwards starts again from the first byte.
pub(crate) struct Decoded<'a> {
    stored: FileRange<'a>,
    method: Method,
    info: FileInfo,
    /// The decoder that the last read left unfinished, and how many bytes it has produced.
    decoder: Option<(Decoder<Input<'a>>, u64)>,
}

impl<'a> Decoded<'a> {
    /// `info` describes the file as it was before compression, and must include its CRC.
    pub fn new(stored: FileRange<'a>, method: Method, info: FileInfo) -> Self {
        Self { stored, method, info: FileInfo { is_compressed: true, ..info }, decoder: None }
    }

    /// A file of an archive in memory. `None` if it is not compressed.
    pub fn of_entry(entry: Entry<'a>) -> Option<Self> {
        let file = entry.descriptor();
        Some(Self::new(
            FileRange::borrowed(entry),
            Method::Codec(file.codec()?),
            FileInfo::of(file),
        ))
    }

    /// A file of an embedded archive. `None` if it is not compressed.
    pub fn embedded(entry: Entry<'static>) -> Option<Self> {
        Some(Self { stored: FileRange::embedded(entry), ..Self::of_entry(entry)? })
    }

    fn new_decoder(&self) -> Result<Decoder<Input<'a>>> {
        let input = Input { stored: self.stored.clone(), position: 0, buffer: Vec::new(), used: 0 };
        let (size, crc) = (self.info.size, self.info.crc32.expect("a compressed file has a CRC"));
        match self.method {
            Method::Codec(codec) => {
                Decoder::new(codec, input, size, crc).map_err(|why| self.decode_error(why))
            }
            #[cfg(feature = "zip")]
            Method::ZipOnly(engine) => Ok(Decoder::with_engine(engine(), input, size, crc)),
        }
    }

    fn decode_error(&self, why: DecodeError) -> Error {
        self.error(why.kind(), &why.to_string())
    }

    /// Tells apart the three ways in which a read fails: the stream is damaged, the stored bytes
    /// cannot be read, or there is no memory for the output.
    fn read_error(&self, cause: io::Error) -> Error {
        match (DecodeError::inside(&cause), cause.downcast()) {
            (Some(why), _) => self.decode_error(why),
            (None, Ok(input_error)) => input_error,
            (None, Err(_)) => self.error(ErrorKind::TooLarge, OUT_OF_MEMORY),
        }
    }
}

impl Contents for Decoded<'_> {
    fn info(&self) -> FileInfo {
        self.info
    }

    fn location(&self) -> Location {
        self.stored.location()
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let (mut decoder, position) = match self.decoder.take() {
            Some((decoder, position)) if position <= offset => (decoder, position),
            _ => (self.new_decoder()?, 0),
        };
        io::copy(&mut decoder.by_ref().take(offset - position), &mut io::sink())
            .and_then(|_| decoder.read_exact(buffer))
            .map_err(|cause| self.read_error(cause))?;
        let end = offset + buffer.len() as u64;
        self.decoder = (end < self.info.size).then_some((decoder, end));
        Ok(buffer.len())
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        self.stored.error(kind, predicate)
    }

    fn open(&mut self) -> Result<bool> {
        self.stored.open()
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        self.stored.restat()
    }

    fn check_not_overwritten(&self) -> Result<()> {
        self.stored.check_not_overwritten()
    }

    fn stored(&self) -> Option<(Codec, Box<dyn Contents>)>
    where
        Self: 'static,
    {
        match self.method {
            Method::Codec(codec) => Some((codec, Box::new(self.stored.clone()))),
            // No `Codec` names it, so a caller could do nothing with the stored bytes.
            #[cfg(feature = "zip")]
            Method::ZipOnly(_) => None,
        }
    }

    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        let size = self.info.size;
        // A forged size must not reserve gigabytes, so an untrusted file's buffer starts small and
        // grows as bytes are really decoded.
        let first = if self.info.is_size_untrusted() { size.min(CHUNK as u64) } else { size };
        let mut decoder = self.new_decoder()?;
        let loaded = AlignedBuffer::with_capacity(first, align).and_then(|mut buffer| {
            decoder.read_exact(buffer.extend(first as usize))?;
            if first < size { buffer.read_rest(&mut decoder) } else { Ok(buffer) }
        });
        loaded.map_err(|cause| self.read_error(cause))
    }
}

/// Feeds a decoder the stored bytes, without copying them if they are in memory.
struct Input<'a> {
    stored: FileRange<'a>,
    /// The offset of the next byte to be consumed.
    position: u64,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    used: usize,
}

impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Some(bytes) = self.stored.as_slice() {
            return Ok(&bytes[self.position as usize..]);
        }
        if self.used == self.buffer.len() {
            let rest = self.stored.info().size - self.position;
            self.buffer.resize(rest.min(CHUNK as u64) as usize, 0);
            self.stored.read_at(&mut self.buffer, self.position)?;
            self.used = 0;
        }
        Ok(&self.buffer[self.used..])
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
        self.used += count;
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}
