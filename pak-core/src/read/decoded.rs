//! The original bytes of a compressed file.

use std::io::{self, BufRead, Read};

use pak_base::codec::{Codec, DecodeError, Decoder};
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;

use super::{Address, AlignedBuffer, CHUNK, Contents, Facts};

/// The largest compressed file in a pack that is read whole, unless the user says otherwise.
pub(crate) const MAX_DECODED_SIZE: u64 = 1 << 30;

/// Decodes `stored` as it is read. That costs nothing until the first read, and going back starts
/// again from the first byte.
pub(crate) struct Decoded<C> {
    stored: C,
    codec: Codec,
    facts: Facts,
    /// With how many bytes it has yielded.
    decoder: Option<(Decoder<Feed<C>>, u64)>,
}

impl<C: Contents + Clone> Decoded<C> {
    /// `facts` are those of the original, and have a CRC. Those of `stored` have none.
    pub fn new(stored: C, codec: Codec, facts: Facts) -> Self {
        Self { stored, codec, facts: Facts { is_compressed: true, ..facts }, decoder: None }
    }

    fn start(&self) -> Result<Decoder<Feed<C>>> {
        let feed = Feed { contents: self.stored.clone(), position: 0, buffer: Vec::new(), used: 0 };
        let crc = self.facts.crc32.expect("a compressed file has a CRC");
        Decoder::new(self.codec, feed, self.facts.size, crc).map_err(|why| self.refusal(why))
    }

    fn refusal(&self, why: DecodeError) -> Error {
        self.error(why.kind(), &why.to_string())
    }

    fn explain(&self, cause: io::Error) -> Error {
        match (DecodeError::inside(&cause), cause.downcast()) {
            (Some(why), _) => self.refusal(why),
            (None, Ok(of_the_feed)) => of_the_feed,
            // Only the buffer can fail besides.
            (None, Err(_)) => self.error(ErrorKind::TooLarge, "does not fit in memory; stream it"),
        }
    }
}

impl<C: Contents + Clone> Contents for Decoded<C> {
    fn facts(&self) -> Facts {
        self.facts
    }

    fn address(&self) -> Address {
        self.stored.address()
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let (mut decoder, position) = match self.decoder.take() {
            Some((decoder, position)) if position <= offset => (decoder, position),
            _ => (self.start()?, 0),
        };
        io::copy(&mut decoder.by_ref().take(offset - position), &mut io::sink())
            .and_then(|_| decoder.read_exact(buffer))
            .map_err(|cause| self.explain(cause))?;
        let end = offset + buffer.len() as u64;
        self.decoder = (end < self.facts.size).then_some((decoder, end));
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

    fn stored(&self) -> Option<(Codec, Box<dyn Contents>)>
    where
        Self: 'static,
    {
        Some((self.codec, Box::new(self.stored.clone())))
    }

    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        let size = self.facts.size;
        // Only the program's own word is taken for a size. Other memory grows with what is decoded.
        let first = if self.facts.is_size_a_claim() { size.min(CHUNK as u64) } else { size };
        let mut decoder = self.start()?;
        let loaded = AlignedBuffer::with_capacity(first, align).and_then(|mut buffer| {
            decoder.read_exact(buffer.extend(first as usize))?;
            if first < size { buffer.read_rest(&mut decoder) } else { Ok(buffer) }
        });
        loaded.map_err(|cause| self.explain(cause))
    }
}

/// Stored bytes in order, and uncopied if they are resident.
struct Feed<C> {
    contents: C,
    /// That of the next byte to be consumed.
    position: u64,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    used: usize,
}

impl<C: Contents> BufRead for Feed<C> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Some(bytes) = self.contents.resident() {
            return Ok(&bytes[self.position as usize..]);
        }
        if self.used == self.buffer.len() {
            let rest = self.contents.facts().size - self.position;
            self.buffer.resize(rest.min(CHUNK as u64) as usize, 0);
            self.contents.read_at(&mut self.buffer, self.position)?;
            self.used = 0;
        }
        Ok(&self.buffer[self.used..])
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
        self.used += count;
    }
}

impl<C: Contents> Read for Feed<C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}
