//! Keeping a folder up to date without touching what its user wrote.
//!
//! A file is replaced or removed only if its bytes are ones that the record lists for its name.
//! The record lists new bytes as pending before they are written, so wherever a run stops, the next
//! one recognises every file of ours.

mod record;
mod survey;
#[cfg(all(test, feature = "edit"))]
mod tests;

use std::fs;
use std::path::Path;

use pak_base::error::{Context, Error, ErrorKind, Result, quoted, quoted_path};
use pak_base::{name, sys};
use same_file::is_same_file;

use self::record::Shipped;
use self::survey::{Believe, NewVersion, Survey};
use super::digest::{Digest, Hasher};
use super::drafts::{self, DraftNames};
use super::paths::{self, look_at, path_of};
use super::publish::IfExists;
use super::schedule::Schedule;
use super::select::{Output, Selection, sort_by_name};
use super::{Extractor, faults, workers};

/// What [`Extractor::install_to`] did. Names are relative to the folder, and in bytewise order.
#[derive(Clone, Debug, Default)]
pub struct InstallReport {
    written: Vec<String>,
    removed: Vec<String>,
    kept: Vec<String>,
}

impl InstallReport {
    /// The files that were created or replaced.
    pub fn written(&self) -> &[String] {
        &self.written
    }

    /// The files that were removed, because this version does not have them.
    pub fn removed(&self) -> &[String] {
        &self.removed
    }

    /// The names that this version would have changed, added or removed, but that were left as they
    /// are because the user has something else there.
    ///
    /// Every run reports such a name, until the user deletes the file or undoes the edit.
    pub fn kept(&self) -> &[String] {
        &self.kept
    }
}

