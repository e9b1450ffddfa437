//! The `mods` feature: folders of mods and of patches, and layers that remove files.

mod conflicts;
mod each_in;
mod extra_folder;
mod items;
mod marker;
mod options;
mod patches;
mod removals;

pub use self::conflicts::Conflict;
pub use self::patches::TreeId;
#[cfg(feature = "edit")]
pub(crate) use self::patches::{PatchRecord, crc32_of};
pub(crate) use self::removals::{FOLDER_MARKER, MARKER_PREFIX, removed_name};
