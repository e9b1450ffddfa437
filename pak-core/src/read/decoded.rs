//! The original bytes of a compressed file.

use std::io::{self, BufRead, Read};

use pak_base::codec::{Codec, DecodeError, Decoder};
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;

use super::contents::OUT_OF_MEMORY;
use super::{AlignedBuffer, CHUNK, Contents, FileInfo, Location};

/// The largest compressed file in an archive on disk that is read whole, unless the user says otherwise.
pub(crate) const MAX_DECODED_SIZE: u64 = 1 << 30;

/// How a file is compressed.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    Codec(Codec),
    /// A method that no `Codec` names, given by the function that makes its decoder.
    Other(fn() -> Box<dyn pak_base::codec::Decode>),
}

/// A compressed file that is decoded as it is read. Nothing is decoded until the first read, and
/// reading backwards starts again from the first byte.
pub(crate) struct Decoded<S> {
    stored: S,
    method: Method,
    info: FileInfo,
    /// The decoder that the last read left unfinished, and how many bytes it has produced.
    decoder: Option<(Decoder<Input<S>>, u64)>,
}

impl<S: Contents + Clone> Decoded<S> {
    /// `info` describes the file as it was before compression, and must include its CRC.
    pub fn new(stored: S, method: Method, info: FileInfo) -> Self {
        Self { stored, method, info: FileInfo { is_compressed: true, ..info }, decoder: None }
    }

    fn new_decoder(&self) -> Result<Decoder<Input<S>>> {
        let input = Input { stored: self.stored.clone(), position: 0, buffer: Vec::new(), used: 0 };
        let (size, crc) = (self.info.size, self.info.crc32.expect("a compressed file has a CRC"));
        match self.method {
            Method::Codec(codec) => {
                Decoder::new(codec, input, size, crc).map_err(|why| self.decode_error(why))
            }
            Method::Other(engine) => Ok(Decoder::with_engine(engine(), input, size, crc)),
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

impl<S: Contents + Clone> Contents for Decoded<S> {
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
            // A caller could do nothing with the stored bytes.
            Method::Other(_) => None,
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
struct Input<S> {
    stored: S,
    /// The offset of the next byte to be consumed.
    position: u64,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    used: usize,
}

impl<S: Contents> BufRead for Input<S> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.stored.as_slice().is_none() && self.used == self.buffer.len() {
            let rest = self.stored.info().size - self.position;
            self.buffer.resize(rest.min(CHUNK as u64) as usize, 0);
            self.stored.read_at(&mut self.buffer, self.position)?;
            self.used = 0;
        }
        Ok(match self.stored.as_slice() {
            Some(bytes) => &bytes[self.position as usize..],
            None => &self.buffer[self.used..],
        })
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
        self.used += count;
    }
}

impl<S: Contents> Read for Input<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}
