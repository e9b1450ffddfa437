//! Carrying out an extraction's steps. Most of the time goes to the system creating files and
//! copying bytes, so several threads finish sooner than one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{mem, thread};

use pak_base::error::{Context, Error, Result};
use pak_base::progress::Meter;
use pak_base::sys::{Draft, lock};

use super::faults;
use super::publish::IfExists;
use super::schedule::{Schedule, Step};
use super::select::Output;
use crate::read::Catalog;

const MAX_THREADS: usize = 4;
/// With fewer steps than this, a thread is not worth starting.
const STEPS_PER_THREAD: usize = 128;
/// How often progress is reported while the calling thread waits for the others to finish.
const REPORT_INTERVAL: Duration = Duration::from_millis(1);

/// Takes the name of a file and a number of bytes just written to it. An error stops the work.
type Report<'r, 'a> = dyn FnMut(&'a str, u64) -> Result<()> + 'r;

/// Whether work may be shared among threads. It holds a function instead of a flag, so that a
/// program with few embedded files links no code for threads.
#[derive(Clone, Copy)]
pub(super) struct Threads(Option<fn(&Workers<'_>, usize, &mut Meter<'_>)>);

impl Threads {
    pub const SEVERAL: Self =
        Self(Some(|workers, count, meter| workers.work_together(count, meter)));

    /// For a tree that has no more files and folders than this.
    #[inline]
    pub fn for_at_most(names: usize) -> Self {
        if names < 2 * STEPS_PER_THREAD { Self(None) } else { Self::SEVERAL }
    }
}

/// Carries out `schedule`. Only the calling thread uses `meter`.
pub(super) fn run(
    catalog: &dyn Catalog,
    schedule: &Schedule<'_>,
    threads: Threads,
    meter: &mut Meter<'_>,
) -> Result<()> {
    meter.start(schedule.bytes);
    let workers = Workers {
        catalog,
        schedule,
        taken: schedule.steps.iter().map(|_| AtomicBool::new(false)).collect(),
        backlog: Mutex::default(),
        failure: Mutex::default(),
    };
    match (threads.0, (schedule.steps.len() / STEPS_PER_THREAD).min(MAX_THREADS)) {
        (Some(work_together), count @ 2..) => work_together(&workers, count, meter),
        _ => workers.work(0, &mut |name, bytes| meter.advance(name, bytes)),
    }
    // New folders are published even after a failure, since the files that were finished stay.
    for folder in &schedule.draft_folders {
        workers.note(folder.publish());
    }
    workers.check()
}

/// What the threads of one extraction share.
struct Workers<'a> {
    catalog: &'a dyn Catalog,
    schedule: &'a Schedule<'a>,
    /// For each step, whether some thread has started on it.
    taken: Vec<AtomicBool>,
    /// The progress that the calling thread has yet to report. A channel would add over 20 KiB to
    /// a program.
    backlog: Mutex<Vec<(&'a str, u64)>>,
    /// The first error, which stops every thread.
    failure: Mutex<Option<Error>>,
}

impl<'a> Workers<'a> {
    fn work_together(&self, wanted: usize, meter: &mut Meter<'_>) {
        let threads = thread::available_parallelism().map_or(1, |cores| wanted.min(cores.get()));
        // Threads take steps in any order, so every folder must be there before they start.
        for (step, taken) in self.schedule.steps.iter().zip(&self.taken) {
            if let Step::CreateFolder(path) = step {
                self.note(self.check().and_then(|()| create_folder(path)));
                taken.store(true, Ordering::Relaxed);
            }
        }
        let add_to_backlog = |name, bytes| {
            lock(&self.backlog).push((name, bytes));
            self.check()
        };
        let mut report_backlog = || {
            let backlog = mem::take(&mut *lock(&self.backlog));
            self.check()?;
            backlog.into_iter().try_for_each(|(name, bytes)| meter.advance(name, bytes))
        };
        thread::scope(|scope| {
            let mut helpers = Vec::new();
            for number in 1..threads {
                // Threads start far apart, since those that create files in one folder block each other.
                let first = self.taken.len() / threads * number;
                let work = move || self.work(first, &mut { add_to_backlog });
                // If a thread cannot be started, the others do its steps.
                helpers.extend(thread::Builder::new().spawn_scoped(scope, work));
            }
            self.work(0, &mut |name, bytes| {
                add_to_backlog(name, bytes).and_then(|()| report_backlog())
            });
            while !helpers.iter().all(|helper| helper.is_finished()) {
                thread::sleep(REPORT_INTERVAL);
                self.note(report_backlog());
            }
        });
        self.note(report_backlog());
    }

    /// Performs each step that no other thread has taken, from `first` to the end and then
    /// from the start.
    fn work(&self, first: usize, report: &mut Report<'_, 'a>) {
        let (steps, mut scratch) = (&self.schedule.steps, Vec::new());
        for at in (first..first + steps.len()).map(|at| at % steps.len()) {
            if !self.taken[at].swap(true, Ordering::Relaxed) && self.check().is_ok() {
                self.note(self.perform(&steps[at], &mut scratch, report));
            }
        }
    }

    fn note(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            lock(&self.failure).get_or_insert(error);
        }
    }

    /// Fails once any thread has.
    fn check(&self) -> Result<()> {
        lock(&self.failure).clone().map_or(Ok(()), Err)
    }

    fn perform(
        &self,
        step: &Step<'a>,
        scratch: &mut Vec<u8>,
        report: &mut Report<'_, 'a>,
    ) -> Result<()> {
        match step {
            Step::CreateFolder(path) => create_folder(path),
            Step::CreateInDraft { draft, path, file } => {
                let out = Draft::of(path, draft.clone(), file.info.is_executable)?;
                self.write_file(out.file(), path, file, scratch, report).map(|()| out.keep())
            }
            Step::Write { path, file, if_exists } => {
                let draft = self.schedule.draft_names.beside(path);
                let out = Draft::of(path, draft.clone(), file.info.is_executable)?;
                if matches!(if_exists, IfExists::Update(Some(old)) if old.keeps_access) {
                    // Some file systems have no permissions, and refuse to set them.
                    let _ = out.inherit_access(path);
                }
                self.write_file(out.file(), path, file, scratch, report)?;
                faults::point().context("create", path)?;
                if if_exists.allows(&draft, path)? { out.publish(path) } else { Ok(()) }
            }
        }
    }

    fn write_file(
        &self,
        mut out: &File,
        path: &Path,
        file: &'a Output,
        scratch: &mut Vec<u8>,
        report: &mut Report<'_, 'a>,
    ) -> Result<()> {
        self.catalog.stream(&file.source, scratch, &mut |chunk| {
            faults::point().and_then(|()| out.write_all(chunk)).context("write", path)?;
            report(&file.name, chunk.len() as u64)
        })?;
        match file.info.modified {
            Some(time) => out.set_modified(time).context("set the time of", path),
            None => Ok(()),
        }
    }
}

