//! Reading archives, in memory and in files.

#[cfg(feature = "std")]
mod archive;
#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "std")]
mod contents;
#[cfg(feature = "std")]
mod decoded;
mod entry;
#[cfg(feature = "extract")]
mod extract;
#[cfg(feature = "std")]
mod file;
#[cfg(feature = "std")]
mod inspect;
#[cfg(any(feature = "deflate", feature = "zstd"))]
mod kept;
#[cfg(feature = "std")]
mod medium;
mod pak;
#[cfg(feature = "std")]
mod search;
#[cfg(feature = "std")]
mod span;
#[cfg(feature = "std")]
mod verify;
#[cfg(feature = "std")]
mod version;

pub use entry::{Child, Children, Entry, Files};
#[cfg(feature = "extract")]
pub use extract::{Extractor, UnportableName};
pub use pak::Pak;
#[cfg(feature = "edit")]
pub(crate) use {archive::not_found, file::read_header};

with_std! {
    pub(crate) use archive::{Archive, extraction_limit};
    pub(crate) use contents::{CHUNK, Contents, Facts};
    pub(crate) use decoded::{Decoded, MAX_DECODED_SIZE};
    pub(crate) use medium::Medium;
    pub(crate) use span::{Slice, Span};
    pub use version::Version;
    pub(crate) use version::{Address, digest};
    pub(crate) use buffer::AlignedBuffer;
    pub use file::PakFile;
}
