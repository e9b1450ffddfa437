//! What generated code needs. It may change in any release.

pub use core::{include_bytes, option_env};

pub use pak_base::name::Alphabet;

pub use crate::embedded::{
    Cache, EmbeddedPak, Landmark, Parts, Reader, STAND_IN, SourceFolder, Workspace, embedded,
    only_checked, require_file,
};

/// Whether an archive that is embedded with `compress = "deflate"` can be read.
pub const HAS_DEFLATE: bool = cfg!(feature = "deflate");
/// The same for `"zstd"`.
pub const HAS_ZSTD: bool = cfg!(feature = "zstd");
