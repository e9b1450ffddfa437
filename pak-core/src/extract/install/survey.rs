//! Comparing the folder with its record and with the new version. Nothing here writes.

use std::path::{Path, PathBuf};

use pak_base::error::Result;

use super::record::{Entry, Shipped};
use crate::extract::digest::Digest;
use crate::extract::paths::{Ancestors, look_at, path_of};
use crate::extract::publish::Installed;
use crate::extract::select::{Output, Scope, first_inside};

/// The version that is being installed.
pub(super) struct NewVersion<'a> {
    /// In bytewise order of name.
    pub files: Vec<(&'a Output, Shipped)>,
    /// A recorded name counts as dropped only if this covers it.
    pub scope: Option<Scope>,
}

impl NewVersion<'_> {
    pub fn has_folder(&self, name: &str) -> bool {
        first_inside(&self.files, name, |(output, _)| &output.name).is_some()
    }
}

/// Which to believe where the installed and the pending version of a file have the same bytes,
/// and so differ only in the executable bit, which not every disk can show.
#[derive(Clone, Copy)]
pub(super) enum Believe {
    Installed,
    /// For when all that was pending has been written.
    Pending,
}

/// What is left to do in a folder. Each list is in bytewise order of name.
#[derive(Default)]
pub(super) struct Survey<'a> {
    /// What the record must say before any of the writes starts.
    pub record: Vec<Entry<'a>>,
    /// The dropped names, each with the bytes of its file if that is still there.
    pub removals: Vec<(&'a str, Option<Digest>)>,
    /// The outputs to write, each with the file that it replaces.
    pub writes: Vec<(&'a Output, Option<Installed>)>,
    /// The outputs that are on disk already, although the record does not say so.
    pub adopted: Vec<&'a Output>,
    pub kept: Vec<&'a str>,
    /// The folders on the way that exist, starting with the root.
    pub folders: Vec<PathBuf>,
}

/// What is on disk under a name.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    File {
        size: u64,
    },
    Folder,
    /// A link or a pipe, or whatever lies beyond something that is not a folder.
    Other,
}

impl<'a> Survey<'a> {
    pub fn new(
        root: &Path,
        recorded: &[Entry<'a>],
        version: &NewVersion<'a>,
        believe: Believe,
    ) -> Result<Self> {
        let mut survey = Self { folders: vec![root.to_owned()], ..Self::default() };
        let mut folders = Ancestors::new(Found::Folder);
        let (mut olds, mut news) = (recorded.iter().peekable(), version.files.iter().peekable());
        loop {
            let old_name = olds.peek().map(|old| old.name);
            let new_name = news.peek().map(|new| new.0.name.as_str());
            let Some(name) = old_name.into_iter().chain(new_name).min() else { return Ok(survey) };
            let old = olds.next_if(|old| old.name == name).copied();
            let old = old.unwrap_or(Entry { name, ..Entry::default() });
            let new = news.next_if(|new| new.0.name == name).copied();
            if new.is_none() && version.scope.as_ref().is_some_and(|scope| !scope.covers(name)) {
                survey.record.push(old);
                continue;
            }

            let path = path_of(root, name)?;
            let parent = *folders.descend(name, |folder, &parent| {
                let path = path_of(root, folder)?;
                let found = parent.child(&path)?;
                survey.folders.extend((found == Found::Folder).then_some(path));
                Ok(found)
            })?;
            let found = if name.ends_with('/') { parent } else { parent.child(&path)? };
            match new {
                _ if name.ends_with('/') => survey.add_folder(old, new.map(|new| new.0), found),
                Some(new) => survey.add_file(old, new, found, &path, believe)?,
                None => survey.add_dropped_file(old, found, &path)?,
            }
        }
    }

    fn add_file(
        &mut self,
        old: Entry<'a>,
        (output, new): (&'a Output, Shipped),
        found: Found,
        path: &Path,
        believe: Believe,
    ) -> Result<()> {
        if found == Found::Nothing {
            self.writes.push((output, None));
            self.note(old.name, None, Some(new));
            return Ok(());
        }
        // Edited or not, a file that this version does not change stays, so it need not be read.
        if (old.installed, old.pending) == (Some(new), None) {
            self.record.push(old);
            return Ok(());
        }
        let candidates = match believe {
            Believe::Installed => [old.installed, old.pending, Some(new)],
            Believe::Pending => [old.pending, old.installed, Some(new)],
        };
        match found.identify(path, &candidates)? {
            Some(present) if present == new => {
                self.adopted.extend((old.pending != Some(new)).then_some(output));
                self.note(old.name, Some(new), None);
            }
            Some(present @ Shipped { digest, is_executable }) => {
                let keeps_access = is_executable == new.is_executable;
                self.writes.push((output, Some(Installed { digest, keeps_access })));
                self.note(old.name, Some(present), Some(new));
            }
            None => self.keep(old, Some(new)),
        }
        Ok(())
    }

    fn add_dropped_file(&mut self, old: Entry<'a>, found: Found, path: &Path) -> Result<()> {
        match found.identify(path, &[old.installed, old.pending])? {
            Some(present) => {
                self.removals.push((old.name, Some(present.digest)));
                self.note(old.name, Some(present), None);
            }
            // A run that was killed may have left the folder that held it.
            None if found == Found::Nothing => self.removals.push((old.name, None)),
            None => self.keep(old, None),
        }
        Ok(())
    }

    fn add_folder(&mut self, old: Entry<'a>, new: Option<&'a Output>, found: Found) {
        let folder = Some(Shipped::default());
        match (new, found) {
            (Some(_), Found::Folder) => self.note(old.name, folder, None),
            (Some(output), Found::Nothing) => {
                self.writes.push((output, None));
                self.note(old.name, None, folder);
            }
            (Some(_), _) => self.keep(old, folder),
            (None, Found::Folder | Found::Nothing) => self.removals.push((old.name, None)),
            (None, _) => {}
        }
    }

    /// Leaves what the user has under a name. The record still says what was installed there, so
    /// that updates resume if the user undoes the edit.
    fn keep(&mut self, old: Entry<'a>, new: Option<Shipped>) {
        if old.installed != new {
            self.kept.push(old.name);
        }
        if old.installed.is_some() {
            self.note(old.name, old.installed, None);
        }
    }

    fn note(&mut self, name: &'a str, installed: Option<Shipped>, pending: Option<Shipped>) {
        self.record.push(Entry { name, installed, pending });
    }
}

impl Found {
    /// What is at `path`, given that this is what was found in the place of its folder.
    fn child(self, path: &Path) -> Result<Self> {
        Ok(match self {
            Self::Folder => match look_at(path)? {
                None => Self::Nothing,
                // Windows cannot replace a file that the user has made read-only.
                Some(found)
                    if cfg!(windows) && found.is_file() && found.permissions().readonly() =>
                {
                    Self::Other
                }
                Some(found) if found.is_file() => Self::File { size: found.len() },
                Some(found) if found.is_dir() => Self::Folder,
                Some(_) => Self::Other,
            },
            Self::Nothing => Self::Nothing,
            Self::File { .. } | Self::Other => Self::Other,
        })
    }

    /// The first of `candidates` whose bytes are in what was found at `path`.
    fn identify(self, path: &Path, candidates: &[Option<Shipped>]) -> Result<Option<Shipped>> {
        let mut candidates = candidates.iter().flatten().copied();
        if !candidates.clone().any(|it| self == Self::File { size: it.digest.size }) {
            return Ok(None);
        }
        let digest = Digest::of_file(path)?;
        Ok(digest.and_then(|digest| candidates.find(|it| it.digest == digest)))
    }
}
