//! What a patch means, for the `mods` feature, which mounts patches, and the `edit` feature, which
//! writes and merges them.
//!
//! A patch is never a layer. [`Patches`] sees each archive as it is mounted, identifies its tree,
//! chooses the [`Chain`] that leads on from there, and gives the resolver one layer with the result.

mod chain;
mod identify;
mod layer;
pub(crate) mod markers;
mod patches;
mod record;
pub(crate) mod tree;

pub(crate) use self::chain::{Chain, Verdict};
pub(crate) use self::identify::{CrcCache, crc32_of};
pub(crate) use self::layer::part_from;
pub(crate) use self::patches::Patches;
pub(crate) use self::record::PatchRecord;
pub use self::record::TreeId;
