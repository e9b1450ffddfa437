//! Where a debug build finds its asset folder.

#[cfg(feature = "std")]
use pak_base::walk::{Filter, Tree};

use super::Reader;

/// The folder that was packed, and the patterns that it was packed with.
#[derive(Debug)]
pub struct SourceFolder {
    /// Its absolute path on the build machine.
    pub path: &'static str,
    /// The `include` patterns.
    pub include: &'static [&'static str],
    /// The `exclude` patterns.
    pub exclude: &'static [&'static str],
    /// The `keep` patterns.
    pub keep: &'static [&'static str],
    /// The folder that its names are shown in, or nothing.
    pub prefix: &'static str,
    /// Always [`Reader::LAYERED`].
    pub reader: Reader,
}

impl SourceFolder {
    /// The folder on disk, under the patterns.
    #[cfg(feature = "std")]
    pub(super) fn tree(&self) -> Tree {
        let filter = Filter::packing(self.include, self.exclude, self.keep);
        let filter = filter.expect("the macro has checked the patterns");
        Tree { root: self.path.into(), filter, confined: false }
    }
}
