//! The host's progress bar and its Cancel button.

use std::io::{self, Write};
use std::ops::ControlFlow;

/// Takes the file being worked on, and the bytes dealt with since the last call.
pub(crate) type ReportProgress<'a> = &'a (dyn Fn(&str, u64) -> ControlFlow<()> + Sync);

/// A writer that reports what passes through it, and fails once the user has cancelled.
pub(crate) struct ProgressWriter<'a, W> {
    out: W,
    name: &'a str,
    report: ReportProgress<'a>,
    interruption: Option<Interruption>,
}

/// Why a [`ProgressWriter`] writer failed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Interruption {
    Cancelled,
    WriteFailed,
}

impl<'a, W> ProgressWriter<'a, W> {
    pub fn new(out: W, name: &'a str, report: ReportProgress<'a>) -> Self {
        Self { out, name, report, interruption: None }
    }

    pub fn interruption(&self) -> Option<Interruption> {
        self.interruption
    }
}

impl<W: Write> Write for ProgressWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out
            .write_all(bytes)
            .inspect_err(|_| self.interruption = Some(Interruption::WriteFailed))?;
        if (self.report)(self.name, bytes.len() as u64).is_break() {
            self.interruption = Some(Interruption::Cancelled);
            return Err(io::Error::other("cancelled"));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
