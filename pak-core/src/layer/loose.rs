//! The contents of a file on disk.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys::{self, Stat};

use crate::read::{AlignedBuffer, Contents, FileInfo, Location, digest};

pub(crate) struct LooseFile {
    path: PathBuf,
    stat: Stat,
    /// Whether users are told its modification time.
    has_mtime: bool,
    /// Opened on first use, since most questions about a file need no handle.
    file: Option<File>,
}

impl LooseFile {
    pub fn new(path: PathBuf, stat: Stat, has_mtime: bool) -> Self {
        Self { path, stat, has_mtime, file: None }
    }

    fn file(&mut self) -> io::Result<&File> {
        let file = self.file.take().map_or_else(|| File::open(&self.path), Ok)?;
        Ok(self.file.insert(file))
    }
}

impl Contents for LooseFile {
    fn info(&self) -> FileInfo {
        let Stat { size, is_executable, modified, .. } = self.stat;
        let modified = modified.filter(|_| self.has_mtime);
        FileInfo { size, is_executable, modified, ..FileInfo::default() }
    }

    fn location(&self) -> Location {
        Location { storage_id: digest(&(self.path.as_path(), self.stat)), offset: 0 }
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.file().and_then(|file| sys::fill_at(file, buffer, offset)).context("read", &self.path)
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::about(kind, &self.path, predicate)
    }

    fn open(&mut self) -> Result<bool> {
        match self.file().map(drop) {
            Err(cause) if sys::is_absent(&cause) => Ok(false),
            opened => opened.map(|()| true).context("read", &self.path),
        }
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        self.stat = Stat::new(&self.file().and_then(File::metadata).context("read", &self.path)?);
        Ok(Some(self.stat))
    }

    /// Reads to the end, since an editor may have replaced the file since its size was taken.
    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        let size = self.stat.size;
        let read = |mut file| AlignedBuffer::read_from(&mut file, size, align);
        self.file().and_then(read).context("read", &self.path)
    }
}
