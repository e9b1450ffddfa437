//! Keeping any number of mounted archives within a fixed number of open files.
//!
//! macOS allows a program 256 open files, and a game may have thousands of mods. The first
//! archives each get a [`Reservation`] and stay open, so reading them takes no lock. The others
//! share a pool, which closes the file that has gone unused for longest, unless a reader still has it.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use pak_base::error::Result;
use pak_base::sys::lock;

/// Together these are a quarter of macOS's limit. They count for the whole process, as it does.
const MAX_RESERVED: usize = 48;
const MAX_POOLED: usize = 16;

static RESERVED: AtomicUsize = AtomicUsize::new(0);
/// The pool's open files, with the most recently used one last.
static POOL: Mutex<VecDeque<Arc<File>>> = Mutex::new(VecDeque::new());

/// The right to keep one file open, until this is dropped.
pub(crate) struct Reservation(());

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

/// A file that is open while the pool or a reader holds it, and is otherwise closed.
pub(super) struct PooledFile(Mutex<Weak<File>>);

impl PooledFile {
    pub fn new(file: File) -> Self {
        let file = Arc::new(file);
        mark_used(&file);
        Self(Mutex::new(Arc::downgrade(&file)))
    }

    /// The open file. If it has been closed, `reopen` is called.
    pub fn get(&self, reopen: impl FnOnce() -> Result<File>) -> Result<Arc<File>> {
        let mut current = lock(&self.0);
        let file = match current.upgrade() {
            Some(file) => file,
            None => {
                // Close one first, so that reading works when the program has no descriptor to spare.
                make_room(&mut lock(&POOL));
                let file = Arc::new(reopen()?);
                *current = Arc::downgrade(&file);
                file
            }
        };
        mark_used(&file);
        Ok(file)
    }
}

impl Drop for PooledFile {
    fn drop(&mut self) {
        let own = lock(&self.0).as_ptr();
        lock(&POOL).retain(|file| Arc::as_ptr(file) != own);
    }
}

/// Puts `file` in the pool, as the last to be dropped from it.
fn mark_used(file: &Arc<File>) {
    let mut pool = lock(&POOL);
    pool.retain(|other| !Arc::ptr_eq(other, file));
    make_room(&mut pool);
    pool.push_back(Arc::clone(file));
}

fn make_room(pool: &mut VecDeque<Arc<File>>) {
    if pool.len() == MAX_POOLED {
        // Dropping a file that a reader holds would not close it.
        let idle = pool.iter().position(|file| Arc::strong_count(file) == 1);
        pool.remove(idle.unwrap_or(0));
    }
}
