//! The BSTPAK records, as `docs/format.md` specifies them, and lookup in their table.

mod check;
mod children;
mod descriptor;
mod error;
mod header;
pub(crate) mod index;
#[cfg(feature = "std")]
mod owned;
mod table;

pub(crate) use check::TableCheck;
pub(crate) use children::ChildCursor;
pub use descriptor::Descriptor;
pub use error::FormatError;
pub(crate) use header::Header;
pub(crate) use table::{Place, Table};

with_std! {
    pub(crate) use descriptor::{Extent, Record};
    pub(crate) use header::is_program;
    pub(crate) use owned::{OwnedTable, encode_table};
}

/// The most descriptors in one archive.
pub(crate) const MAX_COUNT: usize = 4_000_000;
/// The largest table, in bytes.
pub(crate) const MAX_TABLE_SIZE: u64 = 1 << 30;
/// The largest alignment of files.
pub(crate) const MAX_ALIGN: usize = 4096;
/// The alignment of files unless another is asked for.
#[cfg(feature = "std")]
pub(crate) const DEFAULT_ALIGN: usize = 16;
/// The alignment of the table, and of the fields after a descriptor's name.
pub(crate) const TABLE_ALIGN: usize = 8;
