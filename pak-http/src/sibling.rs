//! Checking that a precompressed copy, such as `app.js.gz`, decodes to the file beside it.
//!
//! The decoders refuse what browsers refuse, which also limits the memory that they take.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Seek};

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use flate2::bufread::GzDecoder;
use pak_core::AssetReader;
use pak_core::adapter::Printable;

use crate::accept::Coding;
use crate::fingerprint::Hasher;

const BROTLI_BUFFER: usize = 32 << 10;

/// What a sibling must decode to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Original {
    pub size: u64,
    pub digest: u128,
}

/// Fails, with the reason, unless all of `sibling` decodes to exactly `original`. It decodes at
/// most one byte more than the original has.
pub(crate) fn check(
    sibling: &mut AssetReader,
    coding: Coding,
    original: Original,
) -> io::Result<()> {
    sibling.rewind()?;
    let mut input = BufReader::new(sibling);
    let mut decoded = decoder(&mut input, coding)?.take(original.size.saturating_add(1));
    let mut hasher = Hasher::default();
    while !hasher.read_some(&mut decoded)? {}
    if hasher.digest() != original.digest {
        return Err(io::Error::other("it decodes to other bytes"));
    }
    // Brotli's decoder reads ahead, and reports what was left over only if it is asked again.
    let is_finished = matches!(decoded.read(&mut [0]), Ok(0));
    drop(decoded);
    if !is_finished || !input.fill_buf()?.is_empty() {
        return Err(io::Error::other("other bytes follow the compressed data"));
    }
    Ok(())
}

pub(crate) fn log_skipped(name: &str, coding: Coding, reason: &dyn Display) {
    let (name, extension) = (Printable(name), coding.extension());
    tracing::warn!("`{name}{extension}` is not sent in place of `{name}`: {reason}");
}

fn decoder<'a>(input: &'a mut dyn BufRead, coding: Coding) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match coding {
        Coding::Identity => Box::new(input),
        // This stops after the first member of a gzip file, as some browsers do.
        Coding::Gzip => Box::new(GzDecoder::new(input)),
        Coding::Brotli => {
            let mut decoder = Decompressor::new(input, BROTLI_BUFFER);
            decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
            Box::new(decoder)
        }
        #[cfg(feature = "zstd")]
        Coding::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(input)?;
            // HTTP's `zstd` coding allows a window of 8 MiB (RFC 9659).
            decoder.window_log_max(23)?;
            Box::new(decoder)
        }
        #[cfg(not(feature = "zstd"))]
        Coding::Zstd => {
            return Err(io::Error::other("checking it needs pak-http's feature `zstd`"));
        }
    })
}
