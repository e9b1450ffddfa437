//! Choosing which patches to apply, and in what order, from their records alone.
//!
//! The trees are the nodes of a graph, and each patch is an arrow. The *chain* is the shortest way
//! from the base to the newest tree.

use std::collections::{HashMap, VecDeque};

use super::record::{PatchRecord, TreeId};

/// What becomes of a list of patches over one base.
pub(crate) struct Chain {
    /// The positions in that list of the patches to apply, in order.
    pub applied: Vec<usize>,
    /// One for each patch in the list.
    pub verdicts: Vec<Verdict>,
}

/// What a patch is to a base. Over several bases, the verdict that is latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Unrelated,
    /// It leads up to the base, which therefore has its changes already.
    Outdated,
    /// The chain has its changes, or it is applied itself.
    Covered,
    /// It leads on from the end of the chain, to one of several newest trees.
    Forked,
    /// It leads on from the end of the chain, to trees of which any could be the newest.
    Unordered,
}

impl Chain {
    pub fn choose(base: TreeId, patches: &[&PatchRecord]) -> Self {
        // The trees that patches can turn the base into.
        let steps = Graph::new(patches.iter().map(|patch| (patch.from, patch.to)));
        let reached = steps.search(base, None);

        // A merged patch also shows that each tree which it skips is older than its end.
        let usable = patches.iter().filter(|patch| reached.contains_key(&patch.to));
        let skips = usable.flat_map(|patch| patch.skipped.iter().map(|&tree| (tree, patch.to)));
        let ages: Vec<_> = patches.iter().map(|it| (it.from, it.to)).chain(skips).collect();
        let newer = Graph::new(ages.iter().copied());
        let older = Graph::new(ages.iter().map(|&(from, to)| (to, from)));

        let last_groups = last_groups(&reached, &newer, &older);
        let newest: Vec<_> =
            last_groups.iter().flat_map(|group| newest_in(group, patches, &reached)).collect();

        // If there are several newest trees, go only as far as all the ways to them agree.
        let is_on_every_way = |tree| {
            let without_it = steps.search(base, Some(tree));
            !newest.iter().any(|newest| without_it.contains_key(newest))
        };
        let mut end = newest[0];
        while end != base && !is_on_every_way(end) {
            end = patches[reached[&end].expect("only the base was reached without a patch")].from;
        }

        let undecided = if newest.len() > 1 { steps.search(end, None) } else { Reached::new() };
        let (up_to_base, up_to_end) = (older.search(base, None), older.search(end, Some(base)));
        let applied = steps.way_to(end, &reached);
        let mut verdicts = Vec::new();
        for (at, &&PatchRecord { from, to, .. }) in patches.iter().enumerate() {
            verdicts.push(if undecided.contains_key(&from) && !applied.contains(&at) {
                if last_groups.len() > 1 { Verdict::Forked } else { Verdict::Unordered }
            } else if reached.contains_key(&from) || (end != base && up_to_end.contains_key(&to)) {
                Verdict::Covered
            } else if up_to_base.contains_key(&to) {
                Verdict::Outdated
            } else {
                Verdict::Unrelated
            });
        }
        Self { applied, verdicts }
    }
}

/// The groups of `reached` trees that no arrow leaves. There is at least one.
///
/// A group is usually a single tree. But a release that undoes an earlier one closes a circle, and
/// all the trees on it are then one group.
fn last_groups(reached: &Reached, newer: &Graph, older: &Graph) -> Vec<Reached> {
    let (mut groups, mut untried) = (Vec::new(), Vec::from_iter(reached.keys().copied()));
    while let Some(tree) = untried.pop() {
        let (after, before) = (newer.search(tree, None), older.search(tree, None));
        // A tree that leads to this one is in the same group, or else in no last one.
        untried.retain(|other| !before.contains_key(other));
        if after.keys().all(|later| before.contains_key(later)) {
            groups.push(after);
        }
    }
    groups
}

/// The newest tree of a last `group`, or all of its trees if that cannot be told.
///
/// A history ends at the one tree that it enters more often than it leaves. Counting patches shows
/// that tree only if no release is counted twice, and a second copy of a patch looks just like a
/// later release that makes the same change again.
fn newest_in(group: &Reached, patches: &[&PatchRecord], reached: &Reached) -> Vec<TreeId> {
    let moving = || patches.iter().enumerate().filter(|(_, patch)| patch.from != patch.to);
    let is_entered_more = |tree: &TreeId| {
        let usable = || moving().filter(|(_, patch)| reached.contains_key(&patch.from));
        let entries = usable().filter(|(_, patch)| patch.to == *tree).count();
        entries > usable().filter(|(_, patch)| patch.from == *tree).count()
    };
    let may_count_twice =
        moving().filter(|(_, it)| group.contains_key(&it.from)).any(|(at, it)| {
            patches.iter().enumerate().any(|(other_at, other)| other_at != at && it.overlaps(other))
        });
    let ends: Vec<_> = group.keys().copied().filter(is_entered_more).collect();
    if ends.len() == 1 && !may_count_twice { ends } else { group.keys().copied().collect() }
}

/// Each tree that a search has reached, with the number of the arrow that led there. Its start has
/// none.
type Reached = HashMap<TreeId, Option<usize>>;

/// Numbered arrows between trees.
struct Graph {
    arrows: Vec<(TreeId, TreeId)>,
    by_start: HashMap<TreeId, Vec<usize>>,
}

