//! Archives in memory, and one interface to a file's bytes wherever they are.

#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "std")]
mod contents;
#[cfg(feature = "std")]
mod decoded;
#[cfg(any(feature = "deflate", feature = "zstd"))]
mod decoded_cache;
mod entry;
mod pak;
#[cfg(feature = "std")]
mod range;
#[cfg(feature = "std")]
pub(crate) mod storage;
#[cfg(feature = "std")]
mod version;

pub use entry::{Child, Children, Entry, Files};
pub use pak::Pak;

with_std! {
    pub(crate) use buffer::AlignedBuffer;
    pub(crate) use contents::{CHUNK, CRC_MISMATCH, Contents, FileInfo, extraction_limit};
    pub(crate) use decoded::{Decoded, MAX_DECODED_SIZE, Method};
    pub(crate) use range::FileRange;
    pub(crate) use storage::Storage;
    pub use version::Version;
    pub(crate) use version::{Location, digest};
}
