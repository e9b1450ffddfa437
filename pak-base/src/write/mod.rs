//! Writing archives.

mod baseline;
mod compression;
#[cfg_attr(not(feature = "codecs"), path = "no_compressor.rs")]
mod compressor;
mod plan;
mod store;
mod writer;

pub use baseline::Earlier;
pub use compression::{Compression, Input, Job, Memo, Outcome};
pub use compressor::Compressor;
pub use plan::{Plan, PlanError, Settings, add_file, check_align};
pub use store::Store;
pub use writer::Writer;
