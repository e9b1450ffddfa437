//! A decoder for Deflate64, with which Windows Explorer compresses large files.
//!
//! It is deflate (RFC 1951) with three changes: the window is 64 KiB, the distance codes 30 and 31
//! are used, and the length code 285 is followed by 16 bits.
//!
//! The `deflate64` crate would do, but its releases that accept every match need Rust 1.87.

mod huffman;

use std::cmp::Ordering;

use pak_base::codec::{Decode, Step};

use self::huffman::{Bits, Huffman, Stop};

/// The order in which a block's header gives the lengths of the code for code lengths.
const LENGTH_CODE_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

pub(super) fn decoder() -> Box<dyn Decode> {
    Box::new(Deflate64 { window: vec![0; 1 << 16], ..Deflate64::default() })
}

/// What comes next in the stream. No state needs more bits than [`Bits::refill`] provides.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    BlockHeader,
    /// This many bytes of a block that is not compressed.
    Stored(usize),
    /// The code in which the lengths of a block's own two codes are written.
    LengthCode {
        count: usize,
        sizes: CodeSizes,
    },
    /// Those lengths.
    Lengths(CodeSizes),
    /// A literal byte, the length of a match, or the end of the block.
    Symbol,
    Distance {
        length: usize,
    },
    /// The rest of a match. The distance wraps as the window does, so 65,536 is 0.
    Match {
        length: usize,
        distance: u16,
    },
    End,
}

/// How many symbols each of a block's codes has.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CodeSizes {
    literals: usize,
    distances: usize,
}

#[derive(Default)]
struct Deflate64 {
    state: State,
    bits: Bits,
    is_last_block: bool,
    length_code: Huffman,
    /// The code lengths that have been read from the present block's header.
    lengths: Vec<u8>,
    literal_code: Huffman,
    distance_code: Huffman,
    /// The latest 64 KiB of output, as a ring in which the next byte goes at `position`.
    window: Vec<u8>,
    position: u16,
}

impl Decode for Deflate64 {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step> {
        let (mut rest, mut produced) = (input, 0);
        while produced < output.len() && self.state != State::End {
            self.bits.refill(&mut rest);
            // Work on a copy, so that a state which runs out of input can start again later.
            let mut bits = self.bits;
            match self.advance(&mut bits, &mut output[produced..]) {
                Ok((state, count)) => {
                    (self.state, self.bits, produced) = (state, bits, produced + count)
                }
                Err(Stop::NeedsInput) => break,
                Err(Stop::Invalid) => return None,
            }
        }
        Some(Step {
            consumed: input.len() - rest.len(),
            produced,
            has_ended: self.state == State::End,
        })
    }
}

impl Deflate64 {
    /// Deals with the present state. Returns the next one, and how much of `output` was filled.
    fn advance(&mut self, bits: &mut Bits, output: &mut [u8]) -> Result<(State, usize), Stop> {
        Ok(match self.state {
            State::BlockHeader => (self.read_block_header(bits)?, 0),
            State::Stored(0) => (self.after_block(), 0),
            State::Stored(left) => {
                output[0] = self.remember(bits.take(8)? as u8);
                (State::Stored(left - 1), 1)
            }
            State::LengthCode { count, sizes } => {
                let mut lengths = [0; LENGTH_CODE_ORDER.len()];
                for &symbol in &LENGTH_CODE_ORDER[..count] {
                    lengths[symbol] = bits.take(3)? as u8;
                }
                self.length_code = Huffman::new(&lengths)?;
                self.lengths.clear();
                (State::Lengths(sizes), 0)
            }
            State::Lengths(sizes) => (self.read_lengths(bits, sizes)?, 0),
            State::Symbol => match self.literal_code.read(bits)? {
                byte @ ..256 => {
                    output[0] = self.remember(byte as u8);
                    (State::Symbol, 1)
                }
                256 => (self.after_block(), 0),
                symbol => (State::Distance { length: match_length(symbol - 257, bits)? }, 0),
            },
            State::Distance { length } => {
                let distance = match_distance(self.distance_code.read(bits)?, bits)? as u16;
                (State::Match { length, distance }, 0)
            }
            State::Match { length, distance } => {
                let count = length.min(output.len());
                for byte in &mut output[..count] {
                    let from = self.position.wrapping_sub(distance);
                    *byte = self.remember(self.window[usize::from(from)]);
                }
                let rest = State::Match { length: length - count, distance };
                (if count == length { State::Symbol } else { rest }, count)
            }
            State::End => (State::End, 0),
        })
    }

