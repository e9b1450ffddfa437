//! Writing archives.
//!
//! A [`Plan`] lists a folder, and an editor lists a pack's entries. Either turns its list into
//! [`Row`]s, which say where each file's bytes come from, and hands those to a [`Writer`].

mod compression;
#[cfg(feature = "codecs")]
mod compressor;
mod plan;
mod rows;
mod source;
mod store;
mod writer;

pub use compression::Compression;
pub use plan::{Plan, PlanError, Settings, check_align};
pub use source::{CopySource, Input, NewFile, OpenStream, Row, Source};
pub use store::Store;
pub use writer::Writer;
