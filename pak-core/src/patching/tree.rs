//! Changing a tree, which is the files and empty folders of one archive.
//!
//! A tree is a map from full names, of which none lies inside another, as in the table of a pack.

use std::collections::BTreeMap;

use pak_base::name;

use super::{PatchRecord, markers};

/// A tree whose files are each an `F`. An empty folder is `None`.
pub(crate) type Tree<F> = BTreeMap<String, Option<F>>;

/// What a patch does to a tree.
pub(crate) struct Changes<F> {
    /// Its new and changed files, and its new empty folders.
    pub entries: Vec<(String, Option<F>)>,
    /// The names of its [`markers`], which may include those of its record.
    pub markers: Vec<String>,
}

impl<F> Changes<F> {
    pub fn apply_to(mut self, tree: &mut Tree<F>) {
        self.markers.retain(|marker| !PatchRecord::owns(marker));
        let plain = self.markers.iter().filter(|marker| markers::emptied_folder(marker).is_none());
        for name in plain.filter_map(|marker| markers::removed_name(marker)) {
            remove(tree, &name);
        }
        for marker in &self.markers {
            put_folder(tree, markers::parent(marker), None);
        }
        for (name, entry) in self.entries {
            let put = if entry.is_some() { put_file } else { put_folder };
            put(tree, &name, entry);
        }

        // Removing a folder may empty the one that holds it, so the inner ones go first.
        let mut emptied: Vec<_> =
            self.markers.iter().filter_map(|marker| markers::emptied_folder(marker)).collect();
        pak_base::sort::by(&mut emptied, |a, b| b.cmp(a));
        for folder in emptied {
            if tree.remove(folder).is_some() {
                put_folder(tree, markers::parent(folder), None);
            }
        }
    }
}

/// Puts a file at `name`, in place of whatever is in its way.
pub(crate) fn put_file<T>(tree: &mut BTreeMap<String, T>, name: &str, file: T) {
    remove(tree, name);
    for folder in name::folders_above(name) {
        tree.remove(folder);
    }
    tree.insert(name.to_owned(), file);
}

/// Makes `name` a folder. If it is one already, it keeps what it holds.
pub(crate) fn put_folder<T>(tree: &mut BTreeMap<String, T>, name: &str, empty_folder: T) {
    if !name.is_empty() && names_inside(tree, name).next().is_none() {
        put_file(tree, name, empty_folder);
    }
}

pub(crate) fn names_inside<'a, T>(
    tree: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = &'a String> + use<'a, T> {
    // `0` is the character after `/`.
    tree.range(format!("{folder}/")..format!("{folder}0")).map(|(name, _)| name)
}

/// Removes a file, or a folder with all that it holds.
fn remove<T>(tree: &mut BTreeMap<String, T>, name: &str) {
    for inside in Vec::from_iter(names_inside(tree, name).cloned()) {
        tree.remove(&inside);
    }
    tree.remove(name);
}
