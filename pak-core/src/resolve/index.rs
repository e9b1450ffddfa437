//! Skipping the layers that cannot have a name, so that a lookup in 200 packs costs about what one
//! in a single pack does.
//!
//! This only saves time. Asking every layer would give the same answers.

use pak_base::name;

use crate::layer::{Key, Mounted, RowKind, with_implied_folders};

/// With this many slots for each name, about one lookup in sixteen meets another name's slot.
const SLOTS_PER_NAME: usize = 16;
/// The most names that are indexed, because a forged pack can imply billions of folders.
const MAX_NAMES: usize = 1 << 20;

/// Says, from a name's hash, at which layer a lookup can start.
pub(super) struct LayerIndex {
    /// Every file, folder and removal.
    names: Slots,
    /// The removals alone, if there are any.
    removals: Option<Slots>,
    /// The positions of the layers that are not indexed, such as live folders, in order.
    unindexed: Vec<usize>,
    layer_count: usize,
    ignore_case: bool,
}

/// A hash table without keys. Each slot holds the position of the highest layer that has a name
/// whose hash falls in it. A collision only makes a lookup start higher than it needs to.
struct Slots(Vec<u16>);

impl LayerIndex {
    pub fn new(layers: &[Mounted], ignore_case: bool) -> Self {
        // A lookup that matches no slot starts at the lowest layer. So that layer's names, which are
        // usually most of them, need no slots.
        let lowest = u16::try_from(layers.len().saturating_sub(1)).unwrap_or(u16::MAX);
        let (mut names, mut removals, mut unindexed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, layer) in (0..lowest).zip(layers) {
            let rows = if layer.layer.is_live() { None } else { layer.rows().ok() };
            let room = MAX_NAMES - names.len();
            let Some(rows) = rows.filter(|rows| with_implied_folders(rows).nth(room).is_none())
            else {
                unindexed.push(position.into());
                continue;
            };
            for (name, kind) in with_implied_folders(&rows) {
                let entry = (hash_of(name, ignore_case), position);
                names.push(entry);
                removals.extend((kind == RowKind::Removal).then_some(entry));
            }
        }
        Self {
            names: Slots::new(&names, lowest),
            removals: (!removals.is_empty()).then(|| Slots::new(&removals, lowest)),
            unindexed,
            layer_count: layers.len(),
            ignore_case,
        }
    }

    /// The positions of the layers that may have the name or remove it, in order.
    #[inline(always)]
    pub fn worth_asking(&self, key: Key<'_>) -> impl Iterator<Item = usize> {
        let hash = if self.ignore_case { hash_of(key.name, true) } else { key.hash };
        // Every layer has the top folder.
        let mut first = if key.name.is_empty() { 0 } else { self.names.get(hash) };
        if let Some(removals) = &self.removals {
            for folder in [""].into_iter().chain(name::folders_above(key.name)) {
                first = first.min(removals.get(hash_of(folder, self.ignore_case)));
            }
        }
        let above = self.unindexed.iter().copied().take_while(move |&position| position < first);
        above.chain(first..self.layer_count)
    }
}

impl Slots {
    /// `entries` are hashes with their layers' positions, the highest layer's first.
    fn new(entries: &[(u64, u16)], lowest: u16) -> Self {
        // The minimum keeps a handful of removals from matching every sixteenth folder.
        let len = (SLOTS_PER_NAME * entries.len()).next_power_of_two().max(1024);
        let mut slots = vec![lowest; len];
        for &(hash, position) in entries.iter().rev() {
            slots[hash as usize & (len - 1)] = position;
        }
        Self(slots)
    }

    #[inline(always)]
    fn get(&self, hash: u64) -> usize {
        self.0[hash as usize & (self.0.len() - 1)].into()
    }
}

fn hash_of(name: &str, ignore_case: bool) -> u64 {
    if ignore_case { Key::new(&name::fold_case(name)).hash } else { Key::new(name).hash }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mount, Resolver};

    #[test]
    fn nearly_every_lookup_starts_at_the_layer_that_has_the_name() {
        for count in [20, 200] {
            let names = |layer| (0..50).map(move |file| format!("{layer}/{file}"));
            let mounts = (0..count).map(|layer| Mount::files(names(layer).map(|name| (name, ""))));
            let builder = mounts.fold(Resolver::builder(), |all, one| all.mount(one));
            let stack = builder.build().unwrap().stack();
            let is_asked_first = |layer: usize, name: &String| {
                stack.index.worth_asking(Key::new(name)).next() == Some(count - 1 - layer)
            };
            let direct: usize = (0..count)
                .map(|at| names(at).filter(|name| is_asked_first(at, name)).count())
                .sum();
            assert!(direct > count * 50 * 19 / 20, "{direct} among {count} layers");
        }
    }
}
