//! Hot reload.
//!
//! What the system reports is only a hint that something happened. Once that has settled, every
//! name is resolved again and compared with what it was. So there are no cases for renames, swap
//! files or shadowed files, and a lost event costs nothing as long as another follows.

mod change;
mod places;
mod settle;
mod view;
mod worker;

use std::fmt;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub use self::change::{Change, ChangeKind};
use self::worker::{Signal, Worker};
use crate::resolve::Resolver;
use pak_base::error::{Error, ErrorKind, Result};

/// Reports the names of a [`Resolver`] that are added, changed or removed, until it is dropped.
///
/// It [refreshes](Resolver::refresh) the resolver before each report, so a read sees the change.
/// All the work is done on a thread of its own.
pub struct Watcher {
    /// Never locked: the mutex only makes this `Sync`, as engines want of their resources.
    reports: Mutex<Receiver<Result<Vec<Change>>>>,
    /// An error that came after the changes last handed out.
    postponed: Option<Error>,
    signals: Sender<Signal>,
    worker: Option<JoinHandle<()>>,
}

impl Resolver {
    /// Starts watching the loose folders and the pack files. Folders need not exist yet.
    pub fn watch(&self) -> Result<Watcher> {
        let (signals, inbox) = mpsc::channel();
        let (outbox, reports) = mpsc::channel();
        let worker = Worker::new(self.clone(), signals.clone(), inbox, outbox)?;
        let spawned = thread::Builder::new().name("bstpak watcher".into()).spawn(|| worker.run());
        let worker = spawned.map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot start a thread to watch files: {cause}"))
        })?;
        Ok(Watcher { reports: Mutex::new(reports), postponed: None, signals, worker: Some(worker) })
    }
}

impl Watcher {
    /// The changes since the last call, oldest first. It never blocks, so call it once a frame.
    ///
    /// An error, such as a damaged pack file, is reported once, and watching goes on.
    pub fn poll(&mut self) -> Result<Vec<Change>> {
        self.wait(Duration::ZERO)
    }

    /// As [`poll`](Self::poll), but waits up to `timeout` for something to report.
    pub fn wait(&mut self, timeout: Duration) -> Result<Vec<Change>> {
        if let Some(error) = self.postponed.take() {
            return Err(error);
        }
        let reports = self.reports.get_mut().unwrap_or_else(PoisonError::into_inner);
        let first = if timeout.is_zero() {
            reports.try_recv().ok()
        } else {
            reports.recv_timeout(timeout).ok()
        };
        let Some(mut changes) = first.transpose()? else { return Ok(Vec::new()) };
        for report in reports.try_iter() {
            match report {
                Ok(more) => changes.extend(more),
                Err(error) => {
                    self.postponed = Some(error);
                    break;
                }
            }
        }
        Ok(changes)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.signals.send(Signal::Stop);
        // So that the resolver is not refreshed after this.
        let _ = self.worker.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Watcher").finish_non_exhaustive()
    }
}
