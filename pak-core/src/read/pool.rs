//! Keeping any number of mounted archives within a fixed number of open files.
//!
//! macOS allows a program 256 open files, and a game may have thousands of mods. The first
//! archives each get a [`Reservation`] and stay open, so reading them takes no lock. The others
//! share a pool, which closes the file that has gone unused for longest.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use pak_base::error::Result;
use pak_base::sys::lock;

/// Together these are a quarter of macOS's limit. They count for the whole process, as it does.
const MAX_RESERVED: usize = 48;
const MAX_POOLED: usize = 16;

static RESERVED: AtomicUsize = AtomicUsize::new(0);
/// The pool's open files by their keys, with the most recently used one last.
static POOL: Mutex<VecDeque<(u64, Arc<File>)>> = Mutex::new(VecDeque::new());

/// The right to keep one file open, until this is dropped.
pub(super) struct Reservation(());

impl Reservation {
    /// `None` if all are taken.
    pub fn take() -> Option<Self> {
        let one_more = |count| (count < MAX_RESERVED).then_some(count + 1);
        RESERVED.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Self(()))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED.fetch_sub(1, Relaxed);
    }
}

/// A file that the pool may close at any time. Dropping this closes it too.
pub(super) struct PooledFile {
    key: u64,
}

impl PooledFile {
    pub fn new(file: File) -> Self {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);

        let pooled = Self { key: NEXT_KEY.fetch_add(1, Relaxed) };
        pooled.put(Arc::new(file));
        pooled
    }

    /// The open file. If the pool has closed it, `reopen` is called, with no lock held.
    pub fn get(&self, reopen: impl FnOnce() -> Result<File>) -> Result<Arc<File>> {
        let mut pool = lock(&POOL);
        let position = pool.iter().position(|(key, _)| *key == self.key);
        if let Some((key, file)) = position.and_then(|position| pool.remove(position)) {
            pool.push_back((key, Arc::clone(&file)));
            return Ok(file);
        }
        // Close one first, so that reads go on working when the program has no descriptor to spare.
        make_room(&mut pool);
        drop(pool);
        let file = Arc::new(reopen()?);
        self.put(Arc::clone(&file));
        Ok(file)
    }

    fn put(&self, file: Arc<File>) {
        let mut pool = lock(&POOL);
        make_room(&mut pool);
        pool.push_back((self.key, file));
    }
}

impl Drop for PooledFile {
    fn drop(&mut self) {
        lock(&POOL).retain(|(key, _)| *key != self.key);
    }
}

/// A thread that is reading the file which this drops keeps it open until that read is done.
fn make_room(pool: &mut VecDeque<(u64, Arc<File>)>) {
    if pool.len() == MAX_POOLED {
        pool.pop_front();
    }
}
