//! The lock that makes the writers of one pack take turns.
//!
//! It is held on the pack itself, so there is no lock file to leave behind. While the pack does not
//! exist yet, or is about to be replaced, the lock on its draft keeps other writers out instead.

use std::cell::RefCell;
use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use pak_base::error::{Context, Error, Result};
use pak_base::{name, sys};
use same_file::Handle;

use crate::lock::{self, IfLocked};

/// The right to change or replace the pack at a path.
#[derive(Debug)]
pub(super) struct PackLock {
    /// The path as it was given, for messages.
    pub path: PathBuf,
    /// The path at the end of any symbolic links.
    pub real_path: PathBuf,
    /// `None` if there is no pack yet.
    file: Option<Held>,
}

impl PackLock {
    /// Waits for other writers, and removes the draft of one that was killed.
    pub fn acquire(path: &Path) -> Result<Self> {
        let unlocked = Self::without_file(path);
        unlocked.refuse_if_held(&unlocked.real_path)?;
        unlocked.refuse_if_held(&unlocked.draft_path())?;
        loop {
            match unlocked.lock_file() {
                Ok(file) => {
                    return Ok(Self {
                        file: Some(Held::new(file).context("write", path)?),
                        ..unlocked
                    });
                }
                Err(cause) if sys::is_absent(&cause) => return Ok(unlocked),
                Err(cause) if lock::is_busy(&cause) => sys::pause(),
                Err(cause) => return Err(Error::io("write", path, &cause)),
            }
        }
    }

    fn lock_file(&self) -> io::Result<File> {
        let file = lock::open(&self.real_path, OpenOptions::new(), IfLocked::Wait)?;
        match lock::remove_abandoned(&self.draft_path()) {
            // The writer of that draft is about to replace the pack, so wait for the new pack.
            Err(cause) if lock::is_busy(&cause) => Err(cause),
            // A writer may have replaced the pack just now, and `file` would then be the old one.
            _ => lock::require_still_at(file, &self.real_path),
        }
    }

    /// Fails if this thread has locked `file`, the pack or its draft, since it would wait for itself.
    pub fn refuse_if_held(&self, file: &Path) -> Result<()> {
        if !Held::includes(file) {
            return Ok(());
        }
        let why = "this thread is writing it already; commit or drop that `Editor` first";
        Err(Error::io("write", &self.path, &io::Error::new(io::ErrorKind::Deadlock, why)))
    }

    /// Holds nothing. It is for a pack that does not exist, or that may not be opened.
    pub fn without_file(path: &Path) -> Self {
        Self { path: path.to_owned(), real_path: sys::follow_links(path), file: None }
    }

    /// The locked pack, open for reading and writing.
    pub fn file(&self) -> io::Result<&File> {
        self.file
            .as_ref()
            .map(|held| held.0.as_file())
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Whether `path` leads to the locked pack.
    pub fn is_on(&self, path: &Path) -> bool {
        self.file().is_ok_and(|file| lock::is_at(file, path).unwrap_or(false))
    }

    /// Where the pack's replacement is written. It is the same place for every writer, so that only
    /// one can have it, and the next one finds what a killed one left.
    pub fn draft_path(&self) -> PathBuf {
        let file_name = self.real_path.file_name().unwrap_or_default().to_string_lossy();
        let id = crc32fast::hash(name::fold_case(&file_name).as_bytes());
        self.real_path.with_file_name(sys::draft_name(&format!("{id:08x}")))
    }
}

/// A locked file, which counts as this thread's until it is dropped. Files are compared and not
/// their paths, since a link leads to the same lock.
#[derive(Debug)]
pub(super) struct Held(Arc<Handle>);

thread_local! {
    /// The references are weak because an editor may be dropped on another thread.
    static HELD: RefCell<Vec<Weak<Handle>>> = const { RefCell::new(Vec::new()) };
}

impl Held {
    pub fn new(file: File) -> io::Result<Self> {
        let handle = Arc::new(Handle::from_file(file)?);
        HELD.with_borrow_mut(|held| {
            held.retain(|other| other.strong_count() > 0);
            held.push(Arc::downgrade(&handle));
        });
        Ok(Self(handle))
    }

    /// Whether this thread holds the file at `path`.
    fn includes(path: &Path) -> bool {
        let held: Vec<_> = HELD.with_borrow(|held| held.iter().filter_map(Weak::upgrade).collect());
        !held.is_empty()
            && Handle::from_path(path).is_ok_and(|file| held.iter().any(|own| **own == file))
    }
}
