//! One copy of the standard sort.
//!
//! It is compiled anew for each type and comparison, and every user pays for that in a first build.

use std::cmp::Ordering;

/// Sorts as `sort_unstable_by` does.
pub(crate) fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Goes round each cycle of the permutation, marking what is in place as its own source.
    for start in 0..items.len() {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            items.swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_unstable_by(|&a, &b| compare(a, b));
    positions
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut ours: Vec<_> = (0..count).map(|_| rng.u8(..)).collect();
            let mut standard = ours.clone();
            super::by(&mut ours, Ord::cmp);
            standard.sort_unstable();
            assert_eq!(ours, standard);
        }
    }
}
