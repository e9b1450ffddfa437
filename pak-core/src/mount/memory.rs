//! Mounts of bytes that the program already has.

use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sys};

use super::Mount;
use crate::layer::{FileRef, Layer, Node, Origin, OriginKind, Row, TableLayer};
use crate::read::MemoryFile;

impl Mount {
    /// Files given as pairs of a name and bytes. Of two with the same name, the later counts.
    ///
    /// ```
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder().mount(Mount::files([("motd.txt", "Hello")])).build()?;
    /// assert_eq!(assets.read("motd.txt")?.as_str()?, "Hello");
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    pub fn files(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Self {
        let owned = files.into_iter().map(|(name, bytes)| (name.as_ref().to_owned(), bytes.into()));
        Self::owned_files(owned.collect())
    }

    fn owned_files(files: Vec<(String, Vec<u8>)>) -> Self {
        let share = |(name, bytes)| (name, Arc::new(bytes), sys::random());
        let files: Vec<_> = files.into_iter().map(share).collect();
        let files = Arc::new(files);
        let origin = Origin::unique(OriginKind::Memory, "the files in memory".to_owned());
        Self::new(None, move |loader, options| {
            let mut rows = Vec::new();
            for (typed, ..) in files.iter() {
                rows.push(Row::new(file_name(typed)?, false));
            }
            let files = Arc::clone(&files);
            let fetch = move |name: &str, at: usize| {
                let (_, bytes, id) = &files[at];
                Ok(Some(whole_file(name, Arc::clone(bytes), *id)))
            };
            let layer = TableLayer::listed("Mount::files".as_ref(), &rows, fetch)?;
            loader.add(Arc::new(Layer::Table(layer)), origin.clone(), options)
        })
    }
}

/// See [`MemoryFile::owned`].
pub(super) fn whole_file(name: &str, bytes: Arc<Vec<u8>>, id: u64) -> Node {
    Node::File(FileRef::new(name, MemoryFile::owned(name, bytes, id)))
}

/// The stored form of a name that must be a file's.
pub(crate) fn file_name(typed: &str) -> Result<String> {
    let name = name::normalize(typed)?;
    if name.is_empty() {
        let message = format!("the name {} is the top folder, not a file", quoted(typed));
        return Err(Error::new(ErrorKind::InvalidName, message));
    }
    Ok(name.into_owned())
}
