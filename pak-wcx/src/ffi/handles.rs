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
    pub(super) static EDIT_PROGRESS: Cell<Option<ProgressCallback>> = const { Cell::new(None) };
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
