//! Zstandard, by the reference library.

use zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_continue, ZSTD_e_end};
use zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer, SafeResult};

use super::engine::{Decode, Encode, Step};

/// 8 MiB, the most that browsers accept. It also bounds the memory that a forged frame can claim.
const MAX_WINDOW_LOG2: u32 = 23;

pub(super) fn encoder(level: u32, size: u64) -> Box<dyn Encode> {
    let mut context = CCtx::create();
    require(context.set_parameter(CParameter::CompressionLevel(level as i32)));
    // With the size in the frame, a small file gets small tables, and is decoded in one pass.
    require(context.set_pledged_src_size(Some(size)));
    Box::new(context)
}

pub(super) fn decoder() -> Box<dyn Decode> {
    let mut context = DCtx::create();
    require(context.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG2)));
    Box::new(context)
}

impl Encode for CCtx<'static> {
    fn push(&mut self, input: &[u8], is_last: bool, output: &mut Vec<u8>) {
        let directive = if is_last { ZSTD_e_end } else { ZSTD_e_continue };
        let mut rest = InBuffer::around(input);
        loop {
            output.reserve(zstd_safe::compress_bound(input.len()));
            let end = output.len();
            let mut room = OutBuffer::around_pos(output, end);
            let held_back = require(self.compress_stream2(&mut room, &mut rest, directive));
            if rest.pos() == input.len() && held_back == 0 {
                return;
            }
        }
    }
}

impl Decode for DCtx<'static> {
    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Option<Step> {
        let (mut input, mut output) = (InBuffer::around(input), OutBuffer::around(output));
        let wanted = self.decompress_stream(&mut output, &mut input).ok()?;
        Some(Step { consumed: input.pos(), produced: output.pos(), has_ended: wanted == 0 })
    }
}

/// For calls that fail only when memory runs out, as any allocation may.
fn require(result: SafeResult) -> usize {
    result.unwrap_or_else(|code| panic!("zstd failed: {}", zstd_safe::get_error_name(code)))
}
