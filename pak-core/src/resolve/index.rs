//! Skipping the layers that cannot have a name, so that a lookup or a listing in 200 layers costs
//! about what it does in one.
//!
//! This only saves time. Asking every layer would give the same answers.

use pak_base::name;

use crate::layer::{Key, Mounted, RowKind, with_implied_folders};

/// The most names that are indexed, because a forged archive can imply billions of folders.
const MAX_NAMES: usize = 1 << 20;

/// Says, from a name's hash, which layers may have the name or remove it.
pub(super) struct LayerIndex {
    /// Every file, folder and removal.
    names: Positions,
    /// The removals alone.
    removals: Positions,
    /// The positions of the layers that are asked for every name, such as live folders, in order.
    unindexed: Vec<usize>,
    ignore_case: bool,
}

impl LayerIndex {
    pub fn new(layers: &[Mounted], ignore_case: bool) -> Self {
        let (mut names, mut removals, mut unindexed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, layer) in layers.iter().enumerate() {
            // The lowest layer usually has most of the names, and to ask it is no slower than this.
            let is_indexed = position + 1 < layers.len() && !layer.layer.is_live();
            let rows = if is_indexed { layer.rows().ok() } else { None };
            let room = MAX_NAMES - names.len();
            let Some(rows) = rows.filter(|rows| with_implied_folders(rows).nth(room).is_none())
            else {
                unindexed.push(position);
                continue;
            };
            for (name, kind, _) in with_implied_folders(&rows) {
                let entry = Entry { hash: hash_of(name, ignore_case), position: position as u32 };
                names.push(entry);
                if kind == RowKind::Removal {
                    removals.push(entry);
                }
            }
        }
        let (names, removals) = (Positions::new(&names), Positions::new(&removals));
        Self { names, removals, unindexed, ignore_case }
    }

    #[inline(always)]
    pub fn candidates<'k>(&self, key: Key<'k>) -> Candidates<'_, 'k> {
        Candidates { index: self, key, start: 0, unindexed: &self.unindexed }
    }

    /// The first position from `start` on that the index has for the name, or else `usize::MAX`.
    #[inline(always)]
    fn first_indexed(&self, start: usize, key: Key<'_>) -> usize {
        let hash = if self.ignore_case { hash_of(key.name, true) } else { key.hash as u32 };
        let first = self.names.first_from(start, hash);
        if self.removals.entries.is_empty() {
            first
        } else {
            first.min(self.first_removing(start, key.name))
        }
    }

    /// The same, for the layers that remove a folder which holds `name`.
    fn first_removing(&self, start: usize, name: &str) -> usize {
        let folders = [""].into_iter().chain(name::folders_above(name));
        let first = |folder| self.removals.first_from(start, hash_of(folder, self.ignore_case));
        folders.map(first).fold(usize::MAX, usize::min)
    }
}

/// The positions of the layers that may have a name or remove it, in order.
pub(super) struct Candidates<'a, 'k> {
    index: &'a LayerIndex,
    key: Key<'k>,
    start: usize,
    unindexed: &'a [usize],
}

impl Iterator for Candidates<'_, '_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        // The lowest layer is never indexed, so nothing comes after the last of these.
        let (&next_unindexed, rest) = self.unindexed.split_first()?;
        let mut position = self.start;
        // Every layer has the top folder.
        if position < next_unindexed && !self.key.name.is_empty() {
            position = self.index.first_indexed(position, self.key).min(next_unindexed);
        }
        if position == next_unindexed {
            self.unindexed = rest;
        }
        self.start = position + 1;
        Some(position)
    }
}

/// A hash table from a name's hash to the positions of its layers. A collision only has one more
/// layer asked.
struct Positions {
    /// They are grouped by bucket, and within one they are in order of position.
    entries: Vec<Entry>,
    /// Where each bucket starts in `entries`, and then where the last one ends.
    bounds: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    position: u32,
}

impl Positions {
    /// Sorts `unsorted`, which is in order of position, into buckets by counting.
    fn new(unsorted: &[Entry]) -> Self {
        let count = unsorted.len().next_power_of_two();
        let bucket = |entry: &Entry| entry.hash as usize & (count - 1);
        let mut bounds = vec![0; count + 1];
        unsorted.iter().for_each(|entry| bounds[bucket(entry)] += 1);
        (1..=count).for_each(|at| bounds[at] += bounds[at - 1]);
        // Each bound is the end of its bucket now. Filling from the back moves it to the start.
        let mut entries = unsorted.to_vec();
        for entry in unsorted.iter().rev() {
            bounds[bucket(entry)] -= 1;
            entries[bounds[bucket(entry)] as usize] = *entry;
        }
        Self { entries, bounds }
    }

    /// The first position from `start` on that has this hash, or else `usize::MAX`.
    #[inline(always)]
    fn first_from(&self, start: usize, hash: u32) -> usize {
        let at = hash as usize & (self.bounds.len() - 2);
        let bucket = &self.entries[self.bounds[at] as usize..self.bounds[at + 1] as usize];
        let is_passed = |entry: &Entry| (entry.position as usize) < start;
        let rest = if start == 0 { bucket } else { &bucket[bucket.partition_point(is_passed)..] };
        rest.iter().find(|entry| entry.hash == hash).map_or(usize::MAX, |it| it.position as usize)
    }
}

fn hash_of(name: &str, ignore_case: bool) -> u32 {
    Key::new(&name::comparable(name, ignore_case)).hash as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mount, Resolver};

    #[test]
    fn only_the_layers_that_have_a_name_and_the_lowest_are_asked() {
        for ignore_case in [false, true] {
            let names =
                |layer: usize| [format!("Own{layer}/a"), format!("Shared{}/a", layer % 100)];
            let mounts = (0..300).map(|layer| Mount::files(names(layer).map(|name| (name, ""))));
            let builder = mounts.fold(Resolver::builder(), |all, one| all.mount(one));
            let stack = builder.ignore_case(ignore_case).build().unwrap().stack();
            let asked = |name| Vec::from_iter(stack.index.candidates(Key::new(name)));
            assert_eq!(asked("Own7"), [292, 299]);
            assert_eq!(asked("Shared7/a"), [92, 192, 292, 299]);
            assert_eq!(asked("absent"), [299]);
            assert_eq!(asked("").len(), 300);
        }
    }
}
