//! Mounts of bytes that the program already has.

use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sys};

use super::Mount;
use crate::layer::{FileRef, Layer, Node, Origin, OriginKind, Row, TableLayer};
use crate::read::{FileRange, Storage};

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
        let store = |(name, bytes)| (name, Storage::memory(bytes, sys::random()));
        let files: Arc<[(String, Storage)]> = files.into_iter().map(store).collect();
        let origin = Origin::unique(OriginKind::Memory, "the files in memory".to_owned());
        Self::new(None, move |loader, options| {
            let mut rows = Vec::new();
            for (typed, _) in files.iter() {
                rows.push(Row::new(file_name(typed)?, false));
            }
            let files = Arc::clone(&files);
            let fetch =
                move |name: &str, at: usize| Ok(Some(whole_file(name, files[at].1.clone())));
            let layer = TableLayer::listed("Mount::files".as_ref(), &rows, fetch)?;
            loader.add(Arc::new(Layer::Table(layer)), origin.clone(), options)
        })
    }
}

/// A file whose bytes are all of `storage`.
pub(super) fn whole_file(name: &str, storage: Storage) -> Node {
    Node::File(FileRef::new(name, FileRange::whole(name, storage)))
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
