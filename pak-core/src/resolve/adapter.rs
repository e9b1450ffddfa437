//! Opening a file on a thread that must not wait for a disk.

use std::path::{Path, PathBuf};

use pak_base::error::Result;
use pak_base::name;

use super::{AssetReader, Resolver};
use crate::layer::{Key, Layer, Mounted, Node, OriginKind};

impl Resolver {
    /// Gives what [`open`](Self::open) would, or `None` if finding that out might wait for a disk.
    /// An async server can try this first, and call `open` on another thread only if it must.
    ///
    /// It searches the archives' tables, which are in memory, and asks for the times of a pack that
    /// is already open. It skips a live folder if `is_absent` is sure that nothing is at the file's
    /// path there. If you have no quick way to know, pass `|_| false`.
    pub fn open_without_blocking(
        &self,
        name: &str,
        is_absent: fn(&Path) -> bool,
    ) -> Option<Result<AssetReader>> {
        let (stack, name) = (self.stack(), name::normalize(name).ok()?);
        let key = Key::new(&name);
        let mut layers = stack.layers_for(key);
        while let Some((_, layer)) = layers.next().ok()? {
            if may_block(layer)
                && let Some(inner) = layer.placement.inner(&name)
            {
                only_path(layer, &inner).filter(|path| is_absent(path))?;
            } else if let Some(node) = layer.find(key).ok()? {
                // Whether a folder has been removed can depend on every layer.
                let Node::File(file) = node else { return None };
                return Some(AssetReader::in_layer(file, layer, stack.max_decoded_size));
            }
        }
        Some(Err(stack.miss(&name)))
    }
}

/// Whether a lookup in `layer` may wait for the disk or for the user's code. In an archive it does
/// not, because the table is in memory.
fn may_block(layer: &Mounted) -> bool {
    layer.layer.is_live()
        || matches!(
            layer.origin.kind(),
            OriginKind::Dir | OriginKind::SourceDir | OriginKind::Custom
        )
}

/// A path whose absence is enough to show that `layer` neither has nor removes the name `inner`.
fn only_path(layer: &Mounted, inner: &str) -> Option<PathBuf> {
    let Layer::Folder(folder) = &*layer.layer else { return None };
    folder.only_path(inner).filter(|_| layer.removals.is_none() && !layer.placement.ignore_case)
}

#[cfg(all(test, feature = "edit"))]
mod tests {
    use test_support::Tree;

    use crate::{Mount, OriginKind, Packer, Resolver};

    #[test]
    fn a_live_folder_is_skipped_only_if_it_is_known_to_lack_the_name() {
        let tree = Tree::new(&[("source/packed", ""), ("low/", ""), ("high/inner/", "")]);
        Packer::new(tree.join("source")).write_to(tree.join("a.pak")).unwrap();
        let layers = Resolver::builder()
            .mount(Mount::path(tree.join("low")))
            .mount(Mount::files([("ui/a", ""), ("ui/é", "")]))
            .mount(Mount::path(tree.join("a.pak")))
            .mount(Mount::path(tree.join("high")).subtree("inner").at("ui"));
        let resolver = layers.clone().build().unwrap();
        let origin = |name, is_absent| {
            let opened = resolver.open_without_blocking(name, is_absent);
            opened.map(|opened| opened.ok().map(|file| file.metadata().origin().kind()))
        };
        assert_eq!(origin("packed", |_| false), Some(Some(OriginKind::PakFile)));
        assert_eq!(origin("ui/a", |_| false), None);
        assert_eq!(origin("ui/c", |_| true), Some(None));
        assert_eq!(
            origin("ui/a", |path| path.ends_with("high/inner/a")),
            Some(Some(OriginKind::Memory))
        );
        assert_eq!(origin("ui/c", |path| !path.ends_with("low/ui/c")), None);
        assert_eq!(origin("ui/é", |_| true), None);
        let ignoring_case = layers.ignore_case(true).build().unwrap();
        assert!(ignoring_case.open_without_blocking("ui/a", |_| true).is_none());
    }
}
