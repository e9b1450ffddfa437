//! One interface to a whole tree of files, wherever they are.

use std::panic::RefUnwindSafe;

use pak_base::error::Result;

use super::{Contents, FileInfo};

/// A tree that can be listed and read, such as an archive or the layers of a resolver.
pub(crate) trait Catalog: Send + Sync + RefUnwindSafe {
    /// Every file and empty folder, in any order.
    fn list(&self) -> Result<Inventory>;

    /// The listed spelling of a name as a user typed it. It is an error if nothing has that name.
    fn find(&self, typed: &str) -> Result<String>;

    /// Opens a file that was listed.
    fn open(&self, name: &str) -> Result<Box<dyn Contents + '_>>;
}

/// What a [`Catalog`] holds.
pub(crate) struct Inventory {
    /// Each name, with `None` for an empty folder. No file's name is a folder of another name.
    pub items: Vec<(String, Option<FileInfo>)>,
    /// How many bytes the files are stored in. `None` if they are part of the program, whose sizes
    /// can be trusted.
    pub stored_size: Option<u64>,
}
