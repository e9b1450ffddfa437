//! Creating a pack, adding to it and deleting from it. Each request is one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use pak_base::error::{Context, quoted, quoted_path};
use pak_base::name::outermost;
use pak_base::sys::is_same_path;
use pak_core::name::from_path;
use pak_core::{Editor, PakFile};

use crate::failure::{Code, Failure, OrCode, Result};
use crate::progress::Report;

/// A request to put files into a pack, which need not exist.
#[derive(Debug)]
pub(crate) struct Addition {
    /// A folder of the pack, or empty for its top.
    pub into: PathBuf,
    /// The folder on disk to which `list` is relative.
    pub from: PathBuf,
    /// Files, and folders with a separator at the end. A folder's contents are listed too, but for
    /// those that the user has chosen to skip.
    pub list: Vec<PathBuf>,
    /// Otherwise files go directly into `into`, and folders are left out.
    pub keep_paths: bool,
    pub remove_sources: bool,
}

struct Source {
    path: PathBuf,
    is_folder: bool,
}

impl Addition {
    pub fn apply(&self, pack: &Path, report: Report<'_>) -> Result<()> {
        let sources = self.sources(pack)?;
        // A link to a folder is listed as a file, and so is walked. Like the files that are listed,
        // what it holds was asked for, even if it looks like clutter.
        let mut editor = open(Editor::open_or_create(pack), report)?.keep(["*"]);
        for (name, source) in &sources {
            let added = if source.is_folder {
                editor.add_empty_dir(name)
            } else {
                editor.add_path(name, &source.path)
            };
            added.or_code(Code::CannotCreate)?;
        }
        editor.commit().or_code(Code::CannotWrite)?;
        if self.remove_sources { remove_from_disk(&sources) } else { Ok(()) }
    }

    /// What is to be added, by its name in the pack.
    fn sources(&self, pack: &Path) -> Result<BTreeMap<String, Source>> {
        let mut sources = BTreeMap::new();
        for listed in &self.list {
            let is_folder = listed.to_string_lossy().ends_with(path::is_separator);
            let path = self.from.join(listed);
            if is_same_path(&path, pack) || (is_folder && !self.keep_paths) {
                continue;
            }
            let base_name = listed.file_name().filter(|_| !self.keep_paths);
            let name = from_path(&self.into.join(base_name.map_or(&**listed, Path::new)))
                .or_code(Code::CannotCreate)?;
            if let Some(Source { path: other, .. }) = sources.get(&name) {
                let (other, path, name) = (quoted_path(other), quoted_path(&path), quoted(&name));
                let reason = format!("{other} and {path} would both be {name}; rename one of them");
                return Err(Failure::new(Code::CannotCreate, reason));
            }
            sources.insert(name, Source { path, is_folder });
        }
        Ok(sources)
    }
}

/// The second half of a move, once the pack holds the files for good.
fn remove_from_disk(sources: &BTreeMap<String, Source>) -> Result<()> {
    // Backwards, so that a folder comes after its contents.
    for Source { path, is_folder } in sources.values().rev() {
        if *is_folder {
            // It stays if it holds files that the user skipped.
            let _ = fs::remove_dir(path);
        } else {
            fs::remove_file(path).context("delete the packed", path).or_code(Code::CannotWrite)?;
        }
    }
    Ok(())
}

/// Deletes files, and the folders that are listed as `folder/*.*`.
pub(crate) fn delete(pack: &Path, list: &[PathBuf], report: Report<'_>) -> Result<()> {
    let mut editor = open(Editor::open(pack), report)?;
    let before = PakFile::open(pack).or_code(Code::CannotOpen)?;
    let mut names = BTreeSet::new();
    for listed in list {
        let name = from_path(listed).or_code(Code::NoFiles)?;
        // On Unix a file can be called `*.*`, and deleting it must not take its folder along.
        let folder = name.strip_suffix("/*.*").filter(|_| before.get(&name).is_none());
        names.insert(folder.unwrap_or(&name).to_owned());
    }
    // A host may list a folder's contents as well as the folder.
    for name in outermost(&names) {
        if report(name, 0).is_break() {
            return Err(Code::Cancelled.into());
        }
        editor.remove(name).or_code(Code::NoFiles)?;
    }
    editor.commit().or_code(Code::CannotWrite)
}

fn open<'a>(editor: pak_core::Result<Editor<'a>>, report: Report<'a>) -> Result<Editor<'a>> {
    let mut reported = 0;
    Ok(editor.or_code(Code::CannotOpen)?.on_progress(move |progress| {
        let step = progress.done().saturating_sub(reported);
        reported = progress.done();
        report(progress.name(), step)
    }))
}