impl Graph {
    fn new(arrows: impl Iterator<Item = (TreeId, TreeId)>) -> Self {
        let (arrows, mut by_start) = (Vec::from_iter(arrows), HashMap::<_, Vec<_>>::new());
        for (number, &(from, _)) in arrows.iter().enumerate() {
            by_start.entry(from).or_default().push(number);
        }
        Self { arrows, by_start }
    }

    /// The number and the end of each arrow that starts at `tree`.
    fn leaving(&self, tree: TreeId) -> impl DoubleEndedIterator<Item = (usize, TreeId)> {
        self.by_start.get(&tree).into_iter().flatten().map(|&at| (at, self.arrows[at].1))
    }

    /// A breadth-first search, which does not enter the tree `avoided`.
    fn search(&self, start: TreeId, avoided: Option<TreeId>) -> Reached {
        let (mut reached, mut queue) = (HashMap::from([(start, None)]), VecDeque::from([start]));
        while let Some(tree) = queue.pop_front() {
            for (number, to) in self.leaving(tree) {
                if Some(to) != avoided && !reached.contains_key(&to) {
                    reached.insert(to, Some(number));
                    queue.push_back(to);
                }
            }
        }
        reached
    }

    /// The arrows that lead from the start of a search to `end`, in order.
    fn way_to(&self, end: TreeId, reached: &Reached) -> Vec<usize> {
        let (mut way, mut tree) = (Vec::new(), end);
        loop {
            // A patch that changes only executable bits leads from a tree to itself.
            way.extend(self.leaving(tree).rev().filter(|&(_, to)| to == tree).map(|(at, _)| at));
            let Some(number) = reached[&tree] else { break };
            way.push(number);
            tree = self.arrows[number].0;
        }
        way.reverse();
        way
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chain over the base `A`, followed by each patch that is a problem. A patch is written as
    /// the trees that it passes through.
    fn choose(patches: &str) -> String {
        let id = |letter: char| TreeId::EMPTY.with_empty_folder(&letter.to_string());
        let words: Vec<_> = patches.split_whitespace().collect();
        let record = |word: &&str| match word.chars().map(id).collect::<Vec<_>>()[..] {
            [from, ref skipped @ .., to] => PatchRecord { from, to, skipped: skipped.to_vec() },
            _ => panic!("a patch has two ends"),
        };
        let records: Vec<_> = words.iter().map(record).collect();
        let Chain { applied, verdicts } = Chain::choose(id('A'), &Vec::from_iter(&records));
        let problems = words.iter().zip(verdicts).filter(|&(_, it)| it != Verdict::Covered);
        let problems = problems.map(|(word, verdict)| format!("{word}:{verdict:?}"));
        let applied = applied.iter().map(|&at| words[at].to_owned());
        applied.chain(problems).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_chain_is_followed_in_its_own_order() {
        assert_eq!(choose(""), "");
        assert_eq!(choose("CD AB BC"), "AB BC CD");
        assert_eq!(choose("AB CD"), "AB CD:Unrelated");
        assert_eq!(choose("YZ ZA AB"), "AB YZ:Outdated ZA:Outdated");
    }

    #[test]
    fn a_cumulative_patch_covers_its_parts() {
        assert_eq!(choose("AB BC AC CD"), "AC CD");
        assert_eq!(choose("BC CD AD"), "AD");
        assert_eq!(choose("AB ABC"), "ABC");
        assert_eq!(choose("BC ABCD"), "ABCD");
        assert_eq!(choose("AB AB"), "AB");
    }

    #[test]
    fn the_chain_stops_at_a_fork() {
        assert_eq!(choose("AB AC"), "AB:Forked AC:Forked");
        assert_eq!(choose("AB BC CD BE"), "AB BC:Forked CD:Forked BE:Forked");
        assert_eq!(choose("AB BC AC CD CE"), "AC CD:Forked CE:Forked");
    }

    #[test]
    fn a_release_may_undo_an_earlier_one() {
        assert_eq!(choose("AB BC CB"), "AB");
        assert_eq!(choose("AB BA AC"), "AC");
        assert_eq!(choose("AB BA AC CA AC CD"), "AC CD");
        assert_eq!(choose("AB BC CA AC"), "AC");
        assert_eq!(choose("ABC CB"), "ABC CB");
        assert_eq!(choose("AB ABC CB"), "AB");
        assert_eq!(choose("ABA"), "ABA");
    }

    #[test]
    fn the_chain_stops_at_a_circle_that_two_histories_would_explain() {
        assert_eq!(choose("AB BA"), "AB:Unordered BA:Unordered");
        assert_eq!(choose("AB BA AB"), "AB:Unordered BA:Unordered AB:Unordered");
        assert_eq!(choose("AB ABA"), "ABA AB:Unordered");
        assert_eq!(choose("AB BC CB BC"), "AB BC:Unordered CB:Unordered BC:Unordered");
        assert_eq!(choose("AB AC BC CB"), "AB:Unordered AC:Unordered BC:Unordered CB:Unordered");
        assert_eq!(choose("ABC BC CB"), "ABC BC:Unordered CB:Unordered");
    }

    #[test]
    fn a_patch_from_a_tree_to_itself_is_applied_there() {
        assert_eq!(choose("BB AB AA BB"), "AA AB BB BB");
    }
}
