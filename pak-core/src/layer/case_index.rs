//! Finding names in any case.

use pak_base::{name, sort};

use super::Key;

/// Names, sorted by the hash of their case-folded form.
pub(super) struct CaseIndex {
    names: Vec<String>,
    hashes: Vec<u64>,
}

impl CaseIndex {
    pub fn new(mut names: Vec<String>) -> Self {
        let hashes: Vec<_> = names.iter().map(|it| Key::new(&name::fold_case(it)).hash).collect();
        let order = sort::positions(names.len(), &|a, b| {
            hashes[a].cmp(&hashes[b]).then_with(|| names[a].cmp(&names[b]))
        });
        Self {
            names: order.iter().map(|&at| std::mem::take(&mut names[at])).collect(),
            hashes: order.iter().map(|&at| hashes[at]).collect(),
        }
    }

    /// The names that differ from `name` at most in case, in bytewise order.
    pub fn spellings(&self, name: &str) -> Vec<String> {
        let folded = name::comparable(name, true);
        let hash = Key::new(&folded).hash;
        let mut at = self.hashes.partition_point(|&other| other < hash);
        let mut found = Vec::new();
        while self.hashes.get(at) == Some(&hash) {
            if name::comparable(&self.names[at], true) == folded {
                found.push(self.names[at].clone());
            }
            at += 1;
        }
        found
    }
}
