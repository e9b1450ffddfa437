//! Lookup and listing in a checked table, wherever its bytes live.

use core::cmp::Ordering;
use core::ops::Range;

use super::index::{Index, hash};
use super::{ChildCursor, Descriptor, RowLayout};

/// A sorted table of descriptors, or the part of one that lies in a folder.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    rows: &'a [u8],
    layout: RowLayout,
    /// The length of the folder's name and slash, which every name here starts with.
    skip: usize,
    /// Without one, lookups are binary searches.
    index: Option<Index<'a>>,
}

/// What a name is in a table.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// A file, with its row.
    File(Descriptor<'a>),
    /// A folder, empty or implied by the names in it.
    Folder,
}

impl<'a> Table<'a> {
    /// `rows` must have passed `TableCheck`, or come from this crate's writer.
    pub fn new(rows: &'a [u8], layout: RowLayout, index: Option<Index<'a>>) -> Self {
        Self { rows, layout, skip: 0, index }
    }

    fn row_size(&self) -> usize {
        self.layout.row_size.into()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len() / self.row_size()
    }

    /// The descriptor at `row`, which must be less than [`len`](Self::len).
    pub fn row(&self, row: usize) -> Descriptor<'a> {
        self.try_row(row).expect("tables are checked when opened")
    }

    /// Lookups use this, as each way to panic adds to every executable.
    #[inline(always)]
    fn try_row(&self, row: usize) -> Option<Descriptor<'a>> {
        let bytes = self.rows.get(row * self.row_size()..)?.get(..self.row_size())?;
        Descriptor::parse(bytes, self.layout)?.0.relative(self.skip)
    }

    /// Every descriptor, in order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Descriptor<'a>> + ExactSizeIterator {
        (0..self.len()).map(move |row| self.row(row))
    }

    /// The file with exactly this stored name.
    #[inline(always)]
    pub fn file(&self, name: &[u8]) -> Option<Descriptor<'a>> {
        self.file_hashed(name, self.hash_of(name))
    }

    /// What exactly this stored name is.
    pub fn locate(&self, name: &str) -> Option<Place<'a>> {
        self.locate_hashed(name, self.hash_of(name.as_bytes()))
    }

    /// The same, given the name's hash under the index's seed.
    #[inline(always)]
    pub fn locate_hashed(&self, name: &str, hash: u64) -> Option<Place<'a>> {
        match self.file_hashed(name.as_bytes(), hash) {
            Some(file) => Some(Place::File(file)),
            None => self.has_folder(name.as_bytes(), hash).then_some(Place::Folder),
        }
    }

    #[inline(always)]
    fn hash_of(&self, name: &[u8]) -> u64 {
        self.index.map_or(0, |index| hash(name, index.seed))
    }

    #[inline(always)]
    fn file_hashed(&self, name: &[u8], hash: u64) -> Option<Descriptor<'a>> {
        if let Some(index) = self.index {
            // The index offers a file before a folder, so a folder proves that there is no file.
            let candidate = index.candidate(hash).filter(|candidate| !candidate.is_dir)?;
            let descriptor = self.try_row(candidate.row)?;
            if descriptor.name_bytes() == name {
                return Some(descriptor);
            }
        }
        // There is no index, or it offered another name with the same fingerprint.
        self.try_row(self.search(name)?).filter(|found| !found.is_dir())
    }

    fn has_folder(&self, name: &[u8], hash: u64) -> bool {
        if let Some(index) = self.index {
            let Some(candidate) = index.candidate(hash) else { return false };
            let rest = self.row(candidate.row).name_bytes().strip_prefix(name);
            if candidate.is_dir && matches!(rest, Some([] | [b'/', ..])) {
                return true;
            }
        }
        self.search(name).is_some_and(|row| self.row(row).is_dir())
            || !self.rows_in(name).is_empty()
    }

    /// The row called `name`, by binary search.
    ///
    /// It is cold so that the indexed lookup stays short. It takes the table by value and returns a
    /// number, since a reference either way would make that lookup keep them in memory.
    #[cold]
    #[inline]
    fn search(self, name: &[u8]) -> Option<usize> {
        let (mut low, mut high) = (0, self.rows.len().checked_div(self.row_size())?);
        while low < high {
            let middle = low + (high - low) / 2;
            match self.try_row(middle)?.name_bytes().cmp(name) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// The part of the table inside the folder `name`, with names relative to it.
    pub fn folder(&self, name: &str) -> Option<Self> {
        if name.is_empty() {
            return Some(*self);
        }
        let Place::Folder = self.locate(name)? else { return None };
        let rows = self.rows_in(name.as_bytes());
        Some(Self {
            rows: &self.rows[rows.start * self.row_size()..rows.end * self.row_size()],
            layout: self.layout,
            skip: self.skip + name.len() + 1,
            index: None,
        })
    }

    /// The row that is `name`, or else the rows inside the folder `name`.
    pub fn rows_at(&self, name: &str) -> Range<usize> {
        let name = name.as_bytes();
        let exact =
            self.first_row_not(|other| other < name)..self.first_row_not(|other| other <= name);
        match name {
            [] => 0..self.len(),
            _ if exact.is_empty() => self.rows_in(name),
            _ => exact,
        }
    }

    pub(super) fn rows_in(&self, folder: &[u8]) -> Range<usize> {
        // Compares with `folder` followed by one more byte, without building that name.
        let before = |next: u8| {
            self.first_row_not(|name| match name.strip_prefix(folder) {
                Some(rest) => rest.first() < Some(&next),
                None => name < folder,
            })
        };
        before(b'/')..before(b'/' + 1)
    }

    fn first_row_not(&self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if is_before(self.row(middle).name_bytes()) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The files and folders at the top of `folder`, a part of this table, in name order and under
    /// the names that they have here.
    pub fn children(&self, folder: Self) -> ChildCursor<'a> {
        ChildCursor::new(folder, Self { skip: self.skip, ..folder })
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::super::{OwnedTable, Record, encode_table, index};
    use super::*;

    #[test]
    fn a_name_is_found_although_the_index_offers_another() {
        let records = ["a", "b/c", "d"].map(|name| Record { name, ..Record::default() });
        let (rows, layout) = encode_table(&records).unwrap();
        let owned = OwnedTable::new(rows, layout);
        let table = owned.table();
        let hash_of_a = index::hash(b"a", table.index.unwrap().seed);
        assert!(
            matches!(table.locate_hashed("d", hash_of_a), Some(Place::File(d)) if d.name() == "d")
        );
        assert!(matches!(table.locate_hashed("b", hash_of_a), Some(Place::Folder)));
        assert!(table.locate_hashed("e", hash_of_a).is_none());
    }
}
