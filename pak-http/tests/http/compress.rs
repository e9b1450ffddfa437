//! Making siblings, and reading responses, in each coding.

use std::io::{Read, Write};

use flate2::write::GzEncoder;

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Brotli whose meta-blocks are all uncompressed (RFC 7932, section 9.2), which takes no encoder.
pub fn brotli(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    const WINDOW_AND_EMPTY_METADATA: u8 = 0x0c;
    const IS_UNCOMPRESSED: usize = 1 << 19;
    const LAST: u8 = 3;

    let mut stream = vec![WINDOW_AND_EMPTY_METADATA];
    for block in bytes.as_ref().chunks(1 << 16) {
        stream.extend(&((block.len() - 1) << 3 | IS_UNCOMPRESSED).to_le_bytes()[..3]);
        stream.extend(block);
    }
    stream.push(LAST);
    stream
}

/// Each coding, and the extension of its siblings.
pub const CODINGS: [(&str, &str); 3] = [("br", "br"), ("zstd", "zst"), ("gzip", "gz")];

pub fn encode(coding: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    match coding {
        "br" => brotli(bytes),
        "gzip" => gzip(bytes),
        _ => zstd::encode_all(bytes.as_ref(), 1).unwrap(),
    }
}

pub fn decode(coding: &str, bytes: &[u8]) -> Vec<u8> {
    let mut decoder: Box<dyn Read> = match coding {
        "identity" => Box::new(bytes),
        "br" => Box::new(brotli_decompressor::Decompressor::new(bytes, 4096)),
        "gzip" => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        _ => Box::new(zstd::Decoder::new(bytes).unwrap()),
    };
    let mut decoded = Vec::new();
    decoder.read_to_end(&mut decoded).unwrap();
    decoded
}
