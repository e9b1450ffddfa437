//! An embedded archive as layers of a resolver.

use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::walk::{Filter, Tree};

use super::{EmbeddedPak, Parts, SourceFolder};
use crate::layer::{FolderLayer, Layer, Origin, OriginKind, Role, TableLayer};
use crate::mount::{Input, Loader, Mount, MountOptions};
use crate::resolve::{Group, ResolverBuilder};

impl Mount {
    /// An archive from `include_pak!`. A debug build gets a second layer directly above it: the
    /// asset folder on disk, so that edits show without a rebuild.
    pub fn embedded(pak: &EmbeddedPak) -> Self {
        let parts = pak.0;
        let input = parts.source.map(|source| Input::Folder(source.tree()));
        Self::new(input, move |loader, options| add_layers(loader, parts, options))
    }
}

impl ResolverBuilder {
    /// Adds [`Mount::embedded`], beneath all folders, mounts and packs.
    pub fn embedded(self, pak: &EmbeddedPak) -> Self {
        self.insert(Group::Embedded, Mount::embedded(pak))
    }
}

fn add_layers(loader: &mut Loader<'_>, parts: &Parts, options: &MountOptions) -> Result<()> {
    if options.marker.is_some() {
        let message = "`marker` is for mods; use `subtree` to mount part of an embedded archive";
        return Err(Error::new(ErrorKind::InvalidInput, message.to_owned()));
    }
    loader.align = loader.align.max(parts.align);
    if let Some(pak) = parts.compiled_in() {
        let layer = Arc::new(Layer::Table(TableLayer::embedded(pak)));
        loader.add(layer, parts.origin(pak), options)?;
        if let (Some(_), Some(added)) = (parts.source, loader.layers.last_mut()) {
            added.role = Role::DebugFallback;
        }
    }
    let Some(source) = parts.source else { return Ok(()) };

    // The archive's names have the macro's `prefix` in them, and those on disk do not.
    let origin = Origin::on_disk(OriginKind::SourceDir, source.path.as_ref());
    let placement = options.placement.after_prefix(source.prefix);
    let mut on_disk = options.clone();
    on_disk.placement = placement.ok_or_else(|| options.no_such_subtree(&origin))?;
    loader.add_folder(FolderLayer::source(source.tree(), parts.mtime), origin, &on_disk)?;
    if let Some(added) = loader.layers.last_mut() {
        let archive_placement = Arc::new(options.placement.clone());
        added.role = Role::SourceFolder { prefix: source.prefix, archive_placement };
    }
    Ok(())
}

impl SourceFolder {
    fn tree(&self) -> Tree {
        let filter = Filter::packing(self.include, self.exclude, self.keep);
        let filter = filter.expect("the macro has checked the patterns");
        Tree { root: self.path.into(), filter, confined: false }
    }
}
