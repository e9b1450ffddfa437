//! An embedded archive as a layer of a resolver.

use std::sync::Arc;

use super::{EmbeddedPak, Parts, SourceFolder};
use crate::layer::{
    FolderLayer, Layer, Mounted, Origin, OriginKind, Placement, SourceLayer, TableLayer,
};
use crate::mount::{Input, Mount};

impl Mount {
    /// An archive from `include_pak!`. A debug build reads the asset folder instead, for as long as
    /// that exists, so that edits show without a rebuild.
    pub fn embedded(pak: &EmbeddedPak) -> Self {
        let parts = pak.0;
        let input = parts.source.map(|source| Input::Folder(source.tree()));
        Self::new(input, move |loader, options| {
            loader.align = loader.align.max(parts.align);
            match (parts.source, parts.archive_layer()) {
                (Some(source), archive) => {
                    let layer = SourceLayer { folder: source.layer(parts.mtime), archive };
                    // A folder that cannot be looked at is left for each lookup to report.
                    let origin = layer.current().unwrap_or(&layer.folder).origin.clone();
                    loader.add_live(Layer::Source(Box::new(layer)), origin, options)
                }
                (None, Some(archive)) => loader.add(archive.layer, archive.origin, options),
                (None, None) => Ok(()),
            }
        })
    }
}

impl Parts {
    fn archive_layer(&self) -> Option<Mounted> {
        let pak = self.compiled_in()?;
        let layer = Arc::new(Layer::Table(TableLayer::embedded(pak)));
        Some(Mounted::new(layer, self.origin(pak), Placement::default()))
    }
}

impl SourceFolder {
    fn layer(&self, has_mtimes: bool) -> Mounted {
        let tree = self.tree();
        let origin = Origin::on_disk(OriginKind::SourceDir, &tree.root);
        let layer = Arc::new(Layer::Folder(FolderLayer::source(tree, has_mtimes)));
        Mounted::new(
            layer,
            origin,
            Placement { at: self.prefix.to_owned(), ..Placement::default() },
        )
    }
}
