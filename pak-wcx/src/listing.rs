//! An archive's table, as the files and folders that a host shows.

use pak_core::name::folders_above;
use pak_core::{Descriptor, PakFile};

/// A file or folder, with what a host shows of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    /// The stored name.
    pub name: String,
    pub size: u64,
    pub stored_size: u64,
    pub crc32: u32,
    pub mtime: Option<i64>,
    pub is_executable: bool,
    pub is_dir: bool,
}

impl From<Descriptor<'_>> for Item {
    fn from(descriptor: Descriptor<'_>) -> Self {
        Self {
            name: descriptor.name().to_owned(),
            size: descriptor.size(),
            stored_size: descriptor.stored_size(),
            crc32: descriptor.crc32(),
            mtime: descriptor.mtime(),
            is_executable: descriptor.is_executable(),
            is_dir: descriptor.is_dir(),
        }
    }
}

/// Every file and folder, each folder before its contents.
///
/// Most folders have no row in the table, but they are listed all the same. Otherwise a host would
/// invent them, with no permissions.
pub(crate) fn items(pak: &PakFile) -> Vec<Item> {
    let mut items = Vec::with_capacity(pak.descriptors().len());
    let mut previous = "";
    for descriptor in pak.descriptors() {
        let name = descriptor.name();
        // Sorting keeps a folder's contents together, so it is new unless the last name was in it.
        let new_folders = folders_above(name).filter(|f| !previous.starts_with(&name[..=f.len()]));
        items.extend(new_folders.map(|name| Item {
            name: name.to_owned(),
            is_dir: true,
            ..Item::default()
        }));
        items.push(descriptor.into());
        previous = name;
    }
    items
}
