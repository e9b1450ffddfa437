//! Working out an extraction, and finding its conflicts, before anything is written.

use std::collections::HashMap;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Descriptor;
use pak_base::{name, sys};

use super::draft::DraftFolder;

/// Where names that differ in case are, by default, the same file.
const CASE_IS_FOLDED: bool = cfg!(any(windows, target_vendor = "apple"));

pub(super) enum ExtractionStep<'a> {
    CreateFolder(PathBuf),
    /// Writes a file inside a [`DraftFolder`], where it needs no draft of its own.
    CreateInDraft {
        draft: PathBuf,
        path: PathBuf,
        file: Descriptor<'a>,
    },
    Create(PathBuf, Descriptor<'a>),
    Replace(PathBuf, Descriptor<'a>),
}

/// Where the contents of a folder go. Nothing is in the way in a new one.
enum Berth {
    OnDisk,
    New,
    Draft(PathBuf),
}

/// Where a name leads, and what is there now.
struct Spot {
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

pub(super) struct Schedule<'a> {
    pub steps: Vec<ExtractionStep<'a>>,
    pub drafts: Vec<DraftFolder>,
    pub skipped_bytes: u64,
    root: PathBuf,
    /// The folders met so far.
    folders: HashMap<&'a str, Berth>,
    by_folded_name: HashMap<String, &'a str>,
}

impl<'a> Schedule<'a> {
    pub fn new(root: &Path, selected: &[Descriptor<'a>], if_exists: IfExists) -> Result<Self> {
        if root.exists() && !root.is_dir() {
            return Err(Error::about(ErrorKind::NotADirectory, root, "is a file, not a folder"));
        }
        let top = if sys::absolute(root).exists() { Berth::OnDisk } else { Berth::New };
        let mut schedule = Self {
            steps: Vec::with_capacity(selected.len()),
            drafts: Vec::new(),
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
        let Spot { path, draft, found } = self.inspect(file.name())?;
        let refuse = |why| Err(Error::about(ErrorKind::AlreadyExists, &path, why));
        match (found, if_exists) {
            (None, _) => self.steps.push(match draft {
                Some(draft) => ExtractionStep::CreateInDraft { draft, path, file },
                None => ExtractionStep::Create(path, file),
            }),
            (Some(kind), _) if kind.is_dir() => {
                return refuse("is a folder, and the archive has a file there; move it away");
            }
            (Some(_), IfExists::Refuse) => {
                return refuse("already exists; allow overwriting, or extract elsewhere");
            }
            (Some(_), IfExists::Replace) => self.steps.push(ExtractionStep::Replace(path, file)),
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
        let Spot { path, draft, found } = self.inspect(name)?;
        let berth = match found {
            None => self.create_folder(path, draft),
            Some(kind) if kind.is_dir() => Berth::OnDisk,
            Some(kind) if kind.is_symlink() => {
                let why = "is a symbolic link, and extraction never writes through one";
                return Err(Error::about(ErrorKind::Escape, &path, why));
            }
            Some(_) => {
                let why = "is a file, and the archive has a folder there; move it away";
                return Err(Error::about(ErrorKind::AlreadyExists, &path, why));
            }
        };
        self.folders.insert(name, berth);
        Ok(())
    }

    fn create_folder(&mut self, path: PathBuf, mut draft: Option<PathBuf>) -> Berth {
        if draft.is_none() && DraftFolder::IS_POSSIBLE {
            let own = draft.insert(sys::random_draft_path(&path));
            self.drafts.push(DraftFolder { draft: own.clone(), path: path.clone() });
        }
        self.steps.push(ExtractionStep::CreateFolder(draft.clone().unwrap_or(path)));
        draft.map_or(Berth::New, Berth::Draft)
    }

    /// Plans the folders above `name`.
    fn inspect(&mut self, name: &'a str) -> Result<Spot> {
        let (parent, base) = name.rsplit_once('/').unwrap_or(("", name));
        self.add_folder(parent)?;
        let path = name::to_path(&self.root, name)?;
        if cfg!(unix) && base.len() > sys::MAX_SEGMENT_LEN {
            let why = "has a name longer than the 255 bytes that a file system allows";
            return Err(Error::about(ErrorKind::InvalidName, &path, why));
        }
        if CASE_IS_FOLDED {
            if let Some(twin) = self.by_folded_name.insert(name::fold_case(name), name) {
                let why = format!("would also be {}, as case is ignored here", quoted(twin));
                return Err(Error::about(ErrorKind::AlreadyExists, &path, &why));
            }
        }
        let (draft, found) = match &self.folders[parent] {
            Berth::Draft(folder) => (Some(folder.join(base)), None),
            Berth::New => (None, None),
            Berth::OnDisk => match fs::symlink_metadata(&path) {
                Ok(metadata) => (None, Some(metadata.file_type())),
                Err(cause) if sys::is_absent(&cause) => (None, None),
                Err(cause) => return Err(Error::io("look at", &path, &cause)),
            },
        };
        Ok(Spot { path, draft, found })
    }
}
