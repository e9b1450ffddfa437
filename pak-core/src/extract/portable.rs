//! Names that a pack may hold, but that not every system can give to a file.

use std::collections::{HashMap, HashSet};
use std::fmt;

use pak_base::error::quoted;
use pak_base::{name, sys};

use crate::packs::PakFile;

/// A file or folder that cannot be extracted on Windows or macOS. It displays as a sentence that
/// says why. Reading it from the pack works everywhere.
#[derive(Clone, Copy, Debug)]
pub struct UnportableName<'a> {
    name: &'a str,
    reason: Reason<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Reason<'a> {
    Windows(&'static str),
    TooLong,
    DiffersInCaseFrom(&'a str),
}

#[cfg(feature = "extract")]
impl PakFile {
    /// The files and folders that would stop an extraction on Windows or macOS, such as `aux.txt`,
    /// or two that differ only in case. A folder stands for all that is in it.
    pub fn unportable_names(&self) -> Vec<UnportableName<'_>> {
        let mut found = Vec::new();
        let (mut by_folded_name, mut reported) = (HashMap::new(), HashSet::new());
        for row in self.descriptors() {
            for name in name::folders_above(row.name()).chain([row.name()]) {
                let first = *by_folded_name.entry(name::fold_case(name)).or_insert(name);
                let base = name::base(name);
                let reason = match name::why_invalid_on_windows(base) {
                    Some(why) => Reason::Windows(why),
                    None if base.encode_utf16().count() > sys::MAX_SEGMENT_LEN => Reason::TooLong,
                    None if first != name => Reason::DiffersInCaseFrom(first),
                    None => continue,
                };
                if reported.insert(name) {
                    found.push(UnportableName { name, reason });
                }
                break;
            }
        }
        found
    }
}

impl<'a> UnportableName<'a> {
    /// The name, after the one that it clashes with if there is one.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let other = match self.reason {
            Reason::DiffersInCaseFrom(other) => Some(other),
            Reason::Windows(_) | Reason::TooLong => None,
        };
        other.into_iter().chain([self.name])
    }
}

impl fmt::Display for UnportableName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} cannot be extracted on Windows", quoted(self.name))?;
        match self.reason {
            Reason::Windows(why) => write!(out, ": {why}"),
            Reason::TooLong => write!(out, " or macOS: a segment has over 255 characters"),
            Reason::DiffersInCaseFrom(other) => {
                write!(out, " or macOS: it differs only in case from {}", quoted(other))
            }
        }
    }
}
