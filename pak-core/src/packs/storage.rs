//! Where an archive's bytes are kept: in a file, or in memory.

use std::fs::File;
use std::ops::{Deref, Range};
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;

use crate::read::copy_from;

/// Bytes that any number of threads can read at any offset. Clones share them.
#[derive(Clone)]
pub(crate) struct Storage(Arc<dyn Backend>);

/// One kind of [`Storage`]. It is a trait so that a program links only the kinds that it opens.
pub(crate) trait Backend: Send + Sync + RefUnwindSafe {
    /// The path by which error messages name it.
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

    /// Says where the archive's table is, which later shows whether the file still holds the same
    /// archive. Unless its bytes are given, this reads them, so refuse a forged table first.
    fn remember_table(&self, _table: Range<u64>, _bytes: Option<&[u8]>) -> Result<()> {
        Ok(())
    }

    /// Fails if the open file no longer holds the table that it was opened with.
    fn check_not_overwritten(&self) -> Result<()> {
        Ok(())
    }

    /// If the file could be closed between reads, returns a handle that keeps it open.
    fn keep_open(&self) -> Result<Option<Arc<File>>> {
        Ok(None)
    }

    /// Opens what is at its path now. Returns `None` if that is certainly unchanged.
    fn reopen(&self) -> Result<Option<Storage>> {
        Ok(None)
    }
}

impl Storage {
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self(Arc::new(backend))
    }

    /// Two storages may be given the same `id` only if they have the same bytes.
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static, id: u64) -> Self {
        Self::new(InMemory { bytes: AssertUnwindSafe(Box::new(bytes)), id })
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

/// A storage of `bytes`, and a function that tells how many bytes have been read from it.
#[cfg(test)]
pub(crate) fn counting(bytes: Vec<u8>) -> (Storage, impl Fn() -> usize) {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    struct Counting(Vec<u8>, Arc<AtomicUsize>);

    impl Backend for Counting {
        fn path(&self) -> &Path {
            Path::new("counted")
        }

        fn id(&self) -> u64 {
            0
        }

        fn size(&self) -> u64 {
            self.0.len() as u64
        }

        fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
            self.1.fetch_add(buffer.len(), Relaxed);
            Ok(copy_from(&self.0, buffer, offset))
        }
    }

    let count = Arc::default();
    (Storage::new(Counting(bytes, Arc::clone(&count))), move || count.load(Relaxed))
}