impl Extractor<'_> {
    /// Brings `folder` up to date with these files, and leaves alone whatever its user has changed.
    /// It is meant to be called on every start. If nothing differs, it writes nothing.
    ///
    /// A missing file is written. A file that is still as it was installed is replaced if this
    /// version changes it. If this version drops it, it is removed, with any folder that this
    /// empties. Any other file is left, and [`kept`](InstallReport::kept) names it if this version
    /// would have changed it.
    ///
    /// A symbolic link counts as an edit and is never followed, though `folder` itself may be one.
    /// So does a file in the place of a folder, or the reverse, and on Windows a read-only file. A
    /// file that was there before with exactly the right bytes counts as installed. A replaced file
    /// keeps its permissions, unless this version changes whether it is executable.
    ///
    /// What was installed is recorded in the file `.bstpak-installed` in `folder`. If that is lost
    /// or damaged, every file that differs from this version counts as edited. A folder has one
    /// record, so whatever an earlier call installed there and this one lacks counts as dropped,
    /// except that [`only`](Self::only) leaves other names alone.
    ///
    /// If a run fails or is killed, the next one completes it. Runs on one folder take turns, where
    /// the file system has locks. A file is compared again just before it is replaced or removed,
    /// so the user may save it during a run, except in that last instant. A file that a power cut
    /// has left short counts as edited.
    ///
    /// [`overwrite`](Self::overwrite) and [`skip_existing`](Self::skip_existing) have no effect here.
    ///
    /// # Errors
    ///
    /// Names and sizes are checked as for [`write_to`](Self::write_to), before anything is written.
    /// A name may not start with `.bstpak-`, and a resolver may not have `folder` as a layer.
    pub fn install_to(self, folder: impl AsRef<Path>) -> Result<InstallReport> {
        self.install(paths::root(folder.as_ref()))
    }

    fn install(mut self, root: &Path) -> Result<InstallReport> {
        let Selection { mut outputs, scope, .. } = self.select(root)?;
        sort_by_name(&mut outputs);
        let version = NewVersion { files: self.identify(&outputs)?, scope };
        let lock_path = root.join(sys::draft_name("install"));

        // Most runs have nothing to do. They take no lock, so they work in a read-only folder too.
        let bytes = record::read(root)?;
        let recorded = record::parse(&bytes);
        let survey = Survey::new(root, &recorded, &version, Believe::Installed)?;
        self.check_not_own_source(root, &survey.adopted)?;
        let is_current =
            survey.writes.is_empty() && survey.removals.is_empty() && survey.record == recorded;
        // The lock's file means that another run is at work, or was killed and left drafts.
        if is_current && root.is_dir() && look_at(&lock_path)?.is_none() {
            return Ok(InstallReport { kept: owned(&survey.kept), ..InstallReport::default() });
        }
        fs::create_dir_all(root).context("create", root)?;
        let _turn = drafts::lock_if_possible(&lock_path, root);
        self.update(root, &version)
    }

    fn update(&mut self, root: &Path, version: &NewVersion<'_>) -> Result<InstallReport> {
        let bytes = record::read(root)?;
        let recorded = record::parse(&bytes);
        let before = Survey::new(root, &recorded, version, Believe::Installed)?;
        drafts::remove_abandoned(root, &before.folders);
        let draft_names = DraftNames::new();
        let _running = draft_names.lock(root);

        // Removals come first, and then a fresh look, as a dropped name may be in the way of a new
        // one: a file of a folder, a folder of a file, or the same name in another case.
        let removed = remove_dropped(root, &before.removals, version)?;
        let plan = Survey::new(root, &recorded, version, Believe::Installed)?;
        let mut writes = plan.writes.iter().map(|&(output, old)| (output, IfExists::Update(old)));
        let schedule = Schedule::new(root, &draft_names, &mut writes)?;
        if plan.record != recorded {
            record::write(root, &plan.record, &draft_names)?;
        }
        workers::run(&*self.catalog, &schedule, self.threads, &mut self.meter)?;

        // The user may have been at work meanwhile, so only the disk can say what was written.
        let after = Survey::new(root, &plan.record, version, Believe::Pending)?;
        if after.record != plan.record {
            record::write(root, &after.record, &draft_names)?;
        }
        let mut written: Vec<_> = plan.writes.iter().map(|write| &*write.0.name).collect();
        written.retain(|name| !name.ends_with('/') && after.kept.binary_search(name).is_err());
        Ok(InstallReport { written: owned(&written), removed, kept: owned(&after.kept) })
    }

    /// Reads each output, to learn what the record would say of it.
    fn identify<'o>(&self, outputs: &'o [Output]) -> Result<Vec<(&'o Output, Shipped)>> {
        let (mut files, mut scratch) = (Vec::with_capacity(outputs.len()), Vec::new());
        for output in outputs {
            if record::is_reserved(&output.name) {
                let why = "names that start with `.bstpak-` are reserved";
                let message = format!("cannot install {}: {why}", quoted(&output.name));
                return Err(Error::new(ErrorKind::InvalidName, message));
            }
            let mut digest = Digest::default();
            if !output.is_dir() {
                let mut hasher = Hasher::new();
                self.catalog.stream(&output.source, &mut scratch, &mut |chunk| {
                    hasher.update(chunk);
                    Ok(())
                })?;
                digest = hasher.finish();
            }
            files.push((output, Shipped { digest, is_executable: output.info.is_executable }));
        }
        Ok(files)
    }

    /// Fails if a file was read from the very place that it is installed to. The user's edits
    /// would then be recorded as ours, and a later run could replace them.
    fn check_not_own_source(&self, root: &Path, adopted: &[&Output]) -> Result<()> {
        for output in adopted {
            let (path, source) = (path_of(root, &output.name)?, self.catalog.path(&output.source));
            if source.is_some_and(|source| is_same_file(source, &path).unwrap_or(false)) {
                let message = format!(
                    "cannot install {} over itself; install the files without that override folder",
                    quoted_path(&path)
                );
                return Err(Error::new(ErrorKind::InvalidInput, message).at(&path));
            }
        }
        Ok(())
    }
}

/// Carries out [`Survey::removals`], and returns the names of the files that it removed.
fn remove_dropped(
    root: &Path,
    removals: &[(&str, Option<Digest>)],
    version: &NewVersion<'_>,
) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    for &(name, digest) in removals {
        let path = path_of(root, name)?;
        faults::point().context("remove", &path)?;
        // The user may have saved the file since the survey.
        if let Some(digest) = digest
            && digest.is_at(&path)?
        {
            fs::remove_file(&path).context("remove", &path)?;
            removed.push(name.to_owned());
        }
        let folders: Vec<_> = name::folders_above(name).collect();
        for folder in folders.into_iter().rev().take_while(|it| !version.has_folder(it)) {
            let path = path_of(root, folder)?;
            faults::point().context("remove", &path)?;
            // This fails for a folder that has anything in it, which is then meant to stay.
            let _ = fs::remove_dir(path);
        }
    }
    Ok(removed)
}

/// The names as a report has them, with no `/` after a folder's.
fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.trim_end_matches('/').to_owned()).collect()
}
