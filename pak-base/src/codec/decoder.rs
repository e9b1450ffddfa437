//! Decoding a compressed file, which may be damaged or forged.

use std::fmt;
use std::io::{self, BufRead, Read};

use super::Codec;
use super::engine::Decode;
use crate::error::ErrorKind;

/// Yields the original bytes of a compressed file, in a fixed amount of memory.
///
/// It never yields more than the size that it was given. The read that would yield the last byte
/// fails instead, unless the stream and its source end there and the CRC-32 matches.
///
/// Its own failures hold a [`DecodeError`]. Those of the source are passed on.
pub struct Decoder<R> {
    source: R,
    engine: Box<dyn Decode>,
    remaining: u64,
    crc: crc32fast::Hasher,
    expected_crc: u32,
    has_ended: bool,
    has_failed: bool,
}

impl<R: BufRead> Decoder<R> {
    /// Decodes all of `source`, which should come to `size` bytes with the checksum `crc`.
    pub fn new(codec: Codec, source: R, size: u64, crc: u32) -> Result<Self, DecodeError> {
        Ok(Self::with_engine(engine(codec)?, source, size, crc))
    }

    /// The same, for a method of compression that packs do not use.
    pub fn with_engine(engine: Box<dyn Decode>, source: R, size: u64, crc: u32) -> Self {
        Self {
            source,
            engine,
            remaining: size,
            crc: crc32fast::Hasher::new(),
            expected_crc: crc,
            has_ended: false,
            has_failed: false,
        }
    }

    fn read_checked(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        if self.remaining > 0 {
            let room = self.remaining.min(output.len() as u64) as usize;
            count = self.produce(&mut output[..room])?;
            if count == 0 {
                return damaged("it unpacks to less than its stated size");
            }
            self.crc.update(&output[..count]);
            self.remaining -= count as u64;
        }
        if self.remaining > 0 {
            Ok(count)
        } else if self.produce(&mut [0])? > 0 {
            damaged("it unpacks to more than its stated size")
        } else if !self.source.fill_buf()?.is_empty() {
            damaged("stray bytes follow its compressed data")
        } else if self.crc.clone().finalize() != self.expected_crc {
            damaged("its bytes do not match their checksum")
        } else {
            Ok(count)
        }
    }

    /// Decodes at least one byte, unless the stream ends first.
    fn produce(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            let Some(step) = self.engine.step(self.source.fill_buf()?, output) else {
                return damaged("its compressed data is not valid");
            };
            self.source.consume(step.consumed);
            self.has_ended = step.has_ended;
            if step.produced > 0 {
                return Ok(step.produced);
            }
            if step.consumed == 0 && !step.has_ended {
                return damaged("its compressed data is cut short");
            }
        }
        Ok(0)
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        // A failed read may have swallowed bytes, so what came next would be out of place.
        if self.has_failed {
            return Err(io::Error::other("an earlier read of it failed"));
        }
        if output.is_empty() {
            return Ok(0);
        }
        self.read_checked(output).inspect_err(|_| self.has_failed = true)
    }
}

fn engine(codec: Codec) -> Result<Box<dyn Decode>, DecodeError> {
    match codec {
        #[cfg(feature = "deflate")]
        Codec::Deflate => Ok(super::deflate::decoder()),
        #[cfg(feature = "zstd")]
        Codec::Zstd => Ok(super::zstd::decoder()),
        #[allow(unreachable_patterns, reason = "it depends on the features")]
        _ => Err(DecodeError::Unavailable(codec)),
    }
}

fn damaged(why: &'static str) -> io::Result<usize> {
    Err(io::Error::new(io::ErrorKind::InvalidData, DecodeError::Damaged(why)))
}

/// Why a file cannot be decoded. It displays as the rest of a sentence that starts with its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The codec's feature is off.
    Unavailable(Codec),
    /// The stream is not what was promised, for this reason.
    Damaged(&'static str),
}

impl DecodeError {
    /// The one inside a [`Decoder`]'s `error`, unless it was the source that failed.
    pub fn inside(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }

    /// The kind of error to report it as.
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::Unavailable(_) => ErrorKind::Unsupported,
            Self::Damaged(_) => ErrorKind::Damaged,
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(codec) => {
                write!(out, "is compressed; reading it takes bstpak's `{codec}` feature")
            }
            Self::Damaged(why) => write!(out, "is damaged: {why}"),
        }
    }
}

impl std::error::Error for DecodeError {}
