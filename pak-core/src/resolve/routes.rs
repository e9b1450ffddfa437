//! Passing over the layers that cannot have a name, so that 200 packs cost about what one does.
//!
//! It only saves time: asking every layer gives the same answers.

use pak_base::name;

use crate::layer::{Key, Mounted, Nature, RowKind};

/// With this many slots for each name, one lookup in sixteen starts higher than it need.
const SLOTS_PER_NAME: usize = 16;
/// A forged pack can imply billions of folders. A layer that would pass this is always asked.
const MAX_NAMES: usize = 1 << 20;

pub(super) struct Routes {
    /// For each slot of hashes, the highest layer with such a name, or else the last that was
    /// looked at. Its length is a power of two.
    highest: Vec<u16>,
    /// The hash of each removed name and the layer that removes it, in order.
    removals: Vec<(u64, u16)>,
    /// The layers whose names it does not go by, in order.
    always: Vec<usize>,
    count: usize,
    /// From this position on, every layer is [`Nature::Indexed`].
    indexed_from: usize,
    ignore_case: bool,
}

impl Routes {
    pub fn new(layers: &[Mounted], ignore_case: bool) -> Self {
        // Nothing lies below the lowest layer, so its names, usually the most, need no slots.
        let last = layers.len().saturating_sub(1).min(u16::MAX.into());
        let (mut always, mut hashes, mut removals) = (Vec::new(), Vec::new(), Vec::new());
        for (position, layer) in layers[..last].iter().enumerate() {
            let Some(own) = hashes_of(layer, MAX_NAMES - hashes.len()) else {
                always.push(position);
                continue;
            };
            for (hash, is_removal) in own {
                hashes.push((hash, position as u16));
                removals.extend(is_removal.then_some((hash, position as u16)));
            }
        }
        removals.sort_unstable();
        let mut highest = vec![last as u16; (SLOTS_PER_NAME * hashes.len()).next_power_of_two()];
        let mask = highest.len() - 1;
        for &(hash, position) in hashes.iter().rev() {
            highest[hash as usize & mask] = position;
        }
        let waiting = layers.iter().rposition(|mounted| mounted.layer.nature() != Nature::Indexed);
        let indexed_from = waiting.map_or(0, |position| position + 1);
        Self { highest, removals, always, count: layers.len(), indexed_from, ignore_case }
    }

    /// Whether looking the name up may wait for a disk or for the user's code.
    #[inline(always)]
    pub fn may_wait(&self, key: Key<'_>) -> bool {
        self.indexed_from > 0 && self.worth_asking(key).next() < Some(self.indexed_from)
    }

    /// The positions of the layers that may have the name or remove it, in order.
    #[inline(always)]
    pub fn worth_asking(&self, key: Key<'_>) -> impl Iterator<Item = usize> {
        let hash = if self.ignore_case { hash_of(key.name, true) } else { key.hash };
        let mut slot = self.highest[hash as usize & (self.highest.len() - 1)];
        if !self.removals.is_empty() {
            slot = slot.min(self.highest_to_remove_a_folder_of(key.name));
        }
        // Every layer has the top folder.
        let first = if key.name.is_empty() { 0 } else { usize::from(slot) };
        self.always.iter().copied().take_while(move |&at| at < first).chain(first..self.count)
    }

    fn highest_to_remove_a_folder_of(&self, name: &str) -> u16 {
        let mut highest = u16::MAX;
        for folder in [""].into_iter().chain(name::folders_above(name)) {
            let hash = hash_of(folder, self.ignore_case);
            match self.removals.get(self.removals.partition_point(|it| it.0 < hash)) {
                Some(&(removed, position)) if removed == hash => highest = highest.min(position),
                _ => {}
            }
        }
        highest
    }
}

fn hash_of(name: &str, ignore_case: bool) -> u64 {
    if ignore_case { Key::new(&name::fold_case(name)).hash } else { Key::new(name).hash }
}

/// The hash of every name, and whether it is a removal. `None` if they can change or are more than
/// `room`.
fn hashes_of(layer: &Mounted, room: usize) -> Option<Vec<(u64, bool)>> {
    if layer.layer.nature() == Nature::Live {
        return None;
    }
    let (rows, mut hashes, mut previous) = (layer.rows().ok()?, Vec::new(), "");
    for row in &rows {
        let ends = name::new_folder_ends(previous.as_bytes(), row.name.as_bytes());
        for end in ends.chain([row.name.len()]) {
            let is_removal = row.kind == RowKind::Removal && end == row.name.len();
            hashes.push((hash_of(&row.name[..end], layer.placement.ignore_case), is_removal));
        }
        if hashes.len() > room {
            return None;
        }
        previous = &row.name;
    }
    Some(hashes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mount, Resolver};

    #[test]
    fn ten_times_the_layers_are_not_ten_times_the_asking() {
        for count in [20, 200] {
            let names = |layer| (0..50).map(move |file| format!("{layer}/{file}"));
            let mounts = (0..count).map(|layer| Mount::files(names(layer).map(|name| (name, ""))));
            let resolver = mounts.fold(Resolver::builder(), |all, one| all.mount(one));
            let stack = resolver.build().unwrap().detached_stack();
            let routes = Routes::new(&stack.layers, false);
            let is_asked_first = |layer: usize, name: &String| {
                routes.worth_asking(Key::new(name)).next() == Some(count - 1 - layer)
            };
            let direct: usize = (0..count)
                .map(|at| names(at).filter(|name| is_asked_first(at, name)).count())
                .sum();
            assert!(direct > count * 50 * 19 / 20, "{direct} among {count} layers");
        }
    }
}
