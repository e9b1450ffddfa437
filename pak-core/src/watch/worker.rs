//! The thread that turns the system's events into reports.

use std::mem;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind};

use super::Change;
use super::census::Census;
use super::places::{self, Bearing, Places};
use super::settle::Activity;
use crate::resolve::Resolver;
use pak_base::error::{Error, Result};

pub(super) enum Signal {
    Event(notify::Result<Event>),
    /// The program has refreshed the resolver, and so perhaps a layer that no event tells of.
    Refreshed,
    Stop,
}

pub(super) struct Worker {
    resolver: Resolver,
    places: Places,
    must_resubscribe: bool,
    /// On Windows, a burst that overflows `notify`'s buffer is lost without a sign, and may end
    /// the subscription. So each look subscribes anew, and looks go on until one finds all quiet.
    is_lossy: bool,
    activity: Activity,
    census: Census,
    /// The errors of the last look, which are not reported again while they last.
    complaints: Vec<String>,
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
        // Subscribed first, so that nothing falls between the first census and the first event.
        let places = subscribe(&resolver, &signals)?;
        let census = Census::of(&resolver.detached_stack())?;
        let mut activity = Activity::default();
        // Pack files and snapshots may be out of date already, so one look is due regardless.
        activity.look_soon(Instant::now());
        let complaints = resolver.problems().iter().map(Error::to_string).collect();
        Ok(Self {
            resolver,
            places,
            must_resubscribe: false,
            is_lossy: cfg!(windows),
            activity,
            census,
            complaints,
            signals,
            inbox,
            outbox,
        })
    }

    pub fn run(mut self) {
        while self.await_calm().and_then(|()| self.look()).is_ok() {}
    }

    fn await_calm(&mut self) -> Result<(), Stopped> {
        loop {
            self.drain()?;
            let now = Instant::now();
            let signal = match self.activity.due() {
                Some(due) if due <= now => return Ok(()),
                Some(due) => self.inbox.recv_timeout(due - now).ok(),
                None => self.inbox.recv().ok(),
            };
            signal.map_or(Ok(()), |signal| self.receive(signal))?;
        }
    }

    fn look(&mut self) -> Result<(), Stopped> {
        let mut is_eventful = self.activity.settle(Instant::now());
        let mut errors = Vec::new();
        if mem::take(&mut self.must_resubscribe) || self.is_lossy {
            match subscribe(&self.resolver, &self.signals) {
                Ok(places) => self.places = places,
                Err(error) => {
                    self.must_resubscribe = true;
                    self.activity.look_later(Instant::now());
                    errors.push(error);
                }
            }
        }
        // A bad pack file leaves the layers as they were, and loose files still worth a look.
        errors.extend(self.resolver.refresh_quietly().err());
        errors.extend(self.resolver.problems());
        let census = Census::of(&self.resolver.detached_stack());
        // What was touched during the look may have been seen half done.
        self.drain()?;
        match census {
            Ok(census) => {
                let changes = self.census.advance(census, &self.activity);
                self.activity.looked();
                if !changes.is_empty() {
                    is_eventful = true;
                    self.report(Ok(changes));
                }
            }
            Err(error) => errors.push(error),
        }
        if self.is_lossy && is_eventful {
            self.activity.look_soon(Instant::now());
        }
        self.complain(errors);
        Ok(())
    }

    fn complain(&mut self, errors: Vec<Error>) {
        let earlier = mem::take(&mut self.complaints);
        for error in errors {
            if error.path().is_some_and(|path| self.activity.is_busy(path)) {
                continue;
            }
            let message = error.to_string();
            if !earlier.contains(&message) && !self.complaints.contains(&message) {
                self.report(Err(error));
            }
            self.complaints.push(message);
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
            Signal::Refreshed => self.activity.look_soon(Instant::now()),
            Signal::Event(Ok(event)) => self.note(&event),
            Signal::Event(Err(cause)) => self.report(Err(places::describe(cause))),
        }
        Ok(())
    }

    fn note(&mut self, event: &Event) {
        let now = Instant::now();
        if event.need_rescan() {
            self.must_resubscribe = true;
            self.activity.look_soon(now);
        }
        let is_arrival =
            matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let is_move = is_arrival || event.kind.is_remove();
        for bearing in event.paths.iter().flat_map(|path| self.places.bearings(path)) {
            match bearing {
                Bearing::Inside(path) => {
                    // `notify` watches a new folder in its own time, and a new link never.
                    self.must_resubscribe |= is_arrival && (path.is_dir() || path.is_symlink());
                    self.must_resubscribe |= is_move && self.places.had_links_at(&path);
                    self.activity.note(path, event.kind, now);
                }
                Bearing::Around(path) if is_move || path.is_file() => {
                    self.must_resubscribe |= is_move;
                    self.activity.note(path, event.kind, now);
                }
                // Windows reports a folder as modified whenever something in it is.
                Bearing::Around(_) => self.activity.look_soon(now),
            }
        }
    }
}

fn subscribe(resolver: &Resolver, signals: &Sender<Signal>) -> Result<Places> {
    let signals = signals.clone();
    Places::subscribe(resolver.inputs(), move |event: notify::Result<Event>| {
        // Reading is reported too, and each look would otherwise cause another.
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
    fn clutter_that_is_saved_again_and_again_calls_for_no_look() {
        let tree = Tree::new(&[("mods/", "")]);
        let resolver = Resolver::builder().dir(tree.join("mods")).build().unwrap();
        let ((signals, inbox), (outbox, _reports)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker::new(resolver, signals, inbox, outbox).unwrap();
        worker.activity = Activity::default();
        let root = tree.join("mods").canonicalize().unwrap();
        let mut looks_after = |name: &str| {
            worker.note(&Event::new(EventKind::Any).add_path(root.join(name)));
            worker.activity.due().is_some()
        };
        assert!(!looks_after(".wall.tga.swp") && !looks_after("wall.tga~"));
        assert!(!looks_after(".git/index") && looks_after("wall.tga"));
    }

    #[test]
    fn a_subscription_that_ends_silently_is_made_up_for() {
        let tree = Tree::new(&[("mods/", "")]);
        let resolver = Resolver::builder().dir(tree.join("mods")).build().unwrap();
        let ((signals, inbox), (outbox, reports)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker::new(resolver, signals, inbox, outbox).unwrap();
        worker.is_lossy = true;
        let look_if_due = |worker: &mut Worker| {
            worker.activity.due().is_some()
                && worker.await_calm().and_then(|()| worker.look()).is_ok()
        };

        for name in ["first", "second"] {
            worker.places = Places::subscribe(Vec::new(), |_| {}).unwrap();
            // The old subscription ends on a thread of its own, and drops its sender then.
            let (signals, inbox) = mpsc::channel();
            worker.signals = signals;
            mem::replace(&mut worker.inbox, inbox).iter().for_each(drop);

            tree.write(&format!("mods/{name}"), "");
            assert!(look_if_due(&mut worker), "nothing looked for {name}");
            assert_eq!(reports.try_recv().unwrap().unwrap()[0].name(), name);
        }
        assert!((0..10).any(|_| !look_if_due(&mut worker)), "the looks never end");

        tree.write("mods/third", "");
        assert!(worker.inbox.recv_timeout(Duration::from_secs(20)).is_ok());
    }
}
