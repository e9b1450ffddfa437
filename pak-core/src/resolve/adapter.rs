//! What a server needs in order to cache answers, or to avoid blocking. `crate::adapter` is its manual.

use std::path::{Path, PathBuf};

use pak_base::error::Result;
use pak_base::name;

use super::stack::Stack;
use super::{AssetReader, Resolver};
use crate::layer::{Key, Layer, Mounted, Node, OriginKind};

impl Resolver {
    /// The paths at which a loose file would change what [`open`](Self::open) gives for `name`, for
    /// servers that keep answers or must not block. This touches no disk.
    ///
    /// While nothing is at any of them and the [`generation`](Self::generation) is the same, `open`
    /// only looks at those paths, and gives the same file in memory or the same error. It is `None`
    /// if that cannot be promised: the file is on disk or comes from a [`Source`](crate::Source),
    /// or a live folder above it has removals, ignores case or is asked for a name beyond ASCII.
    #[doc(hidden)] // Described in the adapter module.
    pub fn override_paths(&self, name: &str) -> Option<Vec<PathBuf>> {
        let (stack, mut paths) = (self.stack(), Vec::new());
        let Ok(name) = name::normalize(name) else { return Some(paths) };
        let found = find_in_archives(&stack, &name, &mut |path| {
            paths.push(path);
            true
        })?;
        let Some((layer, Node::File(_))) = found else { return Some(paths) };
        matches!(layer.origin.kind(), OriginKind::Embedded | OriginKind::Memory).then_some(paths)
    }

    /// Gives what [`open`](Self::open) would, or `None` if finding that out might wait for a disk.
    /// `is_absent` says whether nothing is known to be at a path in a live folder.
    #[doc(hidden)] // Described in the adapter module.
    pub fn open_without_blocking(
        &self,
        name: &str,
        is_absent: fn(&Path) -> bool,
    ) -> Option<Result<AssetReader>> {
        let (stack, name) = (self.stack(), name::normalize(name).ok()?);
        match find_in_archives(&stack, &name, &mut |path| is_absent(&path))? {
            Some((layer, Node::File(file))) => {
                Some(AssetReader::in_layer(file, layer, stack.max_decoded_size))
            }
            // Whether a folder has been removed can depend on every layer.
            Some((_, Node::Folder)) => None,
            None => Some(Err(stack.miss(&name))),
        }
    }

    /// A number that changes with each [`refresh`](Self::refresh). Read it before a lookup whose
    /// answer is to be kept.
    #[doc(hidden)] // Described in the adapter module.
    pub fn generation(&self) -> u64 {
        self.refresh_count() as u64
    }
}

/// Looks `name` up in the archives' tables alone, passing over each live folder for whose path
/// `is_absent` is true. The outer `None` means that the tables are not enough to tell.
fn find_in_archives<'a>(
    stack: &'a Stack,
    name: &str,
    is_absent: &mut dyn FnMut(PathBuf) -> bool,
) -> Option<Option<(&'a Mounted, Node)>> {
    let key = Key::new(name);
    let answer = stack.ask(key, |_, layer| match layer.placement.inner(name) {
        Some(inner) if may_block(layer) => {
            let is_known_absent = only_path(layer, &inner).is_some_and(&mut *is_absent);
            Ok((!is_known_absent).then_some(None))
        }
        _ => Ok(layer.find(key)?.map(|node| Some((layer, node)))),
    });
    answer.ok()?.map_or(Some(None), |found| found.map(Some))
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
    fn override_paths_names_each_live_folder_above_a_file_in_memory() {
        let tree = Tree::new(&[("source/packed", ""), ("low/", ""), ("high/inner/", "")]);
        Packer::new(tree.join("source")).write_to(tree.join("a.pak")).unwrap();
        let layers = Resolver::builder()
            .mount(Mount::path(tree.join("low")))
            .mount(Mount::files([("ui/a", ""), ("ui/é", ""), ("b", "")]))
            .mount(Mount::path(tree.join("a.pak")))
            .mount(Mount::path(tree.join("high")).subtree("inner").at("ui"));
        let resolver = layers.clone().build().unwrap();
        let cases = [
            ("/ui/a", Some(vec![tree.join("high/inner/a")])),
            ("b", Some(vec![])),
            ("ui/c", Some(vec![tree.join("high/inner/c"), tree.join("low/ui/c")])),
            ("packed", None),
            ("ui/é", None),
        ];
        for (name, paths) in cases {
            assert_eq!(resolver.override_paths(name), paths, "{name}");
        }
        let origin = |name, is_absent| {
            let opened = resolver.open_without_blocking(name, is_absent);
            opened.map(|opened| opened.ok().map(|file| file.metadata().origin().kind()))
        };
        assert_eq!(origin("packed", |_| false), Some(Some(OriginKind::PakFile)));
        assert_eq!(origin("ui/a", |_| true), Some(Some(OriginKind::Memory)));
        assert_eq!(origin("ui/a", |_| false), None);
        assert_eq!(origin("ui/c", |_| true), Some(None));
        assert_eq!(layers.ignore_case(true).build().unwrap().override_paths("ui/a"), None);

        let part = resolver.subtree("ui").unwrap();
        let before = part.generation();
        resolver.refresh().unwrap();
        assert_ne!(part.generation(), before);
    }
}
