//! Work that may block, kept off the runtime's threads.

use std::io;

use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, spawn_blocking};

/// Unchecked, Tokio would start a thread for every connection, each with memory of its own, and
/// leave none of its pool for the rest of the program.
static TURNS: Semaphore = Semaphore::const_new(32);

/// The wait is a task of its own, so a response that nobody polls cannot sit on a turn.
pub(crate) fn run<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> JoinHandle<io::Result<T>> {
    tokio::spawn(async {
        let _turn = TURNS.acquire().await;
        spawn_blocking(work).await?
    })
}
