//! What the plugin remembers between calls.
//!
//! A handle is a number and not an address, so one that is stale or made up does no harm.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::lock;
use super::records::ProgressCallback;
use crate::browse::Browser;
use crate::failure::{Code, Result};

/// The interface's `HANDLE`. Zero says that opening failed.
pub(super) type Handle = usize;

pub(super) struct Session {
    pub browser: Browser,
    pub progress: Option<ProgressCallback>,
}

static SESSIONS: Mutex<BTreeMap<Handle, Arc<Mutex<Session>>>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(1);

thread_local! {
    /// Adding and deleting have no handle. Double Commander runs them at the same time, each on a
    /// thread of its own and with a callback of its own.
    static EDIT_PROGRESS: Cell<Option<ProgressCallback>> = const { Cell::new(None) };
}
/// Total Commander may set the callback on one thread and pack on another.
static LAST_EDIT_PROGRESS: Mutex<Option<ProgressCallback>> = Mutex::new(None);

pub(super) fn set_edit_progress(callback: Option<ProgressCallback>) {
    EDIT_PROGRESS.set(callback);
    *lock(&LAST_EDIT_PROGRESS) = callback;
}

/// This thread's callback, or else the last that any thread set.
pub(super) fn edit_progress() -> Option<ProgressCallback> {
    EDIT_PROGRESS.get().or_else(|| *lock(&LAST_EDIT_PROGRESS))
}

pub(super) fn open(browser: Browser) -> Handle {
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    lock(&SESSIONS).insert(handle, Arc::new(Mutex::new(Session { browser, progress: None })));
    handle
}

/// Runs `work` on a session. Other sessions are not held up.
pub(super) fn with<T>(handle: Handle, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
    let session = lock(&SESSIONS).get(&handle).cloned().ok_or(Code::CannotOpen)?;
    work(&mut lock(&session))
}

pub(super) fn close(handle: Handle) -> Result<()> {
    lock(&SESSIONS).remove(&handle).ok_or(Code::CannotOpen)?;
    Ok(())
}
