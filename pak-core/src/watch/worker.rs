//! The thread that turns the system's events into reports.

use std::mem;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind};
use pak_base::error::{Error, Result};

use super::Change;
use super::debounce::Debouncer;
use super::subscription::{self, Relation, Subscription};
use super::versions::FileVersions;
use crate::resolve::Resolver;

pub(super) enum Signal {
    Event(notify::Result<Event>),
    /// The program has refreshed the resolver, which may have changed a layer that sends no events.
    Refreshed,
    Stop,
}

pub(super) struct Worker {
    resolver: Resolver,
    subscription: Subscription,
    must_resubscribe: bool,
    /// On Windows, a burst that overflows `notify`'s buffer is lost without a sign, and may end
    /// the subscription. So each scan subscribes anew, and scans go on until one finds no change.
    may_lose_events: bool,
    debouncer: Debouncer,
    versions: FileVersions,
    /// The errors of the last scan, which are not reported again while they last.
    reported_errors: Vec<String>,
    signals: Sender<Signal>,
    inbox: Receiver<Signal>,
    outbox: Sender<Result<Vec<Change>>>,
}

/// The watcher was dropped.
struct Stopped;

impl Worker {
    pub fn new(
        resolver: Resolver,
        signals: Sender<Signal>,
        inbox: Receiver<Signal>,
        outbox: Sender<Result<Vec<Change>>>,
    ) -> Result<Self> {
        // Subscribing comes first, so that no change is missed between this scan and the next.
        let subscription = subscribe(&resolver, &signals)?;
        let versions = FileVersions::of(&resolver.stack())?;
        let mut debouncer = Debouncer::default();
        // Pack files and snapshots may be out of date already, so one scan is due regardless.
        debouncer.scan_soon(Instant::now());
        let reported_errors = resolver.problems().iter().map(Error::to_string).collect();
        Ok(Self {
            resolver,
            subscription,
            must_resubscribe: false,
            may_lose_events: cfg!(windows),
            debouncer,
            versions,
            reported_errors,
            signals,
            inbox,
            outbox,
        })
    }

    pub fn run(mut self) {
        while self.wait_until_due().and_then(|()| self.scan()).is_ok() {}
    }

    fn wait_until_due(&mut self) -> Result<(), Stopped> {
        loop {
            self.drain()?;
            let now = Instant::now();
            let signal = match self.debouncer.due() {
                Some(due) if due <= now => return Ok(()),
                Some(due) => self.inbox.recv_timeout(due - now).ok(),
                None => self.inbox.recv().ok(),
            };
            signal.map_or(Ok(()), |signal| self.receive(signal))?;
        }
    }

    fn scan(&mut self) -> Result<(), Stopped> {
        let mut saw_activity = self.debouncer.settle(Instant::now());
        let mut errors = Vec::new();
        if mem::take(&mut self.must_resubscribe) || self.may_lose_events {
            match subscribe(&self.resolver, &self.signals) {
                Ok(subscription) => self.subscription = subscription,
                Err(error) => {
                    self.must_resubscribe = true;
                    self.debouncer.scan_later(Instant::now());
                    errors.push(error);
                }
            }
        }
        // A bad pack file leaves the layers as they were, and loose files may still have changed.
        errors.extend(self.resolver.reload().err());
        errors.extend(self.resolver.problems());
        let versions = FileVersions::of(&self.resolver.stack());
        // What was touched during the scan may have been seen half written.
        self.drain()?;
        match versions {
            Ok(versions) => {
                let changes = self.versions.advance(versions, &self.debouncer);
                self.debouncer.forget_scanned_writes();
                if !changes.is_empty() {
                    saw_activity = true;
                    self.report(Ok(changes));
                }
            }
            Err(error) => errors.push(error),
        }
        if self.may_lose_events && saw_activity {
            self.debouncer.scan_soon(Instant::now());
        }
        self.report_new_errors(errors);
        Ok(())
    }

    fn report_new_errors(&mut self, errors: Vec<Error>) {
        let earlier = mem::take(&mut self.reported_errors);
        for error in errors {
            if error.path().is_some_and(|path| self.debouncer.is_busy(path)) {
                continue;
            }
            let message = error.to_string();
            if !earlier.contains(&message) && !self.reported_errors.contains(&message) {
                self.report(Err(error));
            }
            self.reported_errors.push(message);
        }
    }

    fn report(&self, report: Result<Vec<Change>>) {
        // The receiver outlives this thread.
        let _ = self.outbox.send(report);
    }

