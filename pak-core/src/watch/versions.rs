//! What every name resolves to at one moment, and the difference between two moments.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pak_base::error::Result;

use super::debounce::Debouncer;
use super::{Change, ChangeKind};
use crate::layer::{Origin, is_about_one_item};
use crate::read::Version;
use crate::resolve::{Purpose, Stack};

/// The state of every file. The key is its name, case-folded if case is ignored, and a number that
/// tells apart files whose names fold alike.
pub(super) struct FileVersions(BTreeMap<(String, usize), FileState>);

struct FileState {
    name: String,
    origin: Origin,
    /// Its layer. A file has not changed just because another part of that layer holds it.
    layer: Origin,
    version: Version,
    is_loose: bool,
    /// The loose file or pack file that holds it.
    path: Option<PathBuf>,
}

impl FileVersions {
    pub fn of(stack: &Stack) -> Result<Self> {
        let mut files = BTreeMap::new();
        for name in stack.files()?.into_iter().map(|file| file.name) {
            let found = match stack.file(&name, Purpose::Look) {
                // Something like a dangling link is in the way. The resolver's problems report it.
                Err(error) if is_about_one_item(&error) => None,
                other => other?,
            };
            let Some(found) = found else { continue };
            let (file, origin) = (&found.file, found.origin());
            let mut key = (found.layer.placement.comparable(&name).into_owned(), 0);
            while files.contains_key(&key) {
                key.1 += 1;
            }
            let state = FileState {
                name,
                origin: origin.clone(),
                layer: found.layer.origin.clone(),
                version: file.version(),
                is_loose: file.path().is_some(),
                path: file.path().or(origin.path()).map(PathBuf::from),
            };
            files.insert(key, state);
        }
        Ok(Self(files))
    }

    /// Takes on the states of `newer` and returns what has changed. A file that is still being
    /// saved keeps its old state, and so is reported by a later scan.
    pub fn advance(&mut self, newer: Self, debouncer: &Debouncer) -> Vec<Change> {
        let is_busy =
            |file: &FileState| file.path.as_ref().is_some_and(|path| debouncer.is_busy(path));
        // Two quick saves of one size can have the same times, as file clocks are coarse.
        let was_written = |file: &FileState| {
            file.is_loose && file.path.as_ref().is_some_and(|path| debouncer.was_written(path))
        };
        let mut older = std::mem::take(&mut self.0);
        let mut changes = Vec::new();
        for (key, new) in newer.0 {
            let kept = match older.remove(&key) {
                Some(old) if old.is_same_as(&new) && !was_written(&new) => new,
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
        pak_base::sort::by(&mut changes, |a, b| a.name.cmp(&b.name));
        changes
    }
}

impl FileState {
    fn is_same_as(&self, other: &Self) -> bool {
        (&self.name, &self.layer) == (&other.name, &other.layer)
            && self.version.has_same_contents(&other.version)
    }

    fn change(&self, kind: ChangeKind) -> Change {
        Change { name: self.name.clone(), kind, origin: self.origin.clone() }
    }
}
