//! Working out which tree a layer holds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pak_base::error::Result;
use pak_base::sys;

use super::record::TreeId;
use crate::layer::{FileRef, Key, Layer, Node, RowKind};
use crate::read::{Contents, Version};

/// The CRCs of files that record none, as of the last refresh. Without it, a debug build would read
/// its whole asset folder again each time that one file is saved.
pub(crate) type CrcCache = Arc<Mutex<HashMap<Version, u32>>>;

/// Identifies the layers of one build or refresh.
pub(super) struct Identifier {
    /// What the cache held at the start. Only what is used again goes back into it.
    earlier: HashMap<Version, u32>,
    cache: CrcCache,
    scratch: Vec<u8>,
}

impl Identifier {
    pub fn new(cache: &CrcCache) -> Self {
        let earlier = std::mem::take(&mut *sys::lock(cache));
        Self { earlier, cache: Arc::clone(cache), scratch: Vec::new() }
    }

    /// The tree that an archive of `layer` would be.
    pub fn identify(&mut self, layer: &Layer) -> Result<TreeId> {
        let mut tree = TreeId::EMPTY;
        for row in layer.rows()? {
            if row.kind == RowKind::Folder {
                tree = tree.with_empty_folder(&row.name);
            } else if let Some(Node::File(file)) = layer.find(Key::new(&row.name))? {
                tree = tree.with_file(&row.name, file.info().size, self.crc32(file)?);
            }
        }
        Ok(tree)
    }

    fn crc32(&mut self, file: FileRef) -> Result<u32> {
        if let Some(recorded) = file.info().crc32 {
            return Ok(recorded);
        }
        let version = file.version();
        let crc32 = match self.earlier.get(&version) {
            Some(&known) => known,
            None => crc32_of(&mut *file.into_contents(), &mut self.scratch)?,
        };
        sys::lock(&self.cache).insert(version, crc32);
        Ok(crc32)
    }
}

/// The recorded CRC of a file, or else that of its bytes. `scratch` is a buffer to reuse.
pub(crate) fn crc32_of(contents: &mut dyn Contents, scratch: &mut Vec<u8>) -> Result<u32> {
    if let Some(recorded) = contents.info().crc32 {
        return Ok(recorded);
    }
    let mut crc = crc32fast::Hasher::new();
    contents.stream(scratch, &mut |chunk| {
        crc.update(chunk);
        Ok(())
    })?;
    Ok(crc.finalize())
}
