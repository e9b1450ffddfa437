//! The record in a patch, which says what tree the patch leads from and what tree it leads to.
//!
//! The record is in the names of empty files. They look like removal markers, so even a reader
//! that knows nothing of records hides them under `removals(true)`. `docs/format.md` has the details.

use std::fmt;

use pak_base::error::Result;

use crate::layer::Layer;

/// Starts the name `<prefix><from>-<to>`.
const ENDS_PREFIX: &str = ".wh..wh.patch-";
/// Starts the name `<prefix><tree>`, of which a merged patch has one for each tree that it skips.
const SKIPS_PREFIX: &str = ".wh..wh.skips-";

/// Identifies a tree of files by its names, sizes and CRCs. It displays as 16 hexadecimal digits.
///
/// Compression, alignment, times and executable bits do not count, so every pack of the same
/// files has the same one, in every release. It tells versions apart, and is no defence against
/// tampering.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TreeId(u64);

impl TreeId {
    /// The identity of a tree with nothing in it. Entries must be added in bytewise order of name.
    pub(crate) const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub(crate) fn with_file(self, name: &str, size: u64, crc32: u32) -> Self {
        self.with(name.as_bytes()).with(b"\0").with(&size.to_le_bytes()).with(&crc32.to_le_bytes())
    }

    pub(crate) fn with_empty_folder(self, name: &str) -> Self {
        self.with(name.as_bytes()).with(b"/\0")
    }

    /// This is 64-bit FNV-1a. Patches store the result, so the hash can never change.
    fn with(self, bytes: &[u8]) -> Self {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(bytes.iter().fold(self.0, step))
    }

    fn parse(digits: &str) -> Option<Self> {
        u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16).map(Self)
    }
}

impl fmt::Display for TreeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl fmt::Debug for TreeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "TreeId({self})")
    }
}

/// What a patch says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PatchRecord {
    pub from: TreeId,
    pub to: TreeId,
    /// The trees between the two, if the patch was merged from a chain.
    pub skipped: Vec<TreeId>,
}

impl PatchRecord {
    /// Finds the record among the names in an archive. `None` unless there is exactly one.
    pub fn parse(names: &mut dyn Iterator<Item = &str>) -> Option<Self> {
        let (mut ends, mut skipped) = (Vec::new(), Vec::new());
        for name in names {
            if let Some(pair) = name.strip_prefix(ENDS_PREFIX) {
                let (from, to) = pair.split_once('-')?;
                ends.push((TreeId::parse(from)?, TreeId::parse(to)?));
            } else if let Some(tree) = name.strip_prefix(SKIPS_PREFIX) {
                skipped.push(TreeId::parse(tree)?);
            }
        }
        let [(from, to)] = ends[..] else { return None };
        Some(Self { from, to, skipped })
    }

    pub fn of_layer(layer: &Layer) -> Result<Option<Self>> {
        Ok(Self::parse(&mut layer.children("")?.iter().map(|row| row.name.as_str())))
    }

    /// Whether a file of this name is part of a record.
    pub fn owns(name: &str) -> bool {
        name.starts_with(ENDS_PREFIX) || name.starts_with(SKIPS_PREFIX)
    }

    /// The names of the empty files that hold the record.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let skipped = self.skipped.iter().map(|tree| format!("{SKIPS_PREFIX}{tree}"));
        skipped.chain([format!("{ENDS_PREFIX}{}-{}", self.from, self.to)])
    }

    /// Whether the two may have a step from one tree to the next in common, as a patch has with its
    /// copy, or with a patch that it was merged into.
    pub fn overlaps(&self, other: &Self) -> bool {
        let share = |own: TreeId, others: TreeId| {
            let is_in_other = |tree: &TreeId| *tree == others || other.skipped.contains(tree);
            self.skipped.iter().chain([&own]).any(is_in_other)
        };
        share(self.from, other.from) && share(self.to, other.to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(TreeId::EMPTY.with(b"foobar").to_string(), "85944171f73967e8");
    }

    #[test]
    fn a_record_is_exactly_one_well_formed_pair_at_the_top() {
        let parse = |names: &[&str]| PatchRecord::parse(&mut names.iter().copied());
        let ends = ".wh..wh.patch-000000000000000a-000000000000000b";
        let record = PatchRecord { from: TreeId(10), to: TreeId(11), skipped: vec![TreeId(12)] };
        assert_eq!(parse(&[ends, ".wh..wh.skips-000000000000000c", "a.txt"]), Some(record));

        assert_eq!(parse(&[".wh.a.txt", &format!("maps/{ends}")]), None);
        assert_eq!(parse(&[ends, &ends.replace('b', "c")]), None);
        assert_eq!(parse(&[".wh..wh.patch-a-b"]), None);
    }
}
