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
        let near = nearest_by(wanted, candidates, self.fold_case);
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
    let allowed_typos = (base(&wanted).len() / 4).clamp(1, 3);
    let remoteness = |candidate: &str| {
        let candidate = fold_case(candidate);
        let related = base(&candidate) == base(&wanted) || stem(&candidate) == stem(&wanted);
        let typos = distance(wanted.as_bytes(), candidate.as_bytes(), allowed_typos);
        // A related name ranks after one typo and before two.
        let as_full_name = typos.map(|typos| 2 * typos).into_iter().chain(related.then_some(3));
        let as_bare_name = [base(&candidate), base(stem(&candidate))]
            .into_iter()
            .filter_map(|bare| distance(wanted.as_bytes(), bare.as_bytes(), allowed_typos));
        as_full_name.chain(as_bare_name.map(|typos| 3 + 2 * typos)).min()
    };
    let ranked = candidates.iter().filter_map(|name| Some((remoteness(name)?, *name)));
    ranked.min().map(|(_, name)| name)
}

fn stem(name: &str) -> &str {
    match base(name).rfind('.') {
        Some(dot) if dot > 0 => &name[..name.len() - base(name).len() + dot],
        _ => name,
    }
}

/// How many insertions, deletions, changes and swaps turn `a` into `b`, if at most `limit`.
fn distance(a: &[u8], b: &[u8], limit: usize) -> Option<usize> {
    if a.len().abs_diff(b.len()) > limit {
        return None;
    }
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[common..], &b[common..]);
    if a.is_empty() || b.is_empty() {
        return Some(a.len() + b.len());
    }
    let limit = limit.checked_sub(1)?;
    let swapped = a.len() > 1 && b.len() > 1 && a[0] == b[1] && a[1] == b[0];
    let edits = [(1, 1), (1, 0), (0, 1)].into_iter().chain(swapped.then_some((2, 2)));
    edits.filter_map(|(i, j)| distance(&a[i..], &b[j..], limit)).min().map(|rest| rest + 1)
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
}
