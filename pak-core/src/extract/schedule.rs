//! Working out an extraction, and finding its conflicts, before anything is written.

use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::name;

use super::drafts::DraftNames;
use super::paths::{Ancestors, look_at, path_of};
use super::publish::{DraftFolder, IfExists};
use super::select::Output;

/// One thing to do on disk.
pub(super) enum Step<'a> {
    CreateFolder(PathBuf),
    /// Writes a file inside a [`DraftFolder`], where it needs no draft of its own.
    CreateInDraft {
        draft: PathBuf,
        path: PathBuf,
        file: &'a Output,
    },
    /// Writes a file where there was none, or over one that may be replaced.
    Write {
        path: PathBuf,
        file: &'a Output,
        if_exists: IfExists,
    },
}

/// A folder that files are extracted into.
enum FolderState {
    /// It exists, so something in it may be in the way.
    OnDisk,
    /// It is created under its own name.
    New,
    /// It is created at this path, which is a [`DraftFolder`] or lies inside one.
    Draft(PathBuf),
}

/// All that an extraction will do.
pub(super) struct Schedule<'a> {
    pub root: &'a Path,
    /// The step that creates a folder comes before those of its contents.
    pub steps: Vec<Step<'a>>,
    pub draft_names: &'a DraftNames,
    pub draft_folders: Vec<DraftFolder>,
    /// The folders on the way that exist already, starting with the root if it does.
    pub existing_folders: Vec<PathBuf>,
    /// The total size of the files to write.
    pub bytes: u64,
}

impl<'a> Schedule<'a> {
    /// Among `outputs`, the names in a folder must be neighbours.
    pub fn new(
        root: &'a Path,
        draft_names: &'a DraftNames,
        outputs: &mut dyn Iterator<Item = (&'a Output, IfExists)>,
    ) -> Result<Self> {
        let exists = root.exists();
        let mut schedule = Self {
            root,
            steps: Vec::new(),
            draft_names,
            draft_folders: Vec::new(),
            existing_folders: if exists { vec![root.to_owned()] } else { Vec::new() },
            bytes: 0,
        };
        let mut folders =
            Ancestors::new(if exists { FolderState::OnDisk } else { FolderState::New });
        for (output, if_exists) in outputs {
            let enter = |name, parent: &_| schedule.add_folder(name, parent, if_exists);
            let parent = folders.descend(&output.name, enter)?;
            if !output.is_dir() {
                schedule.add_file(output, parent, if_exists)?;
            }
        }
        Ok(schedule)
    }

    fn add_file(
        &mut self,
        file: &'a Output,
        parent: &FolderState,
        mut if_exists: IfExists,
    ) -> Result<()> {
        let path = path_of(self.root, &file.name)?;
        if let FolderState::OnDisk = parent
            && let Some(found) = look_at(&path)?
        {
            let refuse = |why| Err(Error::about(ErrorKind::AlreadyExists, &path, why));
            match if_exists {
                _ if found.is_dir() => {
                    return refuse("is a folder, and the archive has a file there; move it away");
                }
                IfExists::Refuse => {
                    return refuse("already exists; allow overwriting, or extract elsewhere");
                }
                IfExists::Skip => return Ok(()),
                IfExists::Replace { .. } => if_exists = IfExists::Replace { was_seen: true },
                IfExists::Update(_) => {}
            }
        }
        self.bytes = self.bytes.saturating_add(file.info.size);
        self.steps.push(match parent {
            FolderState::Draft(folder) => {
                Step::CreateInDraft { draft: folder.join(name::base(&file.name)), path, file }
            }
            _ => Step::Write { path, file, if_exists },
        });
        Ok(())
    }

    fn add_folder(
        &mut self,
        name: &str,
        parent: &FolderState,
        if_exists: IfExists,
    ) -> Result<FolderState> {
        let path = path_of(self.root, name)?;
        if let FolderState::OnDisk = parent
            && let Some(found) = look_at(&path)?
        {
            if found.is_symlink() {
                let why = "is a symbolic link, and extraction never writes through one";
                return Err(Error::about(ErrorKind::Escape, &path, why));
            } else if !found.is_dir() {
                let why = "is a file, and the archive has a folder there; move it away";
                return Err(Error::about(ErrorKind::AlreadyExists, &path, why));
            }
            self.existing_folders.push(path);
            return Ok(FolderState::OnDisk);
        }
        let draft = match parent {
            FolderState::Draft(folder) => folder.join(name::base(name)),
            _ if DraftFolder::IS_POSSIBLE => {
                let draft = self.draft_names.beside(&path);
                self.draft_folders.push(DraftFolder { draft: draft.clone(), path, if_exists });
                draft
            }
            _ => {
                self.steps.push(Step::CreateFolder(path));
                return Ok(FolderState::New);
            }
        };
        self.steps.push(Step::CreateFolder(draft.clone()));
        Ok(FolderState::Draft(draft))
    }
}
