//! The `mods` feature: folders of mods and of patches, and layers that remove files.

mod conflicts;
mod each_in;
mod extra_folder;
mod items;
mod marker;
mod options;
mod patches_in;
mod removals;

pub use self::conflicts::Conflict;
