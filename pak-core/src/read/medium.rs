//! The bytes that hold an archive: an open file, or memory.

use std::fs::{self, File};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys::{self, Stat};

use super::version::digest;

/// Bytes that any number of threads can read at any offset. Clones share them.
#[derive(Clone)]
pub(crate) struct Medium(Arc<Opened>);

struct Opened {
    bytes: Holding,
    /// What errors call it.
    path: PathBuf,
    /// See [`Version`](super::Version).
    holder: u64,
}

enum Holding {
    /// With its `Stat` from before any of it was read, and whether that had settled.
    File(Arc<File>, Stat, bool),
    Memory(AssertUnwindSafe<Box<dyn AsRef<[u8]> + Send + Sync>>),
}

impl Medium {
    pub fn open(path: &Path) -> Result<Self> {
        Self::file(Arc::new(sys::open_regular(path)?), path)
    }

    pub fn file(file: Arc<File>, path: &Path) -> Result<Self> {
        let now = SystemTime::now();
        let stat = Stat::new(&file.metadata().context("read", path)?);
        let bytes = Holding::File(file, stat, stat.is_settled(now));
        Ok(Self(Arc::new(Opened { bytes, path: path.to_owned(), holder: digest(&(path, stat)) })))
    }

    /// Two media may have the same `holder` only if they have the same bytes.
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static, holder: u64) -> Self {
        let bytes = Holding::Memory(AssertUnwindSafe(Box::new(bytes)));
        Self(Arc::new(Opened { bytes, path: "the data in memory".into(), holder }))
    }

    /// What is at its path now, or `None` if that is certainly unchanged. A file that has only
    /// been edited keeps its handle, as a process may have few.
    pub fn reopen(&self) -> Result<Option<Self>> {
        let Holding::File(file, then, was_settled) = &self.0.bytes else { return Ok(None) };
        let now = Stat::new(&fs::metadata(self.path()).context("open", self.path())?);
        if now.identity.is_none() || now.identity != then.identity {
            Self::open(self.path()).map(Some)
        } else if now == *then && *was_settled {
            Ok(None)
        } else {
            Self::file(Arc::clone(file), self.path()).map(Some)
        }
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn holder(&self) -> u64 {
        self.0.holder
    }

    /// The size when it was opened.
    pub fn size(&self) -> u64 {
        match &self.0.bytes {
            Holding::File(_, stat, _) => stat.size,
            Holding::Memory(bytes) => (*bytes.0).as_ref().len() as u64,
        }
    }

    /// What the file system says of the open file now. `None` for memory, which cannot change.
    pub fn stat(&self) -> Result<Option<Stat>> {
        let Holding::File(file, ..) = &self.0.bytes else { return Ok(None) };
        Ok(Some(Stat::new(&file.metadata().context("read", self.path())?)))
    }

    /// Fills `buffer` from `offset`, or as much of it as there is. Returns how much that was.
    pub fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        match &self.0.bytes {
            Holding::File(file, ..) => {
                sys::fill_at(file, buffer, offset).context("read", self.path())
            }
            Holding::Memory(bytes) => Ok(copy_from((*bytes.0).as_ref(), buffer, offset)),
        }
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        if self.fill_at(buffer, offset)? < buffer.len() {
            let why = "was truncated while it was open";
            return Err(Error::about(ErrorKind::Truncated, self.path(), why));
        }
        Ok(())
    }
}

/// Fills as much of `buffer` as `bytes` has from `offset` on, and says how much that was.
pub(super) fn copy_from(bytes: &[u8], buffer: &mut [u8], offset: u64) -> usize {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    let count = rest.len().min(buffer.len());
    buffer[..count].copy_from_slice(&rest[..count]);
    count
}
