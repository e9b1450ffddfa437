//! One sort for every type of item.
//!
//! The standard sort is compiled anew for each item type and each comparison, and each copy adds
//! about 4 KiB to a program. This module sorts positions instead, so all callers share one copy.

use std::cmp::Ordering;

/// Sorts `items` as `slice::sort_by` does: items that compare equal keep their order.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    rearrange(order, &mut |a, b| items.swap(a, b));
}

/// The positions from 0 to `len`, sorted by `compare`. Those that compare equal keep their order.
pub fn positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Calls `swap` until each position `n` holds the item that was at `order[n]`.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    // A permutation is a set of cycles. Each is followed once, and marked as done on the way.
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let next = order[at];
            swap(at, next);
            order[at] = at;
            at = next;
        }
        order[at] = at;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let mut ours: Vec<_> = (0..len).map(|position| (rng.u8(..20), position)).collect();
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            super::by(&mut ours, |a, b| a.0.cmp(&b.0));
            assert_eq!(ours, expected);
        }
    }
}
