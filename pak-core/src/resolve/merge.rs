//! Precedence for a whole listing: what is left when the layers' rows are laid over each other.
//!
//! Each layer is listed once, and nothing is looked up afterwards. So the time grows only with the
//! number of names, and a file that is deleted meanwhile cannot hide a lower copy.

use std::collections::{HashMap, HashSet};

use pak_base::error::Result;
use pak_base::name;

use super::spellings::Spellings;
use super::stack::is_debug_duplicate;
use crate::layer::{Mounted, Row, RowKind, with_implied_folders};

/// A file or folder that a resolver shows.
pub(crate) struct Item {
    pub name: String,
    pub is_dir: bool,
    /// The position of the layer that answers for it.
    pub position: usize,
    /// The positions of the lower layers that have a file of this name too.
    pub overridden: Vec<usize>,
}

/// Merges what `list` gives for each of `layers`, of which the highest is first.
///
/// The result is in the order of the layers. It has every file and every listed folder that is
/// neither overridden nor removed, and may have the folders that their names imply. Each name is
/// as its own layer spells it, and `spellings` is told how the others do.
pub(super) fn merge(
    layers: &[Mounted],
    list: &dyn Fn(&Mounted) -> Result<Vec<Row>>,
    spellings: &mut Spellings,
) -> Result<Vec<Item>> {
    let mut items = Vec::<Item>::new();
    let (mut by_name, mut removed) = (HashMap::<String, usize>::new(), HashSet::new());
    for (position, layer) in layers.iter().enumerate() {
        let (rows, placement) = (list(layer)?, &layer.placement);
        let is_lowest = position + 1 == layers.len();
        let mut add = |name: &str, kind| {
            let key = placement.comparable(name);
            if kind == RowKind::Removal || is_removed(&removed, &key) {
                return;
            }
            if placement.ignore_case {
                spellings.note(name, position);
            }
            // One layer may have two names that differ only in case. Both are shown.
            let higher = by_name.get(&*key).filter(|&&at| items[at].position < position);
            if let Some(&at) = higher {
                if kind == RowKind::File {
                    items[at].note_copy(layers, position);
                }
                return;
            }
            if !is_lowest {
                by_name.insert(key.into_owned(), items.len());
            }
            let (name, is_dir) = (name.to_owned(), kind == RowKind::Folder);
            items.push(Item { name, is_dir, position, overridden: Vec::new() });
        };
        if is_lowest && !placement.ignore_case {
            // Implied folders matter only for what they hide, and for how they are spelled.
            rows.iter().for_each(|row| add(&row.name, row.kind));
        } else {
            with_implied_folders(&rows).for_each(|(name, kind)| add(name, kind));
        }
        // A layer's removals do not apply to its own files.
        for row in rows.iter().filter(|row| row.kind == RowKind::Removal) {
            removed.insert(placement.comparable(&row.name).into_owned());
        }
    }
    Ok(items)
}

impl Item {
    /// Notes that the lower layer at `position` has a file of this name.
    fn note_copy(&mut self, layers: &[Mounted], position: usize) {
        let previous = *self.overridden.last().unwrap_or(&self.position);
        if previous != position && !is_debug_duplicate(layers, position, Some(previous)) {
            self.overridden.push(position);
        }
    }
}

/// Whether `name`, or any folder that holds it, is among `removed`.
fn is_removed(removed: &HashSet<String>, name: &str) -> bool {
    let mut covering = [""].into_iter().chain(name::folders_above(name)).chain([name]);
    !removed.is_empty() && covering.any(|name| removed.contains(name))
}
