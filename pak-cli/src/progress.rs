//! Progress bars, and stopping cleanly on Ctrl-C.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pak_core::Progress;
use pak_core::adapter::Printable;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::output::{self, quoted};

/// Work that ends sooner than this shows no bar.
const DELAY_BEFORE_BAR: Duration = Duration::from_millis(400);
const REDRAW_INTERVAL: Duration = Duration::from_millis(50);

/// The signal that asked the work to stop, or 0. The handlers are installed at the first report of
/// progress. Until then nothing is half written, so a signal may simply kill the process.
static SIGNAL: OnceLock<Arc<AtomicUsize>> = OnceLock::new();

/// A [`reporter`] in the form of the library's progress callback.
pub fn bar(action: &'static str) -> impl FnMut(Progress<'_>) -> ControlFlow<()> + Send {
    let mut report = reporter(action);
    move |progress| report(progress.name(), progress.done(), progress.total())
}

/// A function to call with the current file, the bytes done so far, and the total.
///
/// It draws a bar if standard error is a terminal, and cancels on Ctrl-C so that no half-written
/// file stays behind.
pub fn reporter(action: &'static str) -> impl FnMut(&str, u64, u64) -> ControlFlow<()> + Send {
    let mut next_draw = io::stderr().is_terminal().then(|| Instant::now() + DELAY_BEFORE_BAR);
    let mut bar = None;
    move |name, done, total| {
        if next_draw.is_some_and(|due| Instant::now() >= due) {
            next_draw = Some(Instant::now() + REDRAW_INTERVAL);
            let bar = bar.get_or_insert_with(|| new_bar(action, total));
            bar.set_position(done);
            bar.set_message(Printable(name).to_string());
        }
        match SIGNAL.get_or_init(catch_signals).load(Ordering::Relaxed) {
            0 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }
}

fn new_bar(action: &'static str, total: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} [{bar:24}] {bytes}/{total_bytes} {wide_msg}")
            .expect("the template is valid");
    ProgressBar::new(total)
        .with_style(style.progress_chars("=> "))
        .with_prefix(action)
        .with_finish(ProgressFinish::AndClear)
}

fn catch_signals() -> Arc<AtomicUsize> {
    let (caught, has_caught_one) =
        (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    // Where a handler cannot be set, the signal just kills the process, which packs survive.
    for signal in [SIGINT, SIGTERM] {
        // A second signal kills at once, for a user who will not wait for the clean stop.
        let _ = flag::register_conditional_default(signal, has_caught_one.clone())
            .and_then(|_| flag::register(signal, has_caught_one.clone()))
            .and_then(|_| flag::register_usize(signal, caught.clone(), signal as usize));
    }
    // A closing terminal can send two hang-ups, so a second one must not kill.
    #[cfg(unix)]
    if !is_ignored(libc::SIGHUP) {
        let _ = flag::register_usize(libc::SIGHUP, caught.clone(), libc::SIGHUP as usize);
    }
    caught
}

/// Whether the caller has asked, as `nohup` does, that the work go on despite `signal`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: Zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the process by the signal that stopped the work, so that a calling script stops too.
pub fn exit_if_interrupted() {
    if let Some(signal @ 1..) = SIGNAL.get().map(|caught| caught.load(Ordering::Relaxed)) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
}

/// Runs `open`, which waits for the lock of `pack`, and explains a long wait.
pub fn waiting_for<T>(pack: &Path, open: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return open();
    }
    thread::scope(|scope| {
        let (_opening, opened) = mpsc::channel::<()>();
        scope.spawn(move || {
            if opened.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                output::note(format_args!("waiting for another writer of {}", quoted(pack)));
            }
        });
        open()
    })
}
