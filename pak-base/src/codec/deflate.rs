//! Deflate, by two libraries in plain Rust. `miniz_oxide` encodes nearly twice as fast when it is
//! unoptimised, as in a macro, and `zlib-rs` decodes twice as fast in a release build.

use miniz_oxide::DataFormat;
use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, TDEFLStatus, compress_to_output,
};
use zlib_rs::{Inflate, InflateFlush, Status};

use super::engine::{Decode, Encode, Step};

const WINDOW_LOG2: u8 = 15;

pub(super) fn encoder(level: u32) -> Box<dyn Encode> {
    let strategy = CompressionStrategy::Default;
    Box::new(CompressorOxide::with_params(DataFormat::Raw, level as u8, strategy, WINDOW_LOG2))
}

pub(super) fn decoder() -> Box<dyn Decode> {
    let has_header = false;
    Box::new(Inflate::new(has_header, WINDOW_LOG2))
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

impl Decode for Inflate {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step> {
        let (taken, given) = (self.total_in(), self.total_out());
        let status = self.decompress(input, output, InflateFlush::NoFlush).ok()?;
        Some(Step {
            consumed: (self.total_in() - taken) as usize,
            produced: (self.total_out() - given) as usize,
            has_ended: status == Status::StreamEnd,
        })
    }
}
