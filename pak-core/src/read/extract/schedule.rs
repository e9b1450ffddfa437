//! Working out an extraction, and finding its conflicts, before anything is written.

use std::collections::HashMap;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Descriptor;
use pak_base::{name, sys};

/// Where names that differ in case are, by default, the same file.
const CASE_IS_FOLDED: bool = cfg!(any(windows, target_vendor = "apple"));

pub(super) enum Step<'a> {
    CreateFolder(PathBuf),
    Create(PathBuf, Descriptor<'a>),
    Replace(PathBuf, Descriptor<'a>),
}

/// What to do about a file that is on disk already.
#[derive(Clone, Copy)]
pub(super) enum IfExists {
    Refuse,
    Replace,
    Skip,
}

pub(super) struct Schedule<'a> {
    pub steps: Vec<Step<'a>>,
    pub skipped_bytes: u64,
    root: PathBuf,
    /// The folders met so far, and whether each is on disk. Nothing is in the way in a new one.
    folders: HashMap<&'a str, bool>,
    by_folded_name: HashMap<String, &'a str>,
}

impl<'a> Schedule<'a> {
    pub fn new(root: &Path, selected: &[Descriptor<'a>], if_exists: IfExists) -> Result<Self> {
        if root.exists() && !root.is_dir() {
            return Err(Error::about(ErrorKind::NotADirectory, root, "is a file, not a folder"));
        }
        let mut schedule = Self {
            steps: Vec::with_capacity(selected.len()),
            skipped_bytes: 0,
            root: root.to_owned(),
            folders: HashMap::from([("", sys::absolute(root).exists())]),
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
        let (path, found) = self.inspect(file.name())?;
        let refuse = |why| Err(Error::about(ErrorKind::AlreadyExists, &path, why));
        match (found, if_exists) {
            (None, _) => self.steps.push(Step::Create(path, file)),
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

    /// Returns whether the folder is on disk already.
    fn add_folder(&mut self, name: &'a str) -> Result<bool> {
        if let Some(&on_disk) = self.folders.get(name) {
            return Ok(on_disk);
        }
        let (path, found) = self.inspect(name)?;
        match found {
            None => self.steps.push(Step::CreateFolder(path)),
            Some(kind) if kind.is_dir() => {}
            Some(kind) if kind.is_symlink() => {
                let why = "is a symbolic link, and extraction never writes through one";
                return Err(Error::about(ErrorKind::Escape, &path, why));
            }
            Some(_) => {
                let why = "is a file, and the archive has a folder there; move it away";
                return Err(Error::about(ErrorKind::AlreadyExists, &path, why));
            }
        }
        self.folders.insert(name, found.is_some());
        Ok(found.is_some())
    }

    /// Plans the folders above `name`, and returns its path and what is there now.
    fn inspect(&mut self, name: &'a str) -> Result<(PathBuf, Option<FileType>)> {
        let (parent, base) = name.rsplit_once('/').unwrap_or(("", name));
        let parent_on_disk = self.add_folder(parent)?;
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
        let found = match parent_on_disk.then(|| fs::symlink_metadata(&path)) {
            Some(Ok(metadata)) => Some(metadata.file_type()),
            Some(Err(cause)) if !sys::is_absent(&cause) => {
                return Err(Error::io("look at", &path, &cause));
            }
            _ => None,
        };
        Ok((path, found))
    }
}