    fn read_block_header(&mut self, bits: &mut Bits) -> Result<State, Stop> {
        self.is_last_block = bits.take(1)? == 1;
        match bits.take(2)? {
            0 => {
                bits.skip_to_byte();
                let (size, complement) = (bits.take(16)?, bits.take(16)?);
                if size ^ complement == 0xffff {
                    Ok(State::Stored(size))
                } else {
                    Err(Stop::Invalid)
                }
            }
            // The block uses the fixed codes of RFC 1951, section 3.2.6.
            1 => {
                self.start_block(&[&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat(), &[5; 32])
            }
            2 => {
                let sizes =
                    CodeSizes { literals: bits.take(5)? + 257, distances: bits.take(5)? + 1 };
                Ok(State::LengthCode { count: bits.take(4)? + 4, sizes })
            }
            _ => Err(Stop::Invalid),
        }
    }

    /// Reads one code length, or one run of them.
    fn read_lengths(&mut self, bits: &mut Bits, sizes: CodeSizes) -> Result<State, Stop> {
        let (length, repeats) = match self.length_code.read(bits)? {
            length @ ..16 => (length as u8, 1),
            16 => (*self.lengths.last().ok_or(Stop::Invalid)?, bits.take(2)? + 3),
            17 => (0, bits.take(3)? + 3),
            _ => (0, bits.take(7)? + 11),
        };
        self.lengths.resize(self.lengths.len() + repeats, length);
        match self.lengths.len().cmp(&(sizes.literals + sizes.distances)) {
            Ordering::Less => Ok(State::Lengths(sizes)),
            Ordering::Equal => {
                let lengths = std::mem::take(&mut self.lengths);
                self.start_block(&lengths[..sizes.literals], &lengths[sizes.literals..])
            }
            Ordering::Greater => Err(Stop::Invalid),
        }
    }

    fn start_block(
        &mut self,
        literal_lengths: &[u8],
        distance_lengths: &[u8],
    ) -> Result<State, Stop> {
        self.literal_code = Huffman::new(literal_lengths)?;
        self.distance_code = Huffman::new(distance_lengths)?;
        Ok(State::Symbol)
    }

    fn after_block(&self) -> State {
        if self.is_last_block { State::End } else { State::BlockHeader }
    }

    /// Adds a byte of output to the window, and returns it.
    fn remember(&mut self, byte: u8) -> u8 {
        self.window[usize::from(self.position)] = byte;
        self.position = self.position.wrapping_add(1);
        byte
    }
}

/// The length that a `code` from 0 to 28 and its extra bits stand for.
fn match_length(code: usize, bits: &mut Bits) -> Result<usize, Stop> {
    let (base, extra_bits) = match code {
        ..8 => (code, 0),
        8..28 => ((4 + code % 4) << (code / 4 - 1), code / 4 - 1),
        28 => (0, 16),
        _ => return Err(Stop::Invalid),
    };
    Ok(3 + base + bits.take(extra_bits)?)
}

/// The distance that a `code` from 0 to 31 and its extra bits stand for.
fn match_distance(code: usize, bits: &mut Bits) -> Result<usize, Stop> {
    let (base, extra_bits) = match code {
        ..4 => (code, 0),
        _ => ((2 + code % 2) << (code / 2 - 1), code / 2 - 1),
    };
    Ok(1 + base + bits.take(extra_bits)?)
}

#[cfg(test)]
mod tests;
