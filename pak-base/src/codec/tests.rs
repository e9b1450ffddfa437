use std::io::{BufReader, Read};

use super::{Codec, DecodeError, Decoder, Encoder};

fn prose(size: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(size as u64);
    let words = std::iter::repeat_with(|| ["wall ", "door ", "a ", "crate\n"][rng.usize(..4)]);
    words.flat_map(str::bytes).take(size).collect()
}

fn encode(codec: Codec, level: u32, original: &[u8]) -> Vec<u8> {
    let (mut encoder, mut stored) = (Encoder::new(codec, level, original.len() as u64), Vec::new());
    original.chunks(Encoder::CHUNK).for_each(|chunk| encoder.push(chunk, &mut stored));
    stored
}

/// Decodes with `step` bytes going in, and coming out, at a time.
fn decode(codec: Codec, stored: &[u8], claim: &[u8], step: usize) -> Result<Vec<u8>, String> {
    let source = BufReader::with_capacity(step, stored);
    let mut decoder =
        Decoder::new(codec, source, claim.len() as u64, crc32fast::hash(claim)).unwrap();
    let (mut decoded, mut chunk) = (Vec::new(), vec![0; step]);
    while decoded.len() < claim.len() {
        match decoder.read(&mut chunk) {
            Ok(count) => decoded.extend(&chunk[..count]),
            Err(error) => {
                assert!(decoder.read(&mut chunk).is_err());
                return Err(DecodeError::inside(&error).unwrap().to_string());
            }
        }
    }
    assert_eq!(decoder.read(&mut chunk).unwrap(), 0);
    Ok(decoded)
}

#[test]
fn any_size_comes_back_in_any_steps() {
    for &codec in Codec::ALL {
        for size in [1, 32 << 10, Encoder::CHUNK, Encoder::CHUNK + 1] {
            let original = prose(size);
            let stored = encode(codec, codec.default_level(), &original);
            for step in [7, 4096, 1 << 20] {
                assert!(decode(codec, &stored, &original, step) == Ok(original.clone()));
            }
        }
    }
}

#[test]
fn every_level_comes_back() {
    let original = prose(3000);
    for &codec in Codec::ALL {
        for level in codec.levels() {
            let stored = encode(codec, level, &original);
            assert_eq!(decode(codec, &stored, &original, 1).unwrap(), original);
        }
    }
}

#[test]
fn a_stream_must_be_exactly_what_was_promised() {
    let original = prose(2000);
    for &codec in Codec::ALL {
        let stored = encode(codec, 1, &original);
        for step in [1, 1 << 16] {
            let refusal = |stored: &[u8], claim| decode(codec, stored, claim, step).unwrap_err();
            let (longer, other) = ([&original[..], b"!"].concat(), vec![0; original.len()]);
            assert!(refusal(&stored, &original[..1999]).contains("more than"));
            assert!(refusal(&stored, &longer).contains("less than"));
            assert!(refusal(&stored, &other).contains("checksum"));
            assert!(refusal(&[&stored[..], &[0]].concat(), &original).contains("stray"));
            assert!(refusal(&stored.repeat(2), &original).contains("stray"));
            assert!(refusal(&stored[..stored.len() - 1], &original).contains("cut short"));
        }
    }
}

#[test]
fn a_zstd_window_is_at_most_8_mib() {
    // The magic, a header with a window and no size, and one last block of five `a`s.
    let frame = |log2: u8| [0x28, 0xb5, 0x2f, 0xfd, 0, (log2 - 10) << 3, 0x2b, 0, 0, b'a'];
    assert_eq!(decode(Codec::Zstd, &frame(23), b"aaaaa", 64).unwrap(), b"aaaaa");
    assert!(decode(Codec::Zstd, &frame(24), b"aaaaa", 64).unwrap_err().contains("not valid"));

    let (mut encoder, mut start) = (Encoder::new(Codec::Zstd, 19, 1 << 40), Vec::new());
    encoder.push(&vec![0; Encoder::CHUNK], &mut start);
    assert_eq!(start[5], frame(23)[5]);
}
