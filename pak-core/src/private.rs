//! What generated code and this project's other crates need. It may change in any release.

pub use core::{include_bytes, option_env};

pub use crate::embedded::{
    Cache, EmbeddedPak, Parts, Reader, STAND_IN, SourceFolder, embedded, only_checked, require_file,
};
pub use crate::format::index::{EMBEDDED_SEED, hash};
pub use crate::name::Alphabet;

with_std! {
    pub use crate::error::{Context, Printable, is_unprintable, quoted, quoted_path};
    pub use crate::name::{base, check_pattern, covers, folders_above, from_path, normalize, outermost, suggestion, to_path};
    pub use crate::resolve::{Version, clashes_in, embedded_bytes, open_in};
    pub use crate::read::{Layout, find_damage, find_in_bytes, is_program, read_part};
    pub use crate::sys::{Stat, TempFile, from_unix_seconds, is_absent, is_same_path, random, to_unix_seconds};
    pub use crate::walk::Source;
    pub use crate::write::{Plan, PlanError, Settings, check_align};
}
