//! Work that may block, kept off the runtime's threads.

use std::io;

use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

/// Unchecked, Tokio would start a thread for every connection, each with memory of its own, and
/// leave none of its pool for the rest of the program.
static TURNS: Semaphore = Semaphore::const_new(32);

/// Await this only in a task of its own, so that a response that nobody polls cannot sit on a turn.
pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let _turn = TURNS.acquire().await;
    spawn_blocking(work).await?
}
