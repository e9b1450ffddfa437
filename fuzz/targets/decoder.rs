//! Each codec, on any stream, and on the true encoding of any bytes.

#![no_main]

use std::io::{BufReader, Read};

use pak_base::codec::{Codec, Decoder, Encoder};

/// What a stream is said to come to, when it is only to be seen how far it gets.
const MOST: u64 = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for &codec in Codec::ALL {
        // A stream is sound only with its own size and CRC, which a first pass finds out.
        let (yielded, _) = decode(codec, bytes, MOST, 0, 1 << 16);
        let (size, crc) = (yielded.len() as u64, crc32fast::hash(&yielded));
        for step in [3, 1 << 16] {
            let (again, is_sound) = decode(codec, bytes, size, crc, step);
            assert!(again.len() <= yielded.len() && (!is_sound || again == yielded));
            assert!(!decode(codec, bytes, size, !crc, step).1);
        }

        if (1..=Encoder::CHUNK).contains(&bytes.len()) {
            let (size, level) = (bytes.len() as u64, u32::from(bytes[0] % 9) + 1);
            let (mut encoder, mut stored) = (Encoder::new(codec, level, size), Vec::new());
            encoder.push(bytes, &mut stored);
            assert_eq!(decode(codec, &stored, size, encoder.crc(), 5), (bytes.to_vec(), true));
        }
    }
});

/// What came out, and whether all was well. `step` bytes go in at a time.
fn decode(codec: Codec, stored: &[u8], size: u64, crc: u32, step: usize) -> (Vec<u8>, bool) {
    let source = BufReader::with_capacity(step, stored);
    let mut decoded = Vec::new();
    let outcome = Decoder::new(codec, source, size, crc).unwrap().read_to_end(&mut decoded);
    (decoded, outcome.is_ok())
}
