//! Layers that take files away from the layers beneath them, by [removal markers](markers).
//!
//! Markers count only in a mount with `removals(true)`, and are then not shown as files.

use std::collections::HashSet;
use std::sync::Arc;

use pak_base::error::Result;
use pak_base::name;

use crate::layer::{FileRef, Key, Mounted, Node, Removals, Row};
use crate::mount::Mount;
use crate::patching::markers::{self, removed_name};
use crate::resolve;

#[cfg(feature = "mods")]
impl Mount {
    /// Whether it may remove what lower layers have. Off by default.
    ///
    /// With this on, an empty file `maps/.wh.old` is a *removal marker*: it hides the file or folder
    /// `maps/old` in every lower layer, and is not itself shown. If this mount has a `maps/old` of
    /// its own, that stays.
    pub fn removals(self, removals: bool) -> Self {
        self.with_mod_options(|options| options.removals = removals)
    }
}

/// Where to find a layer's markers.
enum Markers {
    /// It is a live folder, so the disk is asked each time.
    OnDisk,
    /// Their inner names, in comparable form.
    Listed(HashSet<String>),
}

/// What the markers of `layer` remove. `None` if it can have no marker.
pub(super) fn of(layer: &Mounted) -> Result<Option<Arc<dyn Removals>>> {
    if layer.layer.is_live() {
        return Ok(Some(Arc::new(Markers::OnDisk)));
    }
    let mut names = HashSet::new();
    for Row { name, .. } in layer.layer.rows()? {
        if removed_name(&name).is_some() && is_empty_file(layer.layer.find(Key::new(&name))?) {
            names.insert(layer.placement.comparable(&name).into_owned());
        }
    }
    Ok(if names.is_empty() { None } else { Some(Arc::new(Markers::Listed(names))) })
}

impl Removals for Markers {
    fn removes(&self, layer: &Mounted, name: &str) -> Result<bool> {
        let inner = layer.placement.inner(name).unwrap_or_default();
        for place in name::folders_above(&inner).chain([&*inner]).filter(|it| !it.is_empty()) {
            if self.has(layer, &markers::removing(place))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// It is if the layer has its marker, and no layer shows anything in it. The top folder never is.
    fn removes_own_folder(&self, layers: &[Mounted], position: usize, name: &str) -> Result<bool> {
        let layer = &layers[position];
        let Some(inner) = layer.placement.inner(name).filter(|_| !name.is_empty()) else {
            return Ok(false);
        };
        Ok(self.has(layer, &markers::removing_if_empty(&inner))?
            && resolve::is_empty_folder(layers, name)?)
    }

    fn is_marker(&self, file: &FileRef) -> bool {
        removed_name(file.name()).is_some() && file.info().size == 0
    }

    fn read_marker(&self, layer: &Mounted, row: Row) -> Result<Row> {
        match removed_name(&row.name) {
            Some(removed) if self.has(layer, &row.name)? => Ok(Row::removal(removed)),
            _ => Ok(row),
        }
    }
}

impl Markers {
    /// `inner` is an inner name of the right form for a marker.
    fn has(&self, layer: &Mounted, inner: &str) -> Result<bool> {
        Ok(match self {
            Self::OnDisk => is_empty_file(layer.find_inner(inner)?),
            Self::Listed(names) => names.contains(&*layer.placement.comparable(inner)),
        })
    }
}

fn is_empty_file(node: Option<Node>) -> bool {
    matches!(node, Some(Node::File(file)) if file.info().size == 0)
}
