//! The two things that names need Unicode tables for: form NFC, and folding letter case.

use std::borrow::Cow;

use unicode_normalization::char::{canonical_combining_class, compose, decompose_canonical};
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::wildcard::fold;

/// `text` in Unicode form NFC, in which `e` followed by a combining accent is the one character `é`.
///
/// The crate's own `nfc` iterator shares its code with form NFKC, and so adds that form's 60 KiB of
/// tables to a program. These are the same steps, those of Unicode's annex 15, without them.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    recompose(decompose(text)).into()
}

/// Takes each character apart into a base and its combining marks, and puts the marks in order.
fn decompose(text: &str) -> Vec<char> {
    let mut parts = Vec::new();
    for c in text.chars() {
        decompose_canonical(c, |part| parts.push(part));
    }
    for marks in parts.split_mut(|&c| canonical_combining_class(c) == 0) {
        crate::sort::by(marks, |&a, &b| {
            canonical_combining_class(a).cmp(&canonical_combining_class(b))
        });
    }
    parts
}

/// Joins each character to the base before it, where Unicode has one character for the two.
fn recompose(parts: Vec<char>) -> String {
    let (mut joined, mut base) = (Vec::new(), None);
    for c in parts {
        let class = canonical_combining_class(c);
        if let Some(base) = base {
            // A mark that was not joined keeps those of its own class from reaching the base.
            let last = joined.len() - 1;
            let can_reach = last == base || canonical_combining_class(joined[last]) < class;
            if let Some(both) = compose(joined[base], c).filter(|_| can_reach) {
                joined[base] = both;
                continue;
            }
        }
        if class == 0 {
            base = Some(joined.len());
        }
        joined.push(c);
    }
    joined.into_iter().collect()
}

/// `name` in a form that is equal for all the names that count as the same.
pub fn comparable(name: &str, ignore_case: bool) -> Cow<'_, str> {
    let is_folded = || name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if !ignore_case || is_folded() { name.into() } else { fold_case(name).into() }
}

/// A key shared by all names that differ only in case.
pub fn fold_case(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let mut folded = String::new();
    for c in name.chars() {
        folded.extend(fold(c));
    }
    nfc(&folded).into_owned()
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    #[test]
    fn nfc_agrees_with_the_crate() {
        let check = |text: &str| assert_eq!(nfc(text), String::from_iter(text.nfc()), "{text:?}");
        let mut pool = vec!['a', '/', '\u{1100}', '\u{1161}', '\u{11a8}', '\u{ac00}', '\u{ac01}'];
        for c in '\0'..'\u{30000}' {
            let parts = decompose(&c.to_string());
            if parts != [c] {
                check(&c.to_string());
                check(&String::from_iter(&parts));
                // The thousands of Korean syllables and Chinese variants would crowd out the rest.
                if c < '\u{3400}' {
                    pool.extend(parts.into_iter().chain([c]));
                }
            } else if canonical_combining_class(c) != 0 {
                pool.push(c);
            }
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            check(&String::from_iter((0..rng.usize(1..7)).map(|_| *rng.choice(&pool).unwrap())));
        }
    }
}
