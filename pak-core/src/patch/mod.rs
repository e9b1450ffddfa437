//! Comparing trees, and writing patches and merged packs. What a patch means is in `patching`.
//!
//! Every tree is read through a resolver, so the layers alone decide what it holds.

mod diff;
mod folder;
mod listing;
mod merge;
mod write;

pub use self::diff::{Difference, DifferenceKind};
pub use self::listing::Listing;
use crate::packs::PakFile;
use crate::patching::{PatchRecord, TreeId};

#[cfg(feature = "edit")]
impl PakFile {
    /// Identifies its files, as the record of a patch does. No file's bytes are read.
    pub fn tree_id(&self) -> TreeId {
        self.descriptors().fold(TreeId::EMPTY, |id, row| match row.is_dir() {
            true => id.with_empty_folder(row.name()),
            false => id.with_file(row.name(), row.size(), row.crc32()),
        })
    }

    /// If it is a patch with a record, the tree that it leads from and the tree that it leads to.
    pub fn patch_ends(&self) -> Option<(TreeId, TreeId)> {
        let record = PatchRecord::parse(&mut self.files().map(|file| file.name()))?;
        Some((record.from, record.to))
    }
}
