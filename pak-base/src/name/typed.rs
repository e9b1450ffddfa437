//! From a name as people type it to the name that is stored.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::{Alphabet, Fault, MAX_LEN, check, is_plain, segments};
use crate::error::{Error, ErrorKind, Result, quoted};

/// Decomposed text and doubled separators make a typed name longer than its stored form.
const MAX_TYPED_LEN: usize = 4 * MAX_LEN;

/// The stored form of `typed`. The empty name is the root folder.
#[inline]
pub fn normalize(typed: &str) -> Result<Cow<'_, str>> {
    if is_plain(typed.as_bytes()) {
        Ok(Cow::Borrowed(typed))
    } else {
        Alphabet::UNICODE.tidy(typed)
    }
}

impl Alphabet {
    /// [`normalize`], for a name to be looked up among names of this alphabet.
    pub fn tidy(self, typed: &str) -> Result<Cow<'_, str>> {
        if typed.len() > MAX_TYPED_LEN {
            return Err(invalid(typed, Fault::TooLong));
        }
        let trimmed = typed.trim_start_matches("./").trim_matches('/');
        if check(trimmed.as_bytes()).is_ok() && (self.nfc)(trimmed) == trimmed {
            return Ok(Cow::Borrowed(trimmed));
        }
        let name = (self.nfc)(&segments(typed).collect::<Vec<_>>().join("/")).into_owned();
        match check(name.as_bytes()) {
            Err(fault) if !name.is_empty() => Err(invalid(typed, fault)),
            _ => Ok(Cow::Owned(name)),
        }
    }
}

fn invalid(typed: &str, fault: Fault) -> Error {
    let message = match fault {
        Fault::TooLong => {
            let start: String = typed.chars().take(40).collect();
            format!("the name that starts {} {fault}", quoted(&start))
        }
        Fault::DotSegment => {
            format!("the name {} holds `..`; write it out from the top folder", quoted(typed))
        }
        _ => format!("the name {} {fault}", quoted(typed)),
    };
    Error::new(ErrorKind::InvalidName, message)
}

/// `text` in Unicode form NFC.
pub fn nfc(text: &str) -> Cow<'_, str> {
    // The only use of the normaliser, which is large, and compiled anew for each kind of input.
    let is_nfc = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if is_nfc { text.into() } else { text.nfc().collect() }
}

/// A key shared by all names that differ only in case.
pub fn fold_case(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Going through upper case joins the letters that have two lower-case forms, such as sigma.
    let mut folded = String::new();
    for upper in name.to_uppercase().chars() {
        folded.extend(upper.to_lowercase());
    }
    nfc(&folded).into_owned()
}

/// The folders that hold a stored name, outermost first.
pub fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// The name of `segment` inside `folder`, which may be the root.
pub fn join(folder: &str, segment: &str) -> String {
    let mut name = String::with_capacity(folder.len() + 1 + segment.len());
    if !folder.is_empty() {
        name.push_str(folder);
        name.push('/');
    }
    name.push_str(segment);
    name
}
