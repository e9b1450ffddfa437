//! The BSTPAK records, as `docs/format.md` specifies them, and lookup in their table.

mod check;
mod children;
mod descriptor;
#[cfg(feature = "std")]
mod embedded;
mod error;
mod executable;
mod header;
pub mod index;
#[cfg(feature = "std")]
mod owned;
mod table;

pub use check::TableCheck;
pub use children::ChildCursor;
pub use descriptor::{Descriptor, RowLayout};
pub use error::FormatError;
pub use executable::Executable;
pub use header::Header;
pub use table::{Place, Table};

with_std! {
    pub use descriptor::{Extent, Record};
    pub use embedded::{EmbeddedTable, describe_embedded};
    pub use owned::{OwnedTable, encode_table};
}

/// The most descriptors in one archive.
pub const MAX_COUNT: usize = 4_000_000;
/// The largest table, in bytes.
pub const MAX_TABLE_SIZE: u64 = 1 << 30;
/// The largest alignment of files.
pub const MAX_ALIGN: usize = 4096;
/// The alignment of files unless another is asked for.
#[cfg(feature = "std")]
pub const DEFAULT_ALIGN: usize = 16;
/// The alignment of the table, and of the fields after a descriptor's name.
pub const TABLE_ALIGN: usize = 8;
