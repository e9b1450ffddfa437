//! Choosing which patches to apply, from their records alone.
//!
//! The trees are the nodes of a graph, and each patch is an edge. The chain is the shortest path
//! from the base to the newest tree, which is the tree that applying patches must end at.

use std::collections::HashMap;

use super::record::{PatchRecord, TreeId};

/// What becomes of a list of patches over one base. The numbers are positions in that list. A patch
/// that is in none of the three has nothing to do with this base.
#[derive(Debug, Default)]
pub(super) struct Chain {
    /// The patches to apply, in order.
    pub applied: Vec<usize>,
    /// Those whose changes the applied ones already make.
    pub needless: Vec<usize>,
    /// Those that lead on from the end of the chain, but to different newest trees.
    pub forked: Vec<usize>,
}

impl Chain {
    pub fn choose(base: TreeId, patches: &[&PatchRecord]) -> Self {
        let graph = Graph::new(patches);
        let reached = graph.search(base, None);
        let newest = graph.newest_trees(base, &reached);

        // If there are several newest trees, go only as far as all the ways to them agree.
        let is_on_every_way = |tree: TreeId| {
            let without_it = graph.search(base, Some(tree));
            !newest.iter().any(|newest| without_it.contains_key(newest))
        };
        let mut end = newest[0];
        while end != base && !is_on_every_way(end) {
            end = patches[reached[&end].expect("only the base has no patch")].from;
        }
        let applied = graph.path_to(end, &reached);

        let past_the_fork = if newest.len() > 1 { graph.search(end, None) } else { HashMap::new() };
        let is_skipped = |tree| applied.iter().any(|&at| patches[at].skipped.contains(&tree));
        let (mut needless, mut forked) = (Vec::new(), Vec::new());
        for (at, patch) in patches.iter().enumerate().filter(|(at, _)| !applied.contains(at)) {
            if past_the_fork.contains_key(&patch.from) {
                forked.push(at);
            } else if reached.contains_key(&patch.from)
                || is_skipped(patch.to)
                || graph.joins_after(base, patch, &reached)
            {
                needless.push(at);
            }
        }
        Self { applied, needless, forked }
    }
}

/// Each tree that a search has reached, with the patch that led there. Its start has none.
type Reached = HashMap<TreeId, Option<usize>>;

