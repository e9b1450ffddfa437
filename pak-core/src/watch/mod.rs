//! Hot reload.
//!
//! An event from the system is only a hint that something happened. Once events stop, the watcher
//! *scans*: it resolves every name again, and compares the result with the last scan's. So renames,
//! swap files and overridden files need no special cases, and a lost event does no harm as long as
//! another follows.

mod change;
mod debounce;
mod subscription;
mod versions;
mod worker;

use std::fmt;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pak_base::error::{Error, ErrorKind, Result};

pub use self::change::{Change, ChangeKind};
use self::worker::{Signal, Worker};
use crate::resolve::Resolver;

/// Reports the names of a [`Resolver`] that are added, changed or removed, until it is dropped.
///
/// It [refreshes](Resolver::refresh) the resolver before each report, so a read sees the change.
/// All the work is done on a thread of its own.
///
/// - A file is reported once it has been left alone for 100 ms. On Linux, one that is still open
///   for writing gets 2 s. An override that comes and goes within that time is not reported.
/// - Of an archive that is added or edited, it reports the files whose layer, size, CRC-32 or
///   executable bit differs.
/// - Without [`skip_broken`](crate::ResolverBuilder::skip_broken), a damaged archive stops every
///   refresh, and so changes in snapshots are reported only once it is mended or removed.
/// - The system sends no events for a [`Source`](crate::Source), for many network drives, or for a
///   linked file whose target is outside the watched folders. Such a change is reported with the
///   next event of any kind, or after a call of [`Resolver::refresh`].
/// - A release build has no asset folder to watch, since its embedded files cannot change.
pub struct Watcher {
    /// The mutex is never locked. It only makes a `Watcher` `Sync`, which game engines require.
    reports: Mutex<Receiver<Result<Vec<Change>>>>,
    /// An error that came after the changes last handed out.
    postponed: Option<Error>,
    signals: Sender<Signal>,
    worker: Option<JoinHandle<()>>,
}

#[cfg(feature = "watch")]
impl Resolver {
    /// Starts watching the loose folders and the pack files. Folders need not exist yet.
    pub fn watch(&self) -> Result<Watcher> {
        let (signals, inbox) = mpsc::channel();
        let (outbox, reports) = mpsc::channel();
        let worker = Worker::new(self.clone(), signals.clone(), inbox, outbox)?;
        let listener = signals.clone();
        self.on_refresh(move || listener.send(Signal::Refreshed).is_ok());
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
    /// An error, such as a damaged pack file, or a new one of the resolver's
    /// [problems](Resolver::problems), is reported once, and watching goes on. Should its thread die,
    /// every call fails.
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
            // `recv_timeout` would read the clock, on every frame.
            reports.try_recv().map_err(|cause| cause == TryRecvError::Disconnected)
        } else {
            reports.recv_timeout(timeout).map_err(|cause| cause == RecvTimeoutError::Disconnected)
        };
        let mut changes = match first {
            Ok(report) => report?,
            Err(has_died) if has_died => {
                let message = "the watcher's thread has panicked, so changes are no longer \
                               reported; start another with `watch`";
                return Err(Error::new(ErrorKind::Io, message.to_owned()));
            }
            Err(_) => return Ok(Vec::new()),
        };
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
