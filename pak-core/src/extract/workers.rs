//! Carrying out an extraction's steps. Most of the time goes to the system creating files and
//! copying bytes, so several threads finish sooner than one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{panic, thread};

use super::drafts::DraftNames;
use super::schedule::{Schedule, Step};
use crate::packs::Archive;
use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::format::Descriptor;
use pak_base::progress::Meter;
use pak_base::sys::Draft;

const MAX_THREADS: usize = 4;
/// With fewer steps than this, a thread is not worth starting.
const STEPS_PER_THREAD: usize = 128;
/// How many progress reports from helper threads may be waiting for the callback.
const MAX_BACKLOG: usize = 256;

/// Takes the name of a file and a number of bytes just written to it. An error stops the work.
type Report<'r, 'a> = dyn FnMut(&'a str, u64) -> Result<()> + 'r;

/// Performs the steps of `schedule`. Only the calling thread uses `meter`.
pub(super) fn run(
    archive: Archive<'_>,
    schedule: &Schedule<'_>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let Schedule { steps, draft_names, .. } = schedule;
    let threads = match (steps.len() / STEPS_PER_THREAD).min(MAX_THREADS) {
        0 | 1 => 1,
        wanted => thread::available_parallelism().map_or(1, |cores| wanted.min(cores.get())),
    };
    let taken = steps.iter().map(|_| AtomicBool::new(false)).collect();
    let workers = Workers { archive, steps, draft_names, taken, failed: AtomicBool::new(false) };
    if threads == 1 {
        return workers.work(0, &mut |name, bytes| meter.advance(name, bytes));
    }
    // Threads take steps in any order, so every folder must be there before they start.
    for (step, taken) in steps.iter().zip(&workers.taken) {
        if let Step::CreateFolder(path) = step {
            fs::create_dir(path).context("create", path)?;
            taken.store(true, Ordering::Relaxed);
        }
    }
    workers.work_together(threads, meter)
}

/// What the threads of one extraction share.
struct Workers<'a> {
    archive: Archive<'a>,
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
            Step::CreateFolder(path) => fs::create_dir(path).context("create", path),
            Step::CreateInDraft { draft, path, file } => {
                let out = Draft::of(path, draft.clone(), file.is_executable())?;
                self.write_file(out.file(), path, *file, scratch, report).map(|()| out.keep())
            }
            Step::Create(path, file) | Step::Replace(path, file) => {
                let out = Draft::of(path, self.draft_names.beside(path), file.is_executable())?;
                self.write_file(out.file(), path, *file, scratch, report)?;
                // A file system may take two names for one where the schedule did not expect it.
                if matches!(step, Step::Create(..)) && fs::symlink_metadata(path).is_ok() {
                    let why =
                        "appeared during the extraction, or is another spelling of a name in it";
                    return Err(Error::about(ErrorKind::AlreadyExists, path, why));
                }
                out.publish(path)
            }
        }
    }

    fn write_file(
        &self,
        mut out: &File,
        path: &Path,
        file: Descriptor<'a>,
        scratch: &mut Vec<u8>,
        report: &mut Report<'_, 'a>,
    ) -> Result<()> {
        self.archive.stream(file, scratch, &mut |chunk| {
            out.write_all(chunk).context("write", path)?;
            report(file.name(), chunk.len() as u64)
        })?;
        match file.modified() {
            Some(time) => out.set_modified(time).context("set the time of", path),
            None => Ok(()),
        }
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
