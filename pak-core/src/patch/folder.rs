//! A folder as a packer sees it, so that it can be compared with a pack that was made from it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Context, Result};
use pak_base::sys::{self, Stat};

use crate::edit::Packer;
use crate::layer::{FileRef, Layer, LooseFile, Node, Origin, OriginKind, Row, TableLayer};
use crate::mount::Mount;

impl Packer<'_> {
    /// A mount of the loose files that [`write_to`](Self::write_to) would pack into `path`.
    ///
    /// Unlike [`Mount::path`], it follows the packer's patterns and prefix, and refuses what the
    /// packer refuses. The folder is listed once, now, and a refresh does not list it again.
    pub fn into_mount(self, path: impl AsRef<Path>) -> Result<Mount> {
        let folder = sys::absolute(&self.folder);
        let (mut rows, mut files) = (Vec::new(), Vec::new());
        for (name, path) in self.list(path)? {
            // The row for a prefix with nothing in it has no path.
            let is_dir = path.as_os_str().is_empty() || path.is_dir();
            rows.push(Row::new(name, is_dir));
            files.push(sys::absolute(&path));
        }
        let fetch = move |name: &str, position: usize| {
            let path = &files[position];
            let stat = Stat::new(&fs::metadata(path).context("read", path)?);
            Ok(Some(Node::File(FileRef::new(name, LooseFile::new(path.clone(), stat, true)))))
        };
        let layer = Arc::new(Layer::Table(TableLayer::listed(&folder, &rows, fetch)?));
        let origin = Origin::on_disk(OriginKind::Dir, &folder);
        Ok(Mount::new(None, move |loader, options| {
            loader.add(Arc::clone(&layer), origin.clone(), options)
        }))
    }
}