    fn drain(&mut self) -> Result<(), Stopped> {
        while let Ok(signal) = self.inbox.try_recv() {
            self.receive(signal)?;
        }
        Ok(())
    }

    fn receive(&mut self, signal: Signal) -> Result<(), Stopped> {
        match signal {
            Signal::Stop => return Err(Stopped),
            Signal::Refreshed => self.debouncer.scan_soon(Instant::now()),
            Signal::Event(Ok(event)) => self.note(&event),
            Signal::Event(Err(cause)) => self.report(Err(subscription::watch_error(cause))),
        }
        Ok(())
    }

    fn note(&mut self, event: &Event) {
        let now = Instant::now();
        if event.need_rescan() {
            self.must_resubscribe = true;
            self.debouncer.scan_soon(now);
        }
        let is_added =
            matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let is_added_or_removed = is_added || event.kind.is_remove();
        for relation in event.paths.iter().flat_map(|path| self.subscription.relations(path)) {
            match relation {
                Relation::Inside(path) => {
                    // `notify` watches a new folder in its own time, and a new link never.
                    self.must_resubscribe |= is_added && (path.is_dir() || path.is_symlink());
                    self.must_resubscribe |=
                        is_added_or_removed && self.subscription.had_links_at(&path);
                    self.debouncer.note(path, event.kind, now);
                }
                Relation::AtOrAbove(path) if is_added_or_removed || path.is_file() => {
                    self.must_resubscribe |= is_added_or_removed;
                    self.debouncer.note(path, event.kind, now);
                }
                // Windows reports a folder as modified whenever something in it is.
                Relation::AtOrAbove(_) => self.debouncer.scan_soon(now),
            }
        }
    }
}

fn subscribe(resolver: &Resolver, signals: &Sender<Signal>) -> Result<Subscription> {
    let signals = signals.clone();
    Subscription::new(resolver.inputs(), move |event: notify::Result<Event>| {
        // Reading is reported too, and each scan would otherwise cause another.
        let is_read = |event: &Event| {
            event.kind.is_access()
                && event.kind != EventKind::Access(AccessKind::Close(AccessMode::Write))
        };
        if !event.as_ref().is_ok_and(is_read) {
            let _ = signals.send(Signal::Event(event));
        }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use test_support::Tree;

    use super::*;

    #[test]
    fn clutter_that_is_saved_again_and_again_causes_no_scan() {
        let tree = Tree::new(&[("mods/", "")]);
        let resolver = Resolver::builder().dir(tree.join("mods")).build().unwrap();
        let ((signals, inbox), (outbox, _reports)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker::new(resolver, signals, inbox, outbox).unwrap();
        worker.debouncer = Debouncer::default();
        let root = tree.join("mods").canonicalize().unwrap();
        let mut scans_after = |name: &str| {
            worker.note(&Event::new(EventKind::Any).add_path(root.join(name)));
            worker.debouncer.due().is_some()
        };
        assert!(!scans_after(".wall.tga.swp") && !scans_after("wall.tga~"));
        assert!(!scans_after(".git/index") && scans_after("wall.tga"));
    }

    #[test]
    fn a_subscription_that_ends_silently_is_made_up_for() {
        let tree = Tree::new(&[("mods/", "")]);
        let resolver = Resolver::builder().dir(tree.join("mods")).build().unwrap();
        let ((signals, inbox), (outbox, reports)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker::new(resolver, signals, inbox, outbox).unwrap();
        worker.may_lose_events = true;
        let scan_if_due = |worker: &mut Worker| {
            worker.debouncer.due().is_some()
                && worker.wait_until_due().and_then(|()| worker.scan()).is_ok()
        };

        for name in ["first", "second"] {
            worker.subscription = Subscription::new(Vec::new(), |_| {}).unwrap();
            // The old subscription ends on a thread of its own, and drops its sender then.
            let (signals, inbox) = mpsc::channel();
            worker.signals = signals;
            mem::replace(&mut worker.inbox, inbox).iter().for_each(drop);

            tree.write(&format!("mods/{name}"), "");
            assert!(scan_if_due(&mut worker), "no scan was due for {name}");
            assert_eq!(reports.try_recv().unwrap().unwrap()[0].name(), name);
        }
        assert!((0..10).any(|_| !scan_if_due(&mut worker)), "the scans never end");

        tree.write("mods/third", "");
        assert!(worker.inbox.recv_timeout(Duration::from_secs(20)).is_ok());
    }
}
