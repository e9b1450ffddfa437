//! Deflate64, with which Windows Explorer compresses large files.

use deflate64::InflaterManaged;
use pak_base::codec::{Decode, Step};

pub(super) fn decoder() -> Box<dyn Decode> {
    Box::new(Deflate64(InflaterManaged::new()))
}

struct Deflate64(InflaterManaged);

impl Decode for Deflate64 {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step> {
        let result = self.0.inflate(input, output);
        (!self.0.errored()).then(|| Step {
            consumed: result.bytes_consumed,
            produced: result.bytes_written,
            has_ended: self.0.finished(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufReader, Read};

    use pak_base::codec::Decoder;
    use test_support::ZipEntry;

    /// Decodes `stream`, `piece` bytes of it at a time. It should come to `expected`.
    fn decode(stream: &[u8], piece: usize, expected: &[u8]) -> io::Result<Vec<u8>> {
        let (input, mut output) = (BufReader::with_capacity(piece, stream), Vec::new());
        let (size, crc) = (expected.len() as u64, crc32fast::hash(expected));
        Decoder::with_engine(super::decoder(), input, size, crc).read_to_end(&mut output)?;
        Ok(output)
    }

    /// Random words have no match of 258 bytes, so their deflate stream is also a Deflate64 stream.
    fn words(random: &mut fastrand::Rng, count: usize) -> Vec<u8> {
        let vocabulary: Vec<Vec<u8>> = (0..300)
            .map(|_| (0..random.usize(1..20)).map(|_| random.u8(32..100)).collect())
            .collect();
        (0..count).flat_map(|_| random.choice(&vocabulary).unwrap().clone()).collect()
    }

    #[test]
    fn every_kind_of_block_is_decoded_however_the_input_is_divided() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<u8> = (0..70_000).map(|_| random.u8(..)).collect();
        for original in [words(&mut random, 2), words(&mut random, 20_000), noise] {
            let stream = ZipEntry::deflated("", &original).stored;
            for piece in [1, 7, 1 << 20] {
                assert!(decode(&stream, piece, &original).unwrap() == original);
            }
        }
    }

    #[test]
    fn the_longest_match_at_the_farthest_distance_is_decoded() {
        let mut random = fastrand::Rng::with_seed(2);
        let start: Vec<u8> = (0..1 << 16).map(|_| random.u8(..)).collect();
        let stored_blocks = start.chunks(1 << 15).map(|half| [b"\0\0\x80\xff\x7f", half].concat());
        // The last block, with the fixed codes: length code 285, distance code 31, and the end.
        let fields =
            [(0b011, 3), (0xc5_u8.reverse_bits().into(), 8), (0xffff, 16), (31, 5), (0x3fff, 14)];
        let bits = fields.iter().rfold(0_u64, |bits, &(value, width)| bits << width | value);
        let stream = [stored_blocks.flatten().collect(), bits.to_le_bytes()[..7].to_vec()].concat();

        let expected: Vec<u8> = start.iter().copied().cycle().take(65_536 + 65_538).collect();
        assert!(decode(&stream, 4096, &expected).unwrap() == expected);
    }

    #[test]
    fn damage_is_an_error_and_never_a_panic() {
        let original = words(&mut fastrand::Rng::with_seed(3), 60);
        let stream = ZipEntry::deflated("", &original).stored;
        for at in 0..stream.len() {
            assert!(decode(&stream[..at], 64, &original).is_err(), "cut at {at}");
            for bit in 0..8 {
                let mut damaged = stream.clone();
                damaged[at] ^= 1 << bit;
                assert!(decode(&damaged, 64, &original).map_or(true, |found| found == original));
            }
        }
    }
}
