//! Progress reports from long operations, and cancelling them.

use std::fmt;
use std::ops::ControlFlow;

use crate::error::{Error, ErrorKind, Result, quoted};

/// How far a long operation has come.
///
/// Callbacks get one at least once for each megabyte, and for each file that is written. Returning
/// [`ControlFlow::Break`] stops the operation with [`ErrorKind::Cancelled`].
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    name: &'a str,
    done: u64,
    total: u64,
}

impl<'a> Progress<'a> {
    /// The file being worked on.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The bytes dealt with so far, over all files.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// The bytes to deal with in all.
    pub fn total(&self) -> u64 {
        self.total
    }
}

type Callback<'a> = Box<dyn FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a>;

/// Counts bytes on behalf of a callback, if there is one.
#[derive(Default)]
pub struct Meter<'a> {
    callback: Option<Callback<'a>>,
    done: u64,
    total: u64,
}

impl<'a> Meter<'a> {
    /// A meter that reports to `callback`.
    pub fn new(callback: impl FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a) -> Self {
        Self { callback: Some(Box::new(callback)), done: 0, total: 0 }
    }

    /// Starts again from zero, with `total` bytes to go.
    pub fn start(&mut self, total: u64) {
        (self.done, self.total) = (0, total);
    }

    /// Counts `bytes` more of the file `name`. It fails if the callback cancels.
    pub fn advance(&mut self, name: &str, bytes: u64) -> Result<()> {
        let Some(callback) = &mut self.callback else { return Ok(()) };
        self.done = self.done.saturating_add(bytes);
        if callback(Progress { name, done: self.done, total: self.total }).is_break() {
            return Err(Error::new(ErrorKind::Cancelled, format!("cancelled at {}", quoted(name))));
        }
        Ok(())
    }
}

impl fmt::Debug for Meter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} of {} bytes", self.done, self.total)
    }
}