fn create_folder(path: &Path) -> Result<()> {
    match faults::point().and_then(|()| fs::create_dir(path)) {
        // Another extraction has made it meanwhile.
        Err(_) if fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) => Ok(()),
        created => created.context("create", path),
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use test_support::{Tree, assert_mentions};

    use super::*;
    use crate::{Packer, Pak};

    /// Enough files for two threads, and a pack of them.
    fn many_files() -> (Tree, Vec<u8>) {
        let source = Tree::new(&[("empty/", "")]);
        for number in 0..2 * STEPS_PER_THREAD {
            source.write(&format!("{}/{number}", number % 7), format!("<{number:03}>"));
        }
        let bytes = Packer::new(source.path()).into_vec().unwrap();
        (source, bytes)
    }

    fn assert_no_partial_file(source: &Tree, out: &Tree) {
        let source = source.contents();
        for (name, bytes) in out.contents().iter().filter(|(name, _)| !name.ends_with('/')) {
            assert_eq!(*bytes, source[name]);
        }
    }

    #[test]
    fn every_file_is_written_and_reported() {
        let ((source, bytes), out, mut done) = (many_files(), Tree::empty(), 0);
        let extractor = Pak::from_bytes(&bytes).unwrap().extractor().on_progress(|progress| {
            done = progress.done();
            ControlFlow::Continue(())
        });
        extractor.write_to(out.path()).unwrap();
        assert_eq!(out.contents(), source.contents());
        assert_eq!(done, 5 * 2 * STEPS_PER_THREAD as u64);
    }

    #[test]
    fn cancelling_stops_every_thread() {
        let ((source, bytes), out) = (many_files(), Tree::empty());
        let extractor = Pak::from_bytes(&bytes).unwrap().extractor();
        let error = extractor.on_progress(|_| ControlFlow::Break(())).write_to(out.path());
        assert_mentions(error.unwrap_err(), &["cancelled at"]);
        assert_no_partial_file(&source, &out);
    }

    #[test]
    fn damage_is_reported_whichever_thread_meets_it() {
        let (source, sound) = many_files();
        for name in ["0/0", "4/4", "6/97"] {
            let (mut bytes, out) = (sound.clone(), Tree::empty());
            let mut rows = Pak::from_bytes(&sound).unwrap().descriptors();
            bytes[rows.find(|row| row.name() == name).unwrap().offset() as usize] ^= 1;
            let error = Pak::from_bytes(&bytes).unwrap().extract_to(out.path()).unwrap_err();
            assert_mentions(error, &[name, "damaged"]);
            assert_no_partial_file(&source, &out);
        }
    }
}
