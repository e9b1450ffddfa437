//! Reading archives, in memory and in files.

#[cfg(feature = "std")]
mod archive;
#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "std")]
mod contents;
#[cfg(feature = "std")]
mod decoded;
#[cfg(any(feature = "deflate", feature = "zstd"))]
mod decoded_cache;
#[cfg(feature = "std")]
mod disk;
mod entry;
#[cfg(feature = "extract")]
mod extract;
#[cfg(feature = "std")]
mod file;
#[cfg(feature = "std")]
mod fused;
#[cfg(feature = "std")]
mod inspect;
mod pak;
#[cfg(feature = "std")]
mod pool;
#[cfg(feature = "std")]
mod program;
#[cfg(feature = "std")]
mod range;
#[cfg(feature = "std")]
mod search;
#[cfg(feature = "std")]
mod storage;
#[cfg(feature = "std")]
mod verify;
#[cfg(feature = "std")]
mod version;

#[cfg(all(feature = "edit", feature = "extract"))]
pub(crate) use archive::ListedFiles;
pub use entry::{Child, Children, Entry, Files};
#[cfg(feature = "extract")]
pub use extract::{Extractor, UnportableName};
pub use pak::Pak;
#[cfg(feature = "edit")]
pub(crate) use {archive::not_found, file::read_header};

with_std! {
    pub(crate) use archive::{Archive, extraction_limit};
    pub(crate) use contents::{CHUNK, Contents, FileInfo};
    pub(crate) use decoded::{Decoded, MAX_DECODED_SIZE, Method};
    pub(crate) use storage::Storage;
    pub(crate) use range::FileRange;
    pub use version::Version;
    pub(crate) use version::{Location, digest};
    pub(crate) use buffer::AlignedBuffer;
    pub(crate) use fused::{Attachment, SEPARATOR, Trailer};
    pub(crate) use program::{Program, ProgramFormat};
    pub use file::PakFile;
}
