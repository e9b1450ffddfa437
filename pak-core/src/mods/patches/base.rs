//! Identifying the layers that a patch could be for.

use std::collections::HashMap;
use std::sync::Mutex;

use pak_base::error::Result;
use pak_base::sys;

use super::record::{PatchRecord, TreeId, crc32_of};
use crate::layer::{FileRef, Key, Layer, Mounted, Node, OriginKind, Placement, RowKind};
use crate::read::Version;

/// The CRCs of files that record none, as of the last refresh. Without it, a debug build would read
/// its whole source folder again each time that one file is saved.
pub(super) type CrcCache = Mutex<HashMap<Version, u32>>;

/// An archive beneath the patches.
pub(super) struct Base {
    pub tree: TreeId,
    /// Where the archive's files are shown.
    pub placement: Placement,
}

/// The bases among `layers`, the lowest first.
///
/// Folders and sources of the user's own are not bases, because all of their files would have to be
/// read at every start. A debug build's source folder is, so that debug and release builds agree.
pub(super) fn find_all(layers: &[Mounted], cache: &CrcCache) -> Result<Vec<Base>> {
    let mut crcs = Crcs { earlier: std::mem::take(&mut sys::lock(cache)), ..Crcs::default() };
    let mut bases = Vec::<Base>::new();
    for mounted in layers {
        if matches!(mounted.origin.kind(), OriginKind::Dir | OriginKind::Custom) {
            continue;
        }
        // A patch that is mounted already has moved its base on to a later tree.
        if let Some(record) = PatchRecord::of_layer(&mounted.layer)? {
            let mut bases = bases.iter_mut().filter(|_| mounted.removals.is_some());
            if let Some(base) = bases.find(|base| base.tree == record.from) {
                base.tree = record.to;
            }
            continue;
        }
        let tree = identify(&mounted.layer, &mut crcs)?;
        bases.push(Base { tree, placement: mounted.placement.clone() });
    }
    *sys::lock(cache) = crcs.current;
    Ok(bases)
}

/// The tree that an archive of `layer` would be.
fn identify(layer: &Layer, crcs: &mut Crcs) -> Result<TreeId> {
    let mut tree = TreeId::EMPTY;
    for row in layer.rows()? {
        if row.kind == RowKind::Folder {
            tree = tree.with_empty_folder(&row.name);
        } else if let Some(Node::File(file)) = layer.find(Key::new(&row.name))? {
            tree = tree.with_file(&row.name, file.info().size, crcs.of(file)?);
        }
    }
    Ok(tree)
}

#[derive(Default)]
struct Crcs {
    earlier: HashMap<Version, u32>,
    current: HashMap<Version, u32>,
    scratch: Vec<u8>,
}

impl Crcs {
    fn of(&mut self, file: FileRef) -> Result<u32> {
        if let Some(recorded) = file.info().crc32 {
            return Ok(recorded);
        }
        let version = file.version();
        let crc32 = match self.earlier.get(&version) {
            Some(&known) => known,
            None => crc32_of(&mut *file.into_contents(), &mut self.scratch)?,
        };
        self.current.insert(version, crc32);
        Ok(crc32)
    }
}
