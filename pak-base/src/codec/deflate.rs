//! Deflate, by `miniz_oxide`: unoptimised, as in a macro, it is the quickest in plain Rust.

use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, TDEFLStatus, compress_to_output,
};
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use super::decoder::{Decode, Step};
use super::encoder::Encode;

const WINDOW_LOG2: u8 = 15;

pub(super) fn encoder(level: u32) -> Box<dyn Encode> {
    let strategy = CompressionStrategy::Default;
    Box::new(CompressorOxide::with_params(DataFormat::Raw, level as u8, strategy, WINDOW_LOG2))
}

pub(super) fn decoder() -> Box<dyn Decode> {
    InflateState::new_boxed(DataFormat::Raw)
}

impl Encode for CompressorOxide {
    fn push(&mut self, input: &[u8], is_last: bool, output: &mut Vec<u8>) {
        let (flush, expected) = match is_last {
            true => (TDEFLFlush::Finish, TDEFLStatus::Done),
            false => (TDEFLFlush::None, TDEFLStatus::Okay),
        };
        let outcome = compress_to_output(self, input, flush, |ready| {
            output.extend_from_slice(ready);
            true
        });
        assert_eq!(outcome, (expected, input.len()), "only a full output stops deflate");
    }
}

impl Decode for InflateState {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step> {
        let result = inflate(self, input, output, MZFlush::None);
        let has_ended = match result.status {
            Ok(status) => status == MZStatus::StreamEnd,
            // It wants more input.
            Err(MZError::Buf) => false,
            Err(_) => return None,
        };
        Some(Step { consumed: result.bytes_consumed, produced: result.bytes_written, has_ended })
    }
}
