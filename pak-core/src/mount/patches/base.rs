//! Identifying the layers that a patch could be for.

use std::collections::HashMap;
use std::sync::Mutex;

use pak_base::error::Result;
use pak_base::{name, sys};

use super::record::{PatchRecord, TreeId, crc32_of};
use crate::layer::{FileRef, Key, Layer, Mounted, Node, OriginKind, Placement, Role, RowKind};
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
    for (position, mounted) in layers.iter().enumerate() {
        let (prefix, placement) = match &mounted.role {
            Role::SourceFolder { prefix, archive_placement } => (*prefix, &**archive_placement),
            _ if matches!(mounted.origin.kind(), OriginKind::Dir | OriginKind::Custom) => continue,
            _ => ("", &mounted.placement),
        };
        // A patch that is mounted already has moved its base on to a later tree.
        if let Some(record) = PatchRecord::of_layer(&mounted.layer)? {
            let mut bases = bases.iter_mut().filter(|_| mounted.has_removals());
            if let Some(base) = bases.find(|base| base.tree == record.from) {
                base.tree = record.to;
            }
            continue;
        }
        let tree = identify(&mounted.layer, prefix, &mut crcs)?;
        // A source folder is newer than its embedded copy, which counts only if the folder is gone.
        if position > 0 && matches!(layers[position - 1].role, Role::DebugFallback) {
            if mounted.layer.children("")?.is_empty() {
                continue;
            }
            bases.pop();
        }
        bases.push(Base { tree, placement: placement.clone() });
    }
    *sys::lock(cache) = crcs.current;
    Ok(bases)
}

/// The tree that an archive of `layer` would be, with `prefix` before each name.
fn identify(layer: &Layer, prefix: &str, crcs: &mut Crcs) -> Result<TreeId> {
    let (rows, mut tree) = (layer.rows()?, TreeId::EMPTY);
    if rows.is_empty() && !prefix.is_empty() {
        return Ok(tree.with_empty_folder(prefix));
    }
    for row in rows {
        let stored_name = name::join(prefix, &row.name);
        if row.kind == RowKind::Folder {
            tree = tree.with_empty_folder(&stored_name);
        } else if let Some(Node::File(file)) = layer.find(Key::new(&row.name))? {
            tree = tree.with_file(&stored_name, file.info().size, crcs.of(file)?);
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
