//! What each compression library has to provide.

use std::panic::{RefUnwindSafe, UnwindSafe};

/// One codec's encoding library.
#[cfg(feature = "codecs")]
pub(super) trait Encode {
    /// Takes in all of `input`, and appends whatever is ready to `output`.
    fn push(&mut self, input: &[u8], is_last: bool, output: &mut Vec<u8>);
}

/// One codec's decoding library.
pub trait Decode: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Decodes as much as `input` and `output` allow. `None` if the stream is not valid.
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step>;
}

/// What one call of [`Decode::step`] did.
#[derive(Debug)]
pub struct Step {
    /// How many bytes of the input it used.
    pub consumed: usize,
    /// How many bytes of the output it filled.
    pub produced: usize,
    /// Whether the stream is complete, and all of it has been produced.
    pub has_ended: bool,
}
