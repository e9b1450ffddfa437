//! Creating a pack, adding to it and deleting from it. Each request is one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use pak_base::walk::{Listed, SuspectFiles};
use pak_base::write::{Plan, Settings};
use pak_core::adapter::Printable;
use pak_core::name::from_path;
use pak_core::{Editor, PakFile};

use crate::failure::{Code, Failure, OrCode, Result};
use crate::progress::ReportProgress;

/// A request to put files into a pack, which need not exist.
#[derive(Debug)]
pub(crate) struct AddRequest {
    /// A folder of the pack, or empty for its top.
    pub into: PathBuf,
    /// The folder on disk to which `list` is relative.
    pub from: PathBuf,
    /// Files, and folders with a separator at the end. A folder's contents are listed too, except
    /// those that the user has chosen to skip and those behind a link.
    pub list: Vec<PathBuf>,
    /// Whether names keep their folders. If not, every file goes directly into `into`.
    pub keep_paths: bool,
    /// Whether this is a move, so that the files are deleted from disk after the commit.
    pub remove_sources: bool,
}

/// A file or folder on disk that is to be added.
struct Selected {
    path: PathBuf,
    is_folder: bool,
}

impl AddRequest {
    pub fn apply(&self, pack: &Path, report: ReportProgress<'_>) -> Result<()> {
        let sources = self.sources(pack)?;
        refuse_suspects(&sources).or_code(Code::CannotCreate)?;
        // A link to a folder is walked. Like the files that are listed, what it holds was asked
        // for, even if it looks like clutter.
        let mut editor = with_progress(Editor::open_or_create(pack), report)?.keep(["*"]);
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
    fn sources(&self, pack: &Path) -> Result<BTreeMap<String, Selected>> {
        let mut sources = BTreeMap::new();
        let pack = pack.canonicalize().ok();
        let listed_parents: BTreeSet<_> =
            self.list.iter().filter_map(|listed| listed.parent()).collect();
        for listed in &self.list {
            // This drops a trailing separator, which would make the system follow a link.
            let path: PathBuf = self.from.join(listed).components().collect();
            // On Windows a junction is listed as a folder, and a host need not list what it holds.
            let is_unlisted_link =
                || path.is_symlink() && !listed_parents.contains(listed.as_path());
            let is_listed_as_folder = listed.to_string_lossy().ends_with(path::is_separator);
            let is_folder = is_listed_as_folder && !is_unlisted_link();
            let is_the_pack = pack.is_some() && path.canonicalize().ok() == pack;
            if is_the_pack || (is_folder && !self.keep_paths) {
                continue;
            }
            let base_name = listed.file_name().filter(|_| !self.keep_paths);
            let name = from_path(&self.into.join(base_name.map_or(&**listed, Path::new)))
                .or_code(Code::CannotCreate)?;
            if let Some(Selected { path: other, .. }) = sources.get(&name) {
                let (other, path, name) = (quoted(other), quoted(&path), quoted(&name));
                let reason = format!("{other} and {path} would both be {name}; rename one of them");
                return Err(Failure::new(Code::CannotCreate, reason));
            }
            sources.insert(name, Selected { path, is_folder });
        }
        Ok(sources)
    }
}

/// Fails if a secret, an LFS pointer or the like is among `sources`. A file manager has no `keep`,
/// so a file that is selected alone counts as meant.
fn refuse_suspects(sources: &BTreeMap<String, Selected>) -> pak_core::Result<()> {
    let mut files = Vec::new();
    for (name, Selected { path, .. }) in sources.iter().filter(|(_, it)| !it.is_folder) {
        if path.is_dir() {
            let everything = Settings { keep: vec!["*".to_owned()], ..Settings::default() };
            let plan = Plan::new(path.clone(), &everything).map_err(|failure| failure.error)?;
            let inside = plan.sources.into_iter().filter(|source| !source.is_dir);
            files.extend(inside.map(|file| Listed::file(file.name, file.path)));
        } else if sources.len() > 1 {
            files.push(Listed::file(name.clone(), path.clone()));
        }
    }
    let mut suspects = SuspectFiles::new(&[], false);
    for file in &files {
        // A file that cannot be read is reported when it is added.
        let found = fs::metadata(&file.path).ok().filter(fs::Metadata::is_file);
        suspects.examine(file, found.map(|it| it.len()));
    }
    suspects.check_with("leave such a file out, or copy it on its own to pack it as it is")
}

/// Finishes a move by deleting the originals. The commit must have succeeded.
fn remove_from_disk(sources: &BTreeMap<String, Selected>) -> Result<()> {
    // In reverse order of name, a folder comes after its contents.
    for Selected { path, is_folder } in sources.values().rev() {
        if *is_folder {
            // It stays if it holds files that the user skipped.
            let _ = fs::remove_dir(path);
            continue;
        }
        // Windows removes a link to a folder as it does a folder. What it leads to stays.
        let is_junction = cfg!(windows) && path.is_dir();
        if is_junction { fs::remove_dir(path) } else { fs::remove_file(path) }.map_err(
            |cause| {
                let reason = format!("cannot delete the packed {}: {cause}", quoted(path));
                Failure::new(Code::CannotWrite, reason)
            },
        )?;
    }
    Ok(())
}

/// Deletes files, and the folders that are listed as `folder/*.*`.
pub(crate) fn delete(pack: &Path, list: &[PathBuf], report: ReportProgress<'_>) -> Result<()> {
    let mut editor = with_progress(Editor::open(pack), report)?;
    let before = PakFile::open(pack).or_code(Code::CannotOpen)?;
    let mut names = BTreeSet::new();
    for listed in list {
        let name = from_path(listed).or_code(Code::NoFiles)?;
        // On Unix a file can be called `*.*`, and deleting it must not take its folder along.
        let folder = name.strip_suffix("/*.*").filter(|_| before.get(&name).is_none());
        names.insert(folder.unwrap_or(&name).to_owned());
    }
    // Windows may refuse to replace a file that is open.
    drop(before);
    if names.iter().any(|name| report(name, 0).is_break()) {
        return Err(Code::Cancelled.into());
    }
    // A host may list a folder's contents as well as the folder.
    editor.remove_all(&names).or_code(Code::NoFiles)?;
    editor.commit().or_code(Code::CannotWrite)
}

/// Connects a newly opened editor to the host's progress bar.
fn with_progress<'a>(
    editor: pak_core::Result<Editor<'a>>,
    report: ReportProgress<'a>,
) -> Result<Editor<'a>> {
    let mut reported = 0;
    Ok(editor.or_code(Code::CannotOpen)?.on_progress(move |progress| {
        let step = progress.done().saturating_sub(reported);
        reported = progress.done();
        report(progress.name(), step)
    }))
}

fn quoted(text: impl AsRef<Path>) -> String {
    format!("`{}`", Printable(&text.as_ref().to_string_lossy()))
}
