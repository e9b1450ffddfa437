//! Matching one segment of a name against `*`, `?` and `[a-z]`.

use core::char::{ToLowercase, ToUppercase};
use core::iter::FlatMap;
use core::str::Chars;

/// Whether `pattern`, which has no `/`, matches all of `segment`.
pub(super) fn match_segment(pattern: &str, segment: &str) -> bool {
    // `*.png` is the commonest kind of pattern. It gets a short cut because macros run unoptimised.
    match pattern.strip_prefix('*').filter(|suffix| !suffix.contains(['*', '?', '['])) {
        Some(suffix) => segment.ends_with(suffix),
        None => match_text(pattern, segment.chars()),
    }
}

/// Like [`match_segment`], but letters match in any case.
pub(super) fn match_segment_ignoring_case(pattern: &str, segment: &str) -> bool {
    match_text(pattern, FoldedChars { chars: segment.chars(), pending: None })
}

/// The part of a segment that is yet to be matched. As an iterator, it takes the shortest steps
/// that a `*` can.
trait Text: Iterator<Item = char> + Clone {
    /// Takes what a literal character of the pattern stands for, and says whether it was there.
    fn take_literal(&mut self, literal: char) -> bool;

    /// Takes the one character that a `?` or a class stands for.
    fn take_char(&mut self) -> Option<char>;

    /// Whether `c` is in the range `low-high` of a class.
    fn is_between(c: char, low: char, high: char) -> bool;
}

impl Text for Chars<'_> {
    fn take_literal(&mut self, literal: char) -> bool {
        self.next() == Some(literal)
    }

    fn take_char(&mut self) -> Option<char> {
        self.next()
    }

    fn is_between(c: char, low: char, high: char) -> bool {
        low <= c && c <= high
    }
}

/// Text whose case is folded as it is read.
///
/// One character can fold to several, as `ß` does to `ss`. Literals are compared with the folded
/// characters, while `?` and classes take the original one, so the text cannot be folded up front.
#[derive(Clone)]
struct FoldedChars<'a> {
    chars: Chars<'a>,
    /// What is left of the folded form of the latest character.
    pending: Option<Folded>,
}

type Folded = FlatMap<ToUppercase, ToLowercase, fn(char) -> ToLowercase>;

/// Folds the case of one character. Going through upper case joins the letters that have two
/// lower-case forms, such as sigma.
pub(super) fn fold(c: char) -> Folded {
    c.to_uppercase().flat_map(char::to_lowercase)
}

impl Iterator for FoldedChars<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        let pending = self.pending.as_mut().and_then(Iterator::next);
        pending.or_else(|| self.pending.insert(fold(self.chars.next()?)).next())
    }
}

impl Text for FoldedChars<'_> {
    fn take_literal(&mut self, literal: char) -> bool {
        fold(literal).all(|folded| self.next() == Some(folded))
    }

    fn take_char(&mut self) -> Option<char> {
        self.pending.as_mut().and_then(Iterator::next).or_else(|| self.chars.next())
    }

    fn is_between(c: char, low: char, high: char) -> bool {
        let fold_to_one = |c| {
            let mut folded = fold(c);
            folded.next().filter(|_| folded.next().is_none()).unwrap_or(c)
        };
        (low..=high).contains(&c)
            || (fold_to_one(low)..=fold_to_one(high)).contains(&fold_to_one(c))
    }
}

/// After a mismatch only the latest `*` takes more of the text, so the time is never exponential.
fn match_text<T: Text>(pattern: &str, mut text: T) -> bool {
    let mut pattern = pattern.chars();
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            Some('*') => {
                retry = Some((pattern.clone(), text.clone()));
                true
            }
            Some('?') => text.take_char().is_some(),
            Some('[') => split_class(pattern.as_str()).is_some_and(|(negated, members, rest)| {
                pattern = rest.chars();
                text.take_char().is_some_and(|c| in_class::<T>(members, c) != negated)
            }),
            Some(literal) => text.take_literal(literal),
            None if text.next().is_none() => return true,
            None => false,
        };
        if !fits {
            let Some((after_star, unskipped)) = &mut retry else { return false };
            if unskipped.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), unskipped.clone());
        }
    }
}

/// Splits what follows a `[` into whether the class is negated, its members, and the rest.
pub(super) fn split_class(text: &str) -> Option<(bool, &str, &str)> {
    let inner = text.strip_prefix(['!', '^']).unwrap_or(text);
    // The first member may itself be `]`.
    let first = inner.chars().next()?.len_utf8();
    let end = first + inner[first..].find(']')?;
    Some((inner.len() < text.len(), &inner[..end], &inner[end + 1..]))
}

fn in_class<T: Text>(members: &str, c: char) -> bool {
    let mut members = members.chars();
    while let Some(low) = members.next() {
        let mut high = low;
        let mut ahead = members.clone();
        if let (Some('-'), Some(end)) = (ahead.next(), ahead.next()) {
            (high, members) = (end, ahead);
        }
        if T::is_between(c, low, high) {
            return true;
        }
    }
    false
}
