//! Writing patches, and applying them with `Mount::patches_in`.

mod folder;
mod law;
mod model;

use std::collections::BTreeMap;

use pak_core::{Editor, Listing, Mount, Packer, Resolver, ResolverBuilder};
use test_support::Tree;

fn builder(mounts: impl IntoIterator<Item = Mount>) -> ResolverBuilder {
    mounts.into_iter().fold(Resolver::builder(), ResolverBuilder::mount)
}

/// A folder that holds versions of a game as `NAME.pak`, and patches in `patches/`.
struct Home(Tree);

impl Home {
    fn new(versions: &[(&str, &[(&str, &str)])]) -> Self {
        let home = Self(Tree::new(&[("patches/", "")]));
        versions.iter().for_each(|(name, files)| home.release(name, &Tree::new(files)));
        home
    }

    fn release(&self, version: &str, files: &Tree) {
        self.0.write(
            &format!("{version}.pak"),
            Packer::new(files.path()).optional(true).into_vec().unwrap(),
        );
    }

    fn version(&self, version: &str) -> Mount {
        Mount::path(self.0.join(&format!("{version}.pak")))
    }

    fn patch(&self, from: &str, to: &str, path: &str) {
        let list = |version| Listing::new(&builder([self.version(version)]).build().unwrap());
        let mut editor = Editor::create(self.0.join(path)).unwrap();
        editor.add_patch(&list(from).unwrap(), &list(to).unwrap()).unwrap();
        editor.commit().unwrap();
    }

    fn merge(&self, patches: &[String], path: &str) {
        let mut editor = Editor::create(self.0.join(path)).unwrap();
        editor.add_merged_patches(patches.iter().map(|it| Mount::path(self.0.join(it)))).unwrap();
        editor.commit().unwrap();
    }

    fn patches(&self) -> Mount {
        Mount::patches_in(self.0.join("patches"))
    }

    fn patched(&self, version: &str) -> Resolver {
        builder([self.version(version), self.patches()]).build().unwrap()
    }
}

/// Three versions, in which the file `v` says which one it is.
fn three_versions() -> Home {
    Home::new(&[("1", &[("v", "1")]), ("2", &[("v", "2"), ("in-2", "")]), ("3", &[("v", "3")])])
}

/// What `read_dir` and `read` show, in the form of `Tree::contents`.
fn contents(assets: &Resolver, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let (entries, mut all) = (assets.read_dir(folder).unwrap(), BTreeMap::new());
    if entries.is_empty() && !folder.is_empty() {
        all.insert(format!("{folder}/"), Vec::new());
    }
    for entry in entries {
        match entry.is_dir() {
            true => all.extend(contents(assets, entry.name())),
            false => {
                all.extend([(entry.name().into(), assets.read(entry.name()).unwrap().to_vec())])
            }
        }
    }
    all
}

fn problems(assets: &Resolver) -> Vec<String> {
    assets.problems().iter().map(ToString::to_string).collect()
}
