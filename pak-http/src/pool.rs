//! Work that may block, kept off the runtime's threads.

use std::io;

use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

/// Long work is split into jobs that read this much, so that other files get their turn.
pub(crate) const MAX_JOB_BYTES: u64 = 2 << 20;

/// With no limit, Tokio would start a thread for every connection, each with memory of its own,
/// and leave none of its pool for the rest of the program.
static PERMITS: Semaphore = Semaphore::const_new(32);

/// Runs `job` on Tokio's blocking pool.
///
/// Await this only in a spawned task. Otherwise a response that nobody polls could hold a permit.
pub(crate) async fn run<T: Send + 'static>(
    job: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let _permit = PERMITS.acquire().await;
    spawn_blocking(job).await?
}
