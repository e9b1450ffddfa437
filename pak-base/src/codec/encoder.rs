//! Encoding a file, a chunk at a time.

use super::Codec;
use super::engine::Encode;

/// Compresses one file, which is not empty.
///
/// How the input is cut up shows in a codec's output. So it always comes in chunks of one size,
/// whether from memory or from disk.
pub struct Encoder {
    engine: Box<dyn Encode>,
    remaining: u64,
    crc: crc32fast::Hasher,
}

impl Encoder {
    /// The size of every chunk but the last.
    pub const CHUNK: usize = 256 << 10;

    /// Starts on a file of `size` bytes. The codec must be available, and the level one of its own.
    pub fn new(codec: Codec, level: u32, size: u64) -> Self {
        let engine = match codec {
            #[cfg(feature = "deflate")]
            Codec::Deflate => super::deflate::encoder(level),
            #[cfg(feature = "zstd")]
            Codec::Zstd => super::zstd::encoder(level, size),
            #[allow(unreachable_patterns, reason = "it depends on the features")]
            _ => unreachable!("a codec is checked when it is asked for"),
        };
        Self { engine, remaining: size, crc: crc32fast::Hasher::new() }
    }

    /// The size of the next chunk, or 0 after the last.
    pub fn wanted(&self) -> usize {
        self.remaining.min(Self::CHUNK as u64) as usize
    }

    /// Takes in the next chunk, and appends whatever is ready to `output`.
    pub fn push(&mut self, chunk: &[u8], output: &mut Vec<u8>) {
        assert_eq!(chunk.len(), self.wanted());
        self.remaining -= chunk.len() as u64;
        self.crc.update(chunk);
        self.engine.push(chunk, self.remaining == 0, output);
    }

    /// The CRC-32 of all that was taken in.
    pub fn crc(self) -> u32 {
        self.crc.finalize()
    }
}
