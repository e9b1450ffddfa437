//! Guessing which name was meant.

use super::{Alphabet, base};
use crate::error::quoted;

/// The end of a message that says `wanted` was not found. Empty if no candidate is close.
pub fn suggestion(wanted: &str, candidates: &[&str]) -> String {
    Alphabet::UNICODE.suggestion(wanted, candidates)
}

impl Alphabet {
    /// [`suggestion`], among candidates of this alphabet.
    pub fn suggestion(self, wanted: &str, candidates: &[&str]) -> String {
        let near =
            nearest_by(wanted, candidates, self.fold_case.unwrap_or(str::to_ascii_lowercase));
        near.map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default()
    }
}

/// The candidate most likely meant by `wanted`, if any is close: one that differs in case or by a
/// few keystrokes, or has the same file name in another folder, or has another extension.
/// A bare name is also compared with file names alone.
pub fn nearest<'a>(wanted: &str, candidates: &[&'a str]) -> Option<&'a str> {
    nearest_by(wanted, candidates, super::fold_case)
}

fn nearest_by<'a>(
    wanted: &str,
    candidates: &[&'a str],
    fold_case: fn(&str) -> String,
) -> Option<&'a str> {
    let wanted = fold_case(wanted);
    let (mut best, mut least) = (None, FAR);
    for &candidate in candidates {
        let score = score(&wanted, &fold_case(candidate));
        if score < least || (score == least && Some(candidate) < best) {
            (best, least) = (Some(candidate), score);
        }
    }
    best
}

/// A score too high for a name to be suggested. It stands in for `None`, because with options and
/// iterators this file adds twice as much to an executable.
const FAR: usize = 100;

/// How unlike `wanted` the `candidate` is. The lowest score is suggested.
fn score(wanted: &str, candidate: &str) -> usize {
    let ([wanted_base, wanted_stem, _], [base, stem, bare_stem]) =
        (parts(wanted), parts(candidate));
    let allowed = (wanted_base.len() / 4).clamp(1, 3);
    let typos = |name: &str| distance(wanted.as_bytes(), name.as_bytes(), allowed);
    let is_related = base == wanted_base || stem == wanted_stem;
    // A name that only lacks some folders in front, or has some too many, ranks before any typo.
    if is_inside(candidate, wanted) || is_inside(wanted, candidate) {
        return 1;
    }
    // A related name ranks after one typo and before two.
    let as_full_name = (2 * typos(candidate)).min(if is_related { 3 } else { FAR });
    let as_bare_name = typos(base).min(typos(bare_stem));
    as_full_name.min(3 + 2 * as_bare_name)
}

/// Whether `long` is `short` inside some folder.
fn is_inside(long: &str, short: &str) -> bool {
    matches!(long.as_bytes().strip_suffix(short.as_bytes()), Some([.., b'/']))
}

/// The name without its folder, without its extension, and without either.
#[inline(never)]
fn parts(name: &str) -> [&str; 3] {
    let base = base(name);
    match base.bytes().rposition(|byte| byte == b'.') {
        Some(dot) if dot > 0 => [base, &name[..name.len() - base.len() + dot], &base[..dot]],
        _ => [base, name, base],
    }
}

/// How many insertions, deletions, changes and swaps turn `a` into `b`. At least [`FAR`] if that is
/// over `limit`.
fn distance(a: &[u8], b: &[u8], limit: usize) -> usize {
    if a.len().abs_diff(b.len()) > limit {
        return FAR;
    }
    let after = |a, b| 1 + distance(a, b, limit - 1);
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[common..], &b[common..]);
    match (a, b) {
        ([], rest) | (rest, []) => rest.len(),
        _ if limit == 0 => FAR,
        ([x, a_rest @ ..], [y, b_rest @ ..]) => {
            let swapped = match (a_rest, b_rest) {
                ([next_x, a @ ..], [next_y, b @ ..]) if (x, y) == (next_y, next_x) => after(a, b),
                _ => FAR,
            };
            swapped.min(after(a_rest, b_rest)).min(after(a_rest, b)).min(after(a, b_rest))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn finds_the_likely_name_or_none() {
        let names = ["textures/wall.tga", "textures/floor.tga", "music/theme.ogg"];
        for typed in ["textures/wlal.tga", "Textures/WALL.tga", "wall.tga", "textures/wall.jpeg"] {
            assert_eq!(suggestion(typed, &names), "; did you mean `textures/wall.tga`?", "{typed}");
        }
        assert_eq!(suggestion("fonts/mono.ttf", &names), "");
    }

    #[test]
    fn the_same_name_in_more_or_fewer_folders_beats_a_typo() {
        let names = ["a.txt", "sub/b.txt", "sub/c.txt", "top/sub/d.txt"];
        for (typed, meant) in [("b.txt", 1), ("sub/d.txt", 3), ("sub/a.txt", 0)] {
            assert_eq!(super::nearest(typed, &names), Some(names[meant]));
        }
    }
}
