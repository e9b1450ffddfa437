//! Working out an extraction, and finding its conflicts, before anything is written.

use std::collections::HashMap;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Descriptor;
use pak_base::{name, sys};

use super::drafts::{DraftFolder, DraftNames};

/// Whether names that differ only in case are, by default, the same file on this system.
const FILE_SYSTEM_IGNORES_CASE: bool = cfg!(any(windows, target_vendor = "apple"));

/// One thing to do on disk.
pub(super) enum Step<'a> {
    CreateFolder(PathBuf),
    /// Writes a file inside a [`DraftFolder`], where it needs no draft of its own_draft.
    CreateInDraft {
        draft: PathBuf,
        path: PathBuf,
        file: Descriptor<'a>,
    },
    /// Writes a file that must not exist yet.
    Create(PathBuf, Descriptor<'a>),
    /// Writes a file over one that exists.
    Replace(PathBuf, Descriptor<'a>),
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

/// Where a name leads, and what is there now.
struct Destination {
    path: PathBuf,
    /// Where it is until the [`DraftFolder`] that holds it is published.
    draft: Option<PathBuf>,
    found: Option<FileType>,
}

/// What to do about a file that is on disk already.
#[derive(Clone, Copy)]
pub(super) enum IfExists {
    Refuse,
    Replace,
    Skip,
}

/// All that an extraction will do.
pub(super) struct Schedule<'a> {
    /// The step that creates a folder comes before those of its contents.
    pub steps: Vec<Step<'a>>,
    pub draft_names: DraftNames,
    pub draft_folders: Vec<DraftFolder>,
    /// The folders on the way that exist already, starting with the root if it does.
    pub existing_folders: Vec<PathBuf>,
    /// The total size of the files that exist and are left as they are.
    pub skipped_bytes: u64,
    root: PathBuf,
    /// The folders met so far.
    folders: HashMap<&'a str, FolderState>,
    /// The names met so far, where the file system ignores case.
    by_folded_name: HashMap<String, &'a str>,
}

impl<'a> Schedule<'a> {
    pub fn new(root: &Path, selected: &[Descriptor<'a>], if_exists: IfExists) -> Result<Self> {
        if root.exists() && !root.is_dir() {
            return Err(Error::about(ErrorKind::NotADirectory, root, "is a file, not a folder"));
        }
        let exists = sys::absolute(root).exists();
        let top = if exists { FolderState::OnDisk } else { FolderState::New };
        let mut schedule = Self {
            steps: Vec::with_capacity(selected.len()),
            draft_names: DraftNames::new(),
            draft_folders: Vec::new(),
            existing_folders: Vec::from_iter(exists.then(|| root.to_owned())),
            skipped_bytes: 0,
            root: root.to_owned(),
            folders: HashMap::from([("", top)]),
            by_folded_name: HashMap::new(),
        };
        for &descriptor in selected {
            if descriptor.is_dir() {
                schedule.add_folder(descriptor.name())?;
            } else {
                schedule.add_file(descriptor, if_exists)?;
            }
        }
        Ok(schedule)
    }

    fn add_file(&mut self, file: Descriptor<'a>, if_exists: IfExists) -> Result<()> {
        let Destination { path, draft, found } = self.locate(file.name())?;
        let refuse = |why| Err(Error::about(ErrorKind::AlreadyExists, &path, why));
        match (found, if_exists) {
            (None, _) => self.steps.push(match draft {
                Some(draft) => Step::CreateInDraft { draft, path, file },
                None => Step::Create(path, file),
            }),
            (Some(kind), _) if kind.is_dir() => {
                return refuse("is a folder, and the archive has a file there; move it away");
            }
            (Some(_), IfExists::Refuse) => {
                return refuse("already exists; allow overwriting, or extract elsewhere");
            }
            (Some(_), IfExists::Replace) => self.steps.push(Step::Replace(path, file)),
            (Some(_), IfExists::Skip) => {
                self.skipped_bytes = self.skipped_bytes.saturating_add(file.size());
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, name: &'a str) -> Result<()> {
        if self.folders.contains_key(name) {
            return Ok(());
        }
        let Destination { path, draft, found } = self.locate(name)?;
        let state = match found {
            None => self.create_folder(path, draft),
            Some(kind) if kind.is_dir() => {
                self.existing_folders.push(path);
                FolderState::OnDisk
            }
            Some(kind) if kind.is_symlink() => {
                let why = "is a symbolic link, and extraction never writes through one";
                return Err(Error::about(ErrorKind::Escape, &path, why));
            }
            Some(_) => {
                let why = "is a file, and the archive has a folder there; move it away";
                return Err(Error::about(ErrorKind::AlreadyExists, &path, why));
            }
        };
        self.folders.insert(name, state);
        Ok(())
    }

    fn create_folder(&mut self, path: PathBuf, mut draft: Option<PathBuf>) -> FolderState {
        if draft.is_none() && DraftFolder::IS_POSSIBLE {
            let own_draft = draft.insert(self.draft_names.beside(&path));
            self.draft_folders.push(DraftFolder { draft: own_draft.clone(), path: path.clone() });
        }
        self.steps.push(Step::CreateFolder(draft.clone().unwrap_or(path)));
        draft.map_or(FolderState::New, FolderState::Draft)
    }

    /// Schedules the folders above `name`, and finds what is at its own place.
    fn locate(&mut self, name: &'a str) -> Result<Destination> {
        let (parent, base) = name.rsplit_once('/').unwrap_or(("", name));
        self.add_folder(parent)?;
        let path = name::to_path(&self.root, name)?;
        if cfg!(unix) && base.len() > sys::MAX_SEGMENT_LEN {
            let why = "has a name longer than the 255 bytes that a file system allows";
            return Err(Error::about(ErrorKind::InvalidName, &path, why));
        }
        if FILE_SYSTEM_IGNORES_CASE
            && let Some(other) = self.by_folded_name.insert(name::fold_case(name), name)
        {
            let why = format!("would also be {}, as case is ignored here", quoted(other));
            return Err(Error::about(ErrorKind::AlreadyExists, &path, &why));
        }
        let (draft, found) = match &self.folders[parent] {
            FolderState::Draft(folder) => (Some(folder.join(base)), None),
            FolderState::New => (None, None),
            FolderState::OnDisk => match fs::symlink_metadata(&path) {
                Ok(metadata) => (None, Some(metadata.file_type())),
                Err(cause) if sys::is_absent(&cause) => (None, None),
                Err(cause) => return Err(Error::io("look at", &path, &cause)),
            },
        };
        Ok(Destination { path, draft, found })
    }
}
