//! Reading archives, in memory and in files.

#[cfg(feature = "std")]
mod archive;
#[cfg(feature = "std")]
mod buffer;
mod entry;
#[cfg(feature = "extract")]
mod extract;
#[cfg(feature = "std")]
mod file;
#[cfg(feature = "std")]
mod inspect;
mod pak;
#[cfg(feature = "std")]
mod search;
#[cfg(feature = "std")]
mod verify;

pub use entry::{Child, Children, Entry, Files};
#[cfg(feature = "extract")]
pub use extract::{Extractor, UnportableName};
pub use pak::Pak;
#[cfg(feature = "edit")]
pub(crate) use {archive::not_found, file::read_header};

with_std! {
    pub(crate) use archive::Archive;
    pub(crate) use buffer::AlignedBuffer;
    pub use file::PakFile;
}
