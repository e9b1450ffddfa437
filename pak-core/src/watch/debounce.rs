//! Deciding when a save is over. Each path has its own clock, so that a log file that is written
//! all the time holds up nothing else.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::EventKind;
use notify::event::{CreateKind, ModifyKind};

/// How long a path must be left alone.
const QUIET: Duration = Duration::from_millis(100);
/// The same for a file that is still open, which only Linux reports.
const QUIET_WHILE_OPEN: Duration =
    if cfg!(target_os = "linux") { Duration::from_secs(2) } else { QUIET };
/// How long a settled path waits for others, so that one scan covers a burst of saves.
const BATCH_WINDOW: Duration = Duration::from_millis(200);
/// How long until a failure is tried again. It is long, as each try walks every folder.
const RETRY: Duration = Duration::from_secs(5);

/// The paths that have had events lately. A path is *busy* until it has been quiet for long enough,
/// and has then *settled*.
#[derive(Default)]
pub(super) struct Debouncer {
    /// When each busy path will have settled.
    busy: HashMap<PathBuf, Instant>,
    /// The paths whose bytes were written since the last scan.
    written: HashSet<PathBuf>,
}

impl Debouncer {
    pub fn note(&mut self, path: PathBuf, event: EventKind, now: Instant) {
        // Windows does not say what was modified. It reports folders too, which is harmless, as
        // only a file's own path is looked up.
        if matches!(event, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any)) {
            self.written.insert(path.clone());
        }
        let settled = self.busy.entry(path).or_insert(now);
        *settled = match event {
            EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_)) => {
                now + QUIET_WHILE_OPEN
            }
            EventKind::Modify(ModifyKind::Metadata(_)) => (now + QUIET).max(*settled),
            _ => now + QUIET,
        };
    }

    /// Asks for a scan, without holding back any file.
    pub fn scan_soon(&mut self, now: Instant) {
        // The empty path stands for no file, because no absolute path is inside it.
        self.busy.insert(PathBuf::new(), now + QUIET);
    }

    /// Asks for a scan in a while, to try again what has failed.
    pub fn scan_later(&mut self, now: Instant) {
        self.busy.entry(PathBuf::new()).or_insert(now + RETRY);
    }

    /// When to scan next, if nothing more happens.
    pub fn due(&self) -> Option<Instant> {
        let first = *self.busy.values().min()?;
        let last = *self.busy.values().max()?;
        Some(last.min(first + BATCH_WINDOW))
    }

    /// Lets go of the paths that have settled by `now`, and says whether there were any.
    pub fn settle(&mut self, now: Instant) -> bool {
        let any = self.busy.iter().any(|(path, settled)| *settled <= now && path != Path::new(""));
        self.busy.retain(|_, settled| *settled > now);
        any
    }

    /// Forgets the writes that a scan has dealt with.
    pub fn forget_scanned_writes(&mut self) {
        self.written.retain(|path| path.ancestors().any(|path| self.busy.contains_key(path)));
    }

    /// Whether `path`, or a folder above it, has yet to settle.
    pub fn is_busy(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.busy.contains_key(path))
    }

    pub fn was_written(&self, path: &Path) -> bool {
        self.written.contains(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retry_comes_by_itself_and_holds_up_no_save() {
        let (start, mut debouncer) = (Instant::now(), Debouncer::default());
        debouncer.scan_later(start);
        debouncer.note("/wall".into(), EventKind::Any, start);
        assert_eq!(debouncer.due(), Some(start + QUIET + BATCH_WINDOW));
        debouncer.settle(start + QUIET + BATCH_WINDOW);
        assert!(!debouncer.is_busy(Path::new("/wall")));
        assert_eq!(debouncer.due(), Some(start + RETRY));
    }

    #[test]
    fn a_vague_modification_is_a_write_of_that_path_alone() {
        let mut debouncer = Debouncer::default();
        for path in ["maps", "maps/saved"] {
            debouncer.note(path.into(), EventKind::Modify(ModifyKind::Any), Instant::now());
        }
        assert!(debouncer.was_written(Path::new("maps/saved")));
        assert!(!debouncer.was_written(Path::new("maps/untouched")));
    }

    #[test]
    fn a_path_that_never_rests_holds_up_no_other() {
        let (start, mut debouncer) = (Instant::now(), Debouncer::default());
        debouncer.note("wall".into(), EventKind::Any, start);
        assert_eq!(debouncer.due(), Some(start + QUIET));

        debouncer.note("log".into(), EventKind::Any, start + 10 * QUIET);
        assert_eq!(debouncer.due(), Some(start + QUIET + BATCH_WINDOW));
        debouncer.settle(start + QUIET + BATCH_WINDOW);
        assert!(!debouncer.is_busy(Path::new("wall")));
        assert!(debouncer.is_busy(Path::new("log/today")));
    }
}
