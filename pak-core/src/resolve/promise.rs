//! Telling beforehand that a lookup will not wait, and for how long its answer holds.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use pak_base::name;

use super::Resolver;
use crate::layer::{Key, Nature, Node, OriginKind};

impl Resolver {
    /// The paths at which a loose file would change what [`open`](Self::open) gives for `name`, for
    /// servers that keep answers or must not block. This touches no disk.
    ///
    /// While nothing is at any of them and the [`generation`](Self::generation) is the same, `open`
    /// only looks at those paths, and gives the same file in memory or the same error. It is `None`
    /// if that cannot be promised: the file is on disk or comes from a [`Source`](crate::Source),
    /// or a live folder above it has removals, ignores case or is asked for a name beyond ASCII.
    pub fn override_paths(&self, name: &str) -> Option<Vec<PathBuf>> {
        let (stack, mut paths) = (self.stack(), Vec::new());
        let Ok(name) = name::normalize(name) else { return Some(paths) };
        let key = Key::new(&name);
        for position in stack.routes.worth_asking(key) {
            let layer = &stack.layers[position];
            if layer.layer.nature() != Nature::Indexed && layer.spans(&name) {
                paths.push(layer.sole_path(&name)?);
                continue;
            }
            let is_in_memory =
                matches!(layer.origin.kind(), OriginKind::Embedded | OriginKind::Memory);
            match layer.find(key).ok()? {
                Some(Node::File(_)) if !is_in_memory => return None,
                None if !layer.hides(&name).ok()? => {}
                _ => break,
            }
        }
        Some(paths)
    }

    /// A number that changes with each [`refresh`](Self::refresh). Read it before a lookup whose
    /// answer is to be kept.
    pub fn generation(&self) -> u64 {
        self.0.generation.load(Ordering::Acquire) as u64
    }
}

#[cfg(test)]
mod tests {
    use test_support::Tree;

    use crate::{Mount, Packer, Resolver};

    #[test]
    fn a_promise_names_each_live_folder_above_a_file_in_memory() {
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
        assert_eq!(layers.ignore_case(true).build().unwrap().override_paths("ui/a"), None);

        let part = resolver.subtree("ui").unwrap();
        let before = part.generation();
        resolver.refresh().unwrap();
        assert_ne!(part.generation(), before);
    }
}