struct Graph<'a> {
    patches: &'a [&'a PatchRecord],
    by_start: HashMap<TreeId, Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn new(patches: &'a [&'a PatchRecord]) -> Self {
        let mut by_start = HashMap::<_, Vec<_>>::new();
        for (at, patch) in patches.iter().enumerate() {
            by_start.entry(patch.from).or_default().push(at);
        }
        Self { patches, by_start }
    }

    /// The patches that start at `tree`.
    fn leaving(&self, tree: TreeId) -> &[usize] {
        self.by_start.get(&tree).map_or(&[], Vec::as_slice)
    }

    /// A breadth-first search, which does not enter the tree `avoided`.
    fn search(&self, start: TreeId, avoided: Option<TreeId>) -> Reached {
        let (mut reached, mut queue, mut next) = (HashMap::from([(start, None)]), vec![start], 0);
        while let Some(&tree) = queue.get(next) {
            for &at in self.leaving(tree) {
                let to = self.patches[at].to;
                if Some(to) != avoided && !reached.contains_key(&to) {
                    reached.insert(to, Some(at));
                    queue.push(to);
                }
            }
            next += 1;
        }
        reached
    }

    /// The patches that lead from the start of a search to the tree `end`, in order.
    fn path_to(&self, end: TreeId, reached: &Reached) -> Vec<usize> {
        let (mut path, mut tree) = (Vec::new(), end);
        loop {
            // A patch that changes no name, size or CRC leads from a tree to itself.
            path.extend(self.leaving(tree).iter().rev().filter(|&&at| self.patches[at].to == tree));
            let Some(at) = reached[&tree] else { break };
            path.push(at);
            tree = self.patches[at].from;
        }
        path.reverse();
        path
    }

    /// The trees at which one can run out of patches, applying each at most once. There is always one.
    ///
    /// Usually that is a tree that no patch leaves. But a release may undo an earlier one, so it is
    /// any tree that is entered more often than it is left, and that every way out returns to.
    fn newest_trees(&self, base: TreeId, reached: &Reached) -> Vec<TreeId> {
        let usable = || self.patches.iter().filter(|patch| reached.contains_key(&patch.from));
        let mut arrivals = HashMap::<_, usize>::new();
        let mut newest = Vec::new();
        for tree in usable().map(|patch| patch.to).chain([base]) {
            let count = arrivals.entry(tree).or_default();
            *count += 1;
            if *count == self.leaving(tree).len() + 1 && self.always_returns_to(tree) {
                newest.push(tree);
            }
        }
        // A dead end that a merged patch skips is older than that patch's own end.
        let is_skipped = |tree: &TreeId| {
            let is_dead_end = self.leaving(*tree).iter().all(|&at| self.patches[at].to == *tree);
            is_dead_end && usable().any(|patch| patch.skipped.contains(tree))
        };
        if !newest.iter().all(is_skipped) {
            newest.retain(|tree| !is_skipped(tree));
        }
        newest
    }

    /// Whether every tree that can be reached from `tree` has a way back to it.
    fn always_returns_to(&self, tree: TreeId) -> bool {
        self.search(tree, None).keys().all(|&later| self.search(later, None).contains_key(&tree))
    }

    /// Whether `patch` leads to a tree that is newer than the base and can be reached from it. It is
    /// then for players who have some other version.
    fn joins_after(&self, base: TreeId, patch: &PatchRecord, reached: &Reached) -> bool {
        patch.to != base
            && self.search(patch.to, Some(base)).keys().any(|tree| reached.contains_key(tree))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sorts patches into the applied, the needless and the forked, over the base `A`. Each is
    /// written as the trees that it passes through.
    fn choose(patches: &str) -> [String; 3] {
        let id = |letter: char| TreeId::EMPTY.with_empty_folder(&letter.to_string());
        let words: Vec<_> = patches.split_whitespace().collect();
        let record = |word: &&str| match word.chars().map(id).collect::<Vec<_>>()[..] {
            [from, ref skipped @ .., to] => PatchRecord { from, to, skipped: skipped.to_vec() },
            _ => panic!("a patch has two ends"),
        };
        let records: Vec<_> = words.iter().map(record).collect();
        let Chain { applied, needless, forked } = Chain::choose(id('A'), &Vec::from_iter(&records));
        [applied, needless, forked]
            .map(|list| list.iter().map(|&at| words[at]).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_chain_is_followed_in_its_own_order() {
        assert_eq!(choose(""), ["", "", ""]);
        assert_eq!(choose("CD AB BC"), ["AB BC CD", "", ""]);
        assert_eq!(choose("AB CD"), ["AB", "", ""]);
    }

    #[test]
    fn patches_up_to_the_base_have_nothing_to_do_with_it() {
        assert_eq!(choose("YZ ZA AB"), ["AB", "", ""]);
    }

    #[test]
    fn a_cumulative_patch_makes_its_parts_needless() {
        assert_eq!(choose("AB BC AC CD"), ["AC CD", "AB BC", ""]);
        assert_eq!(choose("BC CD AD"), ["AD", "BC CD", ""]);
        assert_eq!(choose("AB ABC"), ["ABC", "AB", ""]);
        assert_eq!(choose("BC ABCD"), ["ABCD", "BC", ""]);
        assert_eq!(choose("AB AB"), ["AB", "AB", ""]);
    }

    #[test]
    fn the_chain_stops_at_a_fork() {
        assert_eq!(choose("AB AC"), ["", "", "AB AC"]);
        assert_eq!(choose("AB BC CD BE"), ["AB", "", "BC CD BE"]);
        assert_eq!(choose("AB BC AC CD CE"), ["AC", "AB BC", "CD CE"]);
        assert_eq!(choose("AB BC AC CB"), ["", "", "AB BC AC CB"]);
    }

    #[test]
    fn a_release_may_undo_an_earlier_one() {
        assert_eq!(choose("AB BA"), ["", "AB BA", ""]);
        assert_eq!(choose("AB BC CB"), ["AB", "BC CB", ""]);
        assert_eq!(choose("AB BA AC"), ["AC", "AB BA", ""]);
        assert_eq!(choose("AB BA AB"), ["AB", "BA AB", ""]);
        assert_eq!(choose("ABC CB"), ["ABC CB", "", ""]);
        assert_eq!(choose("AB BC ABC CB"), ["", "", "AB BC ABC CB"]);
    }

    #[test]
    fn a_patch_from_a_tree_to_itself_is_applied_there() {
        assert_eq!(choose("BB AB AA"), ["AA AB BB", "", ""]);
    }
}
