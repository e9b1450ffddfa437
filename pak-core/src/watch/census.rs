//! What every name resolves to at one moment, and the difference between two moments.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::settle::Activity;
use super::{Change, ChangeKind};
use crate::layer::{Mounted, Origin, is_about_a_stray};
use crate::read::Version;
use crate::resolve::{Found, Purpose, Respeller, Stack};
use pak_base::error::Result;

/// Files by comparable name, and by their number among those that differ only in case.
pub(super) struct Census(BTreeMap<(String, usize), Seen>);

struct Seen {
    /// In the spelling of the lowest layer that has it, which is the one that the program knows.
    name: String,
    origin: Origin,
    version: Version,
    is_loose: bool,
    /// The loose file or pack file that holds it.
    path: Option<PathBuf>,
}

impl Census {
    pub fn of(stack: &Stack) -> Result<Self> {
        let (mut files, mut respeller) = (BTreeMap::new(), Respeller::new(stack));
        for name in stack.files()? {
            let found = match stack.file(&name, Purpose::Look) {
                // It stands in front of the file, and is reported among the resolver's problems.
                Err(error) if is_about_a_stray(&error) => None,
                other => other?,
            };
            let Some(Found { file, layer: Mounted { origin, .. } }) = found else { continue };
            let mut key = (stack.comparable(&name).into_owned(), 0);
            while files.contains_key(&key) {
                key.1 += 1;
            }
            let seen = Seen {
                name: respeller.respell(&name)?,
                origin: origin.clone(),
                version: file.version(),
                is_loose: file.path().is_some(),
                path: file.path().or(origin.path()).map(PathBuf::from),
            };
            files.insert(key, seen);
        }
        Ok(Self(files))
    }

    /// Catches up with `newer`, except for files that are still being saved.
    pub fn advance(&mut self, newer: Self, activity: &Activity) -> Vec<Change> {
        let is_busy = |file: &Seen| file.path.as_ref().is_some_and(|path| activity.is_busy(path));
        // Two quick saves of one size can have the same times, as file clocks are coarse.
        let was_written = |file: &Seen| {
            file.is_loose && file.path.as_ref().is_some_and(|path| activity.was_written(path))
        };
        let mut older = std::mem::take(&mut self.0);
        let mut changes = Vec::new();
        for (key, new) in newer.0 {
            let kept = match older.remove(&key) {
                Some(old) if old.looks_like(&new) && !was_written(&new) => old,
                Some(old) if is_busy(&old) || is_busy(&new) => old,
                None if is_busy(&new) => continue,
                old => {
                    let kind = if old.is_some() { ChangeKind::Changed } else { ChangeKind::Added };
                    changes.push(new.change(kind));
                    new
                }
            };
            self.0.insert(key, kept);
        }
        for (key, old) in older {
            if is_busy(&old) {
                self.0.insert(key, old);
            } else {
                changes.push(old.change(ChangeKind::Removed));
            }
        }
        changes.sort_by(|a, b| a.name.cmp(&b.name));
        changes
    }
}

impl Seen {
    fn looks_like(&self, other: &Self) -> bool {
        (&self.name, &self.origin, &self.path) == (&other.name, &other.origin, &other.path)
            && self.version.has_same_contents(&other.version)
    }

    fn change(&self, kind: ChangeKind) -> Change {
        Change { name: self.name.clone(), kind, origin: self.origin.clone() }
    }
}
