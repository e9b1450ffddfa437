//! The rule of precedence: layers are asked from the highest down, and no layer beneath one that
//! removes a name is asked for it.
//!
//! [`LayerSearch`] is that rule for one name, and every lookup goes through it. [`merge`] gives
//! the same answers for all the names of a listing at once. `tests/runtime/model.rs` holds both to
//! one model.

use std::collections::{HashMap, HashSet};

use pak_base::error::Result;
use pak_base::name;

use super::index::{Candidates, LayerIndex};
use super::spellings::Spellings;
use crate::layer::{Key, Mounted, Origin, Row, RowKind, with_implied_folders};

/// The layers to ask for one name, from the highest down.
pub(super) struct LayerSearch<'a, 'k> {
    layers: &'a [Mounted],
    candidates: Candidates<'a, 'k>,
    name: &'k str,
    previous: Option<&'a Mounted>,
}

impl<'a, 'k> LayerSearch<'a, 'k> {
    #[inline(always)]
    pub fn new(layers: &'a [Mounted], index: &'a LayerIndex, key: Key<'k>) -> Self {
        Self { layers, candidates: index.candidates(key), name: key.name, previous: None }
    }

    /// The next layer and its position, unless the previous one removes the name.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(usize, &'a Mounted)>> {
        if let Some(previous) = self.previous
            && previous.removes(self.name)?
        {
            return Ok(None);
        }
        let Some(position) = self.candidates.next() else { return Ok(None) };
        Ok(Some((position, *self.previous.insert(&self.layers[position]))))
    }
}

/// A file or folder that a resolver shows.
pub(crate) struct Item {
    pub name: String,
    pub is_dir: bool,
    /// The position of the layer that answers for it.
    pub position: usize,
    /// See [`Row::origin`].
    origin: Option<Origin>,
    /// Where the lower layers have a file of this name too.
    pub overridden: Vec<Origin>,
}

impl Item {
    pub fn origin<'a>(&'a self, layers: &'a [Mounted]) -> &'a Origin {
        self.origin.as_ref().unwrap_or(&layers[self.position].origin)
    }
}

/// Merges what `list` gives for the layers at `positions`.
///
/// The result is in the order of the layers. It has every file and every listed folder that is
/// neither overridden nor removed, and may have the folders that their names imply. Each name is
/// as its own layer spells it, and `spellings` is told where another layer spells it differently.
///
/// Each layer is listed once, and nothing is looked up afterwards. So the time grows only with the
/// number of names, and a file that is deleted meanwhile cannot hide a lower copy.
pub(super) fn merge(
    layers: &[Mounted],
    positions: &[usize],
    list: &dyn Fn(&Mounted) -> Result<Vec<Row>>,
    spellings: &mut Spellings,
) -> Result<Vec<Item>> {
    let mut merged = Merged::default();
    for &position in positions {
        let layer = &layers[position];
        let (rows, is_lowest) = (list(layer)?, Some(&position) == positions.last());
        for (name, kind, origin) in with_implied_folders(&rows) {
            if kind != RowKind::Removal {
                let (is_dir, origin) = (kind == RowKind::Folder, origin.cloned());
                let item = Item { name: name.into(), is_dir, position, origin, overridden: vec![] };
                merged.add(item, layer, is_lowest, spellings);
            }
        }
        // A layer's removals do not apply to its own files.
        for row in rows.iter().filter(|row| row.kind == RowKind::Removal) {
            merged.removed.insert(layer.placement.comparable(&row.name).into());
        }
    }
    Ok(merged.items)
}

#[derive(Default)]
struct Merged {
    items: Vec<Item>,
    /// For each name in its comparable form: its place in `items`, and the last layer that had it.
    by_name: HashMap<String, (usize, usize)>,
    /// The names, in comparable form, that the layers so far remove.
    removed: HashSet<String>,
}

impl Merged {
    fn add(&mut self, item: Item, layer: &Mounted, is_lowest: bool, spellings: &mut Spellings) {
        if is_lowest && self.by_name.is_empty() && self.removed.is_empty() {
            return self.items.push(item);
        }
        let key = layer.placement.comparable(&item.name);
        if self.is_removed(&key) {
            return;
        }
        let Some((at, last)) = self.by_name.get_mut(&*key) else {
            if !is_lowest {
                self.by_name.insert(key.into_owned(), (self.items.len(), item.position));
            }
            return self.items.push(item);
        };
        let (first, last) = (&mut self.items[*at], std::mem::replace(last, item.position));
        if layer.placement.ignore_case {
            spellings.note_again(&key, (&first.name, last), (&item.name, item.position));
        }
        if first.position == item.position {
            // One layer may have two names that differ only in case. Both are shown.
            self.items.push(item);
        } else if !item.is_dir && last != item.position {
            first.overridden.push(item.origin.unwrap_or_else(|| layer.origin.clone()));
        }
    }

    /// Whether a higher layer removes `name`, or any folder that holds it.
    fn is_removed(&self, name: &str) -> bool {
        let mut covering = [""].into_iter().chain(name::folders_above(name)).chain([name]);
        !self.removed.is_empty() && covering.any(|name| self.removed.contains(name))
    }
}
