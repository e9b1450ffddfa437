//! One interface to a whole tree of files, wherever they are.

use std::panic::RefUnwindSafe;
use std::path::PathBuf;

use pak_base::error::Result;
use pak_base::name::Alphabet;

use super::FileInfo;

/// Takes a file's name and what is known of it, or an empty folder's name and `None`.
pub(crate) type Visit<'a> = dyn FnMut(&str, Option<FileInfo>) + 'a;

/// Takes the next chunk of a file. An error stops the reading.
pub(crate) type Sink<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

/// A tree that can be listed and read, such as an archive or the layers of a resolver.
pub(crate) trait Catalog: Send + Sync + RefUnwindSafe {
    /// Calls `visit` for each file and empty folder. The names in a folder come one after another,
    /// and no file's name is a folder of another name.
    fn list(&self, visit: &mut Visit<'_>) -> Result<Summary>;

    /// Hands a listed file to `sink` in chunks, and then checks its CRC if it needs that. An empty
    /// file is one empty chunk. `scratch` is a buffer to reuse between calls.
    fn stream(&self, name: &str, scratch: &mut Vec<u8>, sink: &mut Sink<'_>) -> Result<()>;

    /// The path of a listed file, if it is a loose one.
    fn path(&self, _name: &str) -> Option<PathBuf> {
        None
    }
}

/// What is true of a [`Catalog`] as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    /// How many bytes the files are stored in. `None` if they are part of the program, whose sizes
    /// can be trusted.
    pub stored_size: Option<u64>,
    pub alphabet: Alphabet,
    /// Gives the form of a name in which it is compared, which is folded where case is ignored.
    pub comparable: fn(&str) -> String,
}
