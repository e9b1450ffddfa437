//! Deflate64, with which Windows Explorer compresses large files.

use deflate64::InflaterManaged;
use pak_base::codec::{Decode, Step};

struct Deflate64(InflaterManaged);

pub(super) fn decoder() -> Box<dyn Decode> {
    Box::new(Deflate64(InflaterManaged::new()))
}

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
