//! The `packs` feature: archives in files, and mounting them.

mod archive;
mod disk;
mod file;
mod fused;
mod inspect;
mod mount;
mod pool;
mod program;
mod range;
mod search;
mod storage;
mod verify;
#[cfg_attr(not(feature = "zip"), path = "no_zip.rs")]
mod zip;

pub(crate) use self::archive::{Archive, not_found};
pub use self::file::PakFile;
pub(crate) use self::file::read_header;
pub(crate) use self::fused::{Attachment, SEPARATOR, Trailer};
pub(crate) use self::mount::OpenArchive;
pub(crate) use self::pool::Reservation;
pub(crate) use self::program::{Program, ProgramFormat};
use self::range::FileRange;
pub(crate) use self::storage::Storage;
