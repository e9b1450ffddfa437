//! Where an archive's bytes are kept: in an open file, or in memory.

use std::fs::{self, File};
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys::{self, Stat};

use super::version::digest;

/// Bytes that any number of threads can read at any offset. Clones share them.
#[derive(Clone)]
pub(crate) struct Storage(Arc<dyn Backend>);

/// One kind of [`Storage`]. It is a trait so that a program links only the kinds that it opens.
pub(crate) trait Backend: Send + Sync + RefUnwindSafe {
    /// What errors call it.
    fn path(&self) -> &Path;

    /// A number that two storages share only if they have the same bytes.
    fn id(&self) -> u64;

    /// The size when it was opened.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`, or as much of it as there is. Returns how much that was.
    fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// What the file system says of the open file now. `None` for memory, which cannot change.
    fn stat(&self) -> Result<Option<Stat>> {
        Ok(None)
    }

    /// Opens what is at its path now. Returns `None` if that is certainly unchanged.
    fn reopen(&self) -> Result<Option<Storage>> {
        Ok(None)
    }
}

impl Storage {
    pub fn open(path: &Path) -> Result<Self> {
        Self::file(Arc::new(sys::open_regular(path)?), path)
    }

    pub fn file(file: Arc<File>, path: &Path) -> Result<Self> {
        let now = SystemTime::now();
        let stat = Stat::new(&file.metadata().context("read", path)?);
        let (id, was_settled) = (digest(&(path, stat)), stat.is_settled(now));
        Ok(Self(Arc::new(OnDisk { file, path: path.to_owned(), id, stat, was_settled })))
    }

    /// Two storages may be given the same `id` only if they have the same bytes.
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static, id: u64) -> Self {
        Self(Arc::new(InMemory { bytes: AssertUnwindSafe(Box::new(bytes)), id }))
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        if self.fill_at(buffer, offset)? < buffer.len() {
            let why = "was truncated while it was open";
            return Err(Error::about(ErrorKind::Truncated, self.path(), why));
        }
        Ok(())
    }
}

impl Deref for Storage {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

struct OnDisk {
    file: Arc<File>,
    path: PathBuf,
    id: u64,
    /// Taken before any of the file was read.
    stat: Stat,
    /// Whether any later change is certain to give the file another `Stat`.
    was_settled: bool,
}

impl Backend for OnDisk {
    fn path(&self) -> &Path {
        &self.path
    }

    fn id(&self) -> u64 {
        self.id
    }

    fn size(&self) -> u64 {
        self.stat.size
    }

    fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        sys::fill_at(&self.file, buffer, offset).context("read", &self.path)
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(Some(Stat::new(&self.file.metadata().context("read", &self.path)?)))
    }

    fn reopen(&self) -> Result<Option<Storage>> {
        let now = Stat::new(&fs::metadata(&self.path).context("open", &self.path)?);
        if now.identity.is_none() || now.identity != self.stat.identity {
            Storage::open(&self.path).map(Some)
        } else if now == self.stat && self.was_settled {
            Ok(None)
        } else {
            // It is the same file, edited in place, so it needs no second descriptor.
            Storage::file(Arc::clone(&self.file), &self.path).map(Some)
        }
    }
}

struct InMemory {
    bytes: AssertUnwindSafe<Box<dyn AsRef<[u8]> + Send + Sync>>,
    id: u64,
}

impl Backend for InMemory {
    fn path(&self) -> &Path {
        Path::new("the data in memory")
    }

    fn id(&self) -> u64 {
        self.id
    }

    fn size(&self) -> u64 {
        (*self.bytes.0).as_ref().len() as u64
    }

    fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(copy_from((*self.bytes.0).as_ref(), buffer, offset))
    }
}

/// Fills as much of `buffer` as `bytes` has from `offset` on, and returns how much that was.
pub(super) fn copy_from(bytes: &[u8], buffer: &mut [u8], offset: u64) -> usize {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    let count = rest.len().min(buffer.len());
    buffer[..count].copy_from_slice(&rest[..count]);
    count
}
