//! Reading numbers and Huffman codes from a stream of bits.

/// Why decoding cannot go on.
pub(super) enum Stop {
    NeedsInput,
    Invalid,
}

/// Bits that have been taken from the input and not yet used. The next one is the lowest.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    buffer: u64,
    count: u32,
}

impl Bits {
    /// Takes bytes from `input` until there are at least 57 bits, or `input` is empty.
    pub fn refill(&mut self, input: &mut &[u8]) {
        while let (0..=56, [byte, rest @ ..]) = (self.count, *input) {
            self.buffer |= u64::from(*byte) << self.count;
            self.count += 8;
            *input = rest;
        }
    }

    /// Reads a number that is `width` bits wide, at most 16.
    pub fn take(&mut self, width: usize) -> Result<usize, Stop> {
        self.count = self.count.checked_sub(width as u32).ok_or(Stop::NeedsInput)?;
        let number = self.buffer & ((1 << width) - 1);
        self.buffer >>= width;
        Ok(number as usize)
    }

    /// Drops what is left of a byte that has been partly read.
    pub fn skip_to_byte(&mut self) {
        self.buffer >>= self.count % 8;
        self.count -= self.count % 8;
    }
}

/// The length of the longest code.
const MAX_LEN: usize = 15;

/// A canonical Huffman code: shorter codes come first, and those of one length go by symbol.
#[derive(Default)]
pub(super) struct Huffman {
    /// For each length, the end of the codes of at most that length, padded to [`MAX_LEN`] bits.
    ends: [u16; MAX_LEN + 1],
    /// For each length, where its symbols start in `symbols`.
    starts: [usize; MAX_LEN + 1],
    /// The symbols in the order of their codes.
    symbols: Vec<u16>,
}

impl Huffman {
    /// The code in which symbol `n` takes `lengths[n]` bits. A length of 0 means that it is unused.
    pub fn new(lengths: &[u8]) -> Result<Self, Stop> {
        let mut code = Self::default();
        for len in 1..=MAX_LEN {
            code.starts[len] = code.symbols.len();
            let own = (0..).zip(lengths).filter(|&(_, &own)| usize::from(own) == len);
            code.symbols.extend(own.map(|(symbol, _)| symbol));
            let count = code.symbols.len() - code.starts[len];
            let end = usize::from(code.ends[len - 1]) + (count << (MAX_LEN - len));
            // There are more codes of this length than there is room for.
            if end > 1 << MAX_LEN {
                return Err(Stop::Invalid);
            }
            code.ends[len] = end as u16;
        }
        Ok(code)
    }

    /// Reads one symbol.
    pub fn read(&self, bits: &mut Bits) -> Result<usize, Stop> {
        // Unlike other numbers, a code is stored with its highest bit first.
        let padded = (bits.buffer as u16).reverse_bits() >> 1;
        let len = self.ends.iter().filter(|&&end| end <= padded).count();
        let start = self.starts.get(len).ok_or(Stop::Invalid)?;
        bits.take(len)?;
        let position = (padded - self.ends[len - 1]) >> (MAX_LEN - len);
        Ok(self.symbols[start + usize::from(position)].into())
    }
}
