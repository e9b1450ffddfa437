//! Carrying out an extraction's steps. Most of the time goes to the system creating files and
//! copying bytes, so several threads finish sooner than one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{panic, thread};

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::progress::Meter;
use pak_base::sys::Draft;

use super::drafts::DraftNames;
use super::faults;
use super::publish::{DraftFolder, IfExists};
use super::schedule::{Schedule, Step};
use super::select::Output;
use crate::read::Catalog;

const MAX_THREADS: usize = 4;
/// With fewer steps than this, a thread is not worth starting.
const STEPS_PER_THREAD: usize = 128;
/// How many progress reports from helper threads may be waiting for the callback.
const MAX_BACKLOG: usize = 256;

/// Takes the name of a file and a number of bytes just written to it. An error stops the work.
type Report<'r, 'a> = dyn FnMut(&'a str, u64) -> Result<()> + 'r;

/// Carries out `schedule`. Only the calling thread uses `meter`.
pub(super) fn run(
    catalog: &dyn Catalog,
    schedule: &Schedule<'_>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    meter.start(schedule.bytes);
    let outcome = perform_steps(catalog, schedule, meter);
    // New folders are published even after a failure, since the files that were finished stay.
    schedule.draft_folders.iter().map(DraftFolder::publish).fold(outcome, Result::and)
}

fn perform_steps(
    catalog: &dyn Catalog,
    schedule: &Schedule<'_>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let Schedule { steps, draft_names, .. } = schedule;
    let threads = match (steps.len() / STEPS_PER_THREAD).min(MAX_THREADS) {
        0 | 1 => 1,
        wanted => thread::available_parallelism().map_or(1, |cores| wanted.min(cores.get())),
    };
    let taken = steps.iter().map(|_| AtomicBool::new(false)).collect();
    let workers = Workers { catalog, steps, draft_names, taken, failed: AtomicBool::new(false) };
    if threads == 1 {
        return workers.work(0, &mut |name, bytes| meter.advance(name, bytes));
    }
    // Threads take steps in any order, so every folder must be there before they start.
    for (step, taken) in steps.iter().zip(&workers.taken) {
        if let Step::CreateFolder(path) = step {
            create_folder(path)?;
            taken.store(true, Ordering::Relaxed);
        }
    }
    workers.work_together(threads, meter)
}

/// What the threads of one extraction share.
struct Workers<'a> {
    catalog: &'a dyn Catalog,
    steps: &'a [Step<'a>],
    draft_names: &'a DraftNames,
    /// For each step, whether some thread has started on it.
    taken: Vec<AtomicBool>,
    failed: AtomicBool,
}

impl<'a> Workers<'a> {
    fn work_together(&self, threads: usize, meter: &mut Meter<'_>) -> Result<()> {
        thread::scope(|scope| {
            let (sender, reports) = mpsc::sync_channel(MAX_BACKLOG);
            let start_helper = |number| {
                let sender = sender.clone();
                // Threads start far apart, since those that create files in one folder block each other.
                let first = self.steps.len() / threads * number;
                let mut report = move |name, bytes| {
                    let stopped = |_| Error::new(ErrorKind::Cancelled, "stopped".to_owned());
                    sender.send((name, bytes)).map_err(stopped)
                };
                thread::Builder::new().spawn_scoped(scope, move || self.work(first, &mut report))
            };
            // If a thread cannot be started, the others do its steps.
            let helpers: Vec<_> = (1..threads).flat_map(start_helper).collect();
            drop(sender);

            let own_outcome = self.work(0, &mut |name, bytes| {
                meter.advance(name, bytes)?;
                reports.try_iter().try_for_each(|(name, bytes)| meter.advance(name, bytes))
            });
            // This drops the receiver, so after a failure here the helpers stop at their next
            // report. This thread's error is then the one returned.
            let own_outcome = own_outcome.and_then(move |()| {
                reports.into_iter().try_for_each(|(name, bytes)| meter.advance(name, bytes))
            });
            helpers.into_iter().fold(own_outcome, |outcome, helper| {
                outcome.and(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
            })
        })
    }

    /// Performs each step that no other thread has taken, from `first` to the end and then
    /// from the start.
    fn work(&self, first: usize, report: &mut Report<'_, 'a>) -> Result<()> {
        let mut scratch = Vec::new();
        (first..self.steps.len())
            .chain(0..first)
            .take_while(|_| !self.failed.load(Ordering::Relaxed))
            .filter(|&at| !self.taken[at].swap(true, Ordering::Relaxed))
            .try_for_each(|at| self.perform(&self.steps[at], &mut scratch, report))
            .inspect_err(|_| self.failed.store(true, Ordering::Relaxed))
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
                let draft = self.draft_names.beside(path);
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
        self.catalog.open(&file.source)?.stream(scratch, &mut |chunk| {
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
