//! Archives in memory, and one interface to a file's bytes wherever they are.

#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "extract")]
mod catalog;
#[cfg(feature = "std")]
mod contents;
#[cfg(feature = "std")]
mod decoded;
#[cfg(any(feature = "deflate", feature = "zstd"))]
mod decoded_cache;
mod entry;
#[cfg(feature = "std")]
mod memory;
mod pak;
#[cfg(feature = "std")]
mod version;

#[cfg(feature = "extract")]
pub(crate) use catalog::{Catalog, Sink, Summary, Visit};
pub use entry::{Child, Children, Entry, Files};
pub use pak::Pak;

/// Whether an archive in memory can have compressed files. Only an embedded one ever has, and the
/// macro makes one only with a codec's feature. Without one, no decoder is compiled or linked.
#[cfg(feature = "std")]
const HAS_CODECS: bool = cfg!(any(feature = "deflate", feature = "zstd"));

with_std! {
    pub(crate) use buffer::AlignedBuffer;
    pub(crate) use contents::{CHUNK, CRC_MISMATCH, Contents, FileInfo, OUT_OF_MEMORY, extraction_limit};
    pub(crate) use decoded::{Decoded, MAX_DECODED_SIZE, Method};
    pub(crate) use memory::{MemoryFile, copy_from};
    pub use version::Version;
    pub(crate) use version::{Location, digest};
}
