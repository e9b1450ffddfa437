//! Removal markers, by which a layer takes files away from the layers beneath it.
//!
//! A marker is an empty file with a special name, as in OCI container images. Markers count only
//! in a mount with `removals(true)`, and are then not shown as files.
//!
//! | Marker | Meaning |
//! |---|---|
//! | `maps/.wh.old` | Lower layers' file `maps/old` is gone, or their folder with all that it holds. |
//! | `maps/.wh..wh.folder` | `maps` is gone, unless some layer still shows something inside it. |
//!
//! The second lets a patch remove the game's folder without hiding what a DLC has put there.
//! Without it, a folder that holds only markers is an empty folder.

use std::collections::HashSet;
use std::sync::Arc;

use pak_base::error::Result;
use pak_base::name;

use super::{FileRef, Key, Mounted, Node, Row};

/// What a marker's name has before the name that it removes.
pub(crate) const MARKER_PREFIX: &str = ".wh.";
/// The marker that removes the folder that it is in, once that folder is empty. To a reader that
/// does not know it, it is an ordinary marker that removes nothing.
pub(crate) const FOLDER_MARKER: &str = ".wh..wh.folder";

/// Where to find a layer's markers.
#[derive(Clone)]
pub(super) enum Markers {
    /// It has none, or was mounted without `removals`.
    None,
    /// It is a live folder, so the disk is asked each time.
    OnDisk,
    /// Their inner names, in comparable form.
    Listed(Arc<HashSet<String>>),
}

impl Mounted {
    /// Makes the layer's markers count.
    pub fn with_removals(self) -> Result<Self> {
        if self.layer.is_live() {
            return Ok(Self { markers: Markers::OnDisk, ..self });
        }
        let mut names = HashSet::new();
        for Row { name, .. } in self.layer.rows()? {
            if removed_name(&name).is_some() && is_empty_file(self.layer.find(Key::new(&name))?) {
                names.insert(self.placement.comparable(&name).into_owned());
            }
        }
        let markers = if names.is_empty() { Markers::None } else { Markers::Listed(names.into()) };
        Ok(Self { markers, ..self })
    }

    /// Whether it may have any marker.
    pub fn has_removals(&self) -> bool {
        !matches!(self.markers, Markers::None)
    }

    /// Whether it has a marker for `name`, or for a folder that holds `name`.
    pub fn removes(&self, name: &str) -> Result<bool> {
        if !self.has_removals() {
            return Ok(false);
        }
        let mut folder = String::new();
        for segment in name::segments(&self.placement.inner(name).unwrap_or_default()) {
            if self.has_marker(&name::join(&folder, &format!("{MARKER_PREFIX}{segment}")))? {
                return Ok(true);
            }
            folder = name::join(&folder, segment);
        }
        Ok(false)
    }

    /// Whether it has a [`FOLDER_MARKER`] in `folder`. The top folder cannot be removed.
    pub fn removes_if_empty(&self, folder: &str) -> Result<bool> {
        if !self.has_removals() || folder.is_empty() {
            return Ok(false);
        }
        let Some(inner) = self.placement.inner(folder) else { return Ok(false) };
        self.has_marker(&name::join(&inner, FOLDER_MARKER))
    }

    /// Whether a file that the layer has found is a marker.
    pub(super) fn is_marker(&self, file: &FileRef) -> bool {
        self.has_removals() && removed_name(file.name()).is_some() && file.info().size == 0
    }

    /// Turns the row of a marker into a removal, and leaves any other row as it is.
    pub(super) fn read_marker(&self, row: Row) -> Result<Row> {
        match removed_name(&row.name) {
            Some(removed) if self.has_marker(&row.name)? => Ok(Row::removal(removed)),
            _ => Ok(row),
        }
    }

    /// `inner` is an inner name of the right form for a marker.
    fn has_marker(&self, inner: &str) -> Result<bool> {
        Ok(match &self.markers {
            Markers::None => false,
            Markers::OnDisk => is_empty_file(self.find_inner(inner)?),
            Markers::Listed(names) => names.contains(&*self.placement.comparable(inner)),
        })
    }
}

/// The name that an empty file called `marker` removes. `None` if that is no marker's name.
pub(crate) fn removed_name(marker: &str) -> Option<String> {
    let base = name::base(marker);
    let removed = base.strip_prefix(MARKER_PREFIX).filter(|removed| !removed.is_empty())?;
    Some([&marker[..marker.len() - base.len()], removed].concat())
}

fn is_empty_file(node: Option<Node>) -> bool {
    matches!(node, Some(Node::File(file)) if file.info().size == 0)
}
