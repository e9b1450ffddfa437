//! How a command fails: the message, and the exit status.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use crate::output::{self, BAD, quoted};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The work could not be done. The exit status is 1.
    Error(String),
    /// Wrong usage that the argument parser cannot see. The exit status is 2.
    Usage(String),
    /// What is wrong has been printed already, and only this exit status is left to give.
    Reported(u8),
    /// The program that reads the output has closed it, as `head` does. The exit status is 0.
    ClosedPipe,
}

/// Phrases in the library's errors that speak of its API, each with the words for the command line.
const ADVICE: &[(&str, &str)] = &[
    ("allow overwriting, or", "pass --force to overwrite it or --skip-existing to keep it, or"),
    ("with `max_size` if", "with --max-size if"),
    (
        "under `exclude` to leave it out, or under `keep`",
        "with --exclude to leave it out, or with --keep",
    ),
    ("name it under `keep`", "name it with --keep"),
    ("use `optional`", "pass --optional"),
    ("pick it with `include`", "pick it with --include"),
    ("the `include` pattern", "the --include pattern"),
    (" or exclude it", " it, or leave it out with --exclude"),
    ("update bstpak to", "update pak to"),
];

impl Failure {
    /// Prints the message, if there is one.
    pub fn report(&self) {
        if let Self::Error(message) | Self::Usage(message) = self {
            output::note(format_args!("{BAD}error:{BAD:#} {message}"));
        }
    }

    /// Reports the failure, and gives the exit status for it.
    pub fn into_exit_code(self) -> ExitCode {
        self.report();
        match self {
            Self::ClosedPipe => ExitCode::SUCCESS,
            Self::Error(_) => ExitCode::FAILURE,
            Self::Reported(status) => status.into(),
            Self::Usage(_) => ExitCode::from(2),
        }
    }

    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        match cause.downcast::<pak_core::Error>() {
            // The library's readers have named the file already.
            Ok(error) => error.into(),
            Err(cause) => Self::Error(format!("cannot read {}: {cause}", quoted(path))),
        }
    }

    /// The failure for a name or pattern that matches none of the `names` in `pack`.
    pub fn no_match<'a>(typed: &str, pack: &Path, names: impl Iterator<Item = &'a str>) -> Self {
        let near = pak_core::name::nearest(typed, &names.collect::<Vec<_>>());
        let hint = near.map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default();
        Self::Error(format!("{} in {} was not found{hint}", quoted(typed), quoted(pack)))
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }
}

impl From<pak_core::Error> for Failure {
    fn from(error: pak_core::Error) -> Self {
        let mut message = error.to_string();
        for (library, command) in ADVICE {
            // The same words inside backticks are part of a file's name, and must not be changed.
            let is_advice = |at: &usize| message[*at..].matches('`').count().is_multiple_of(2);
            if let Some(at) = message.rfind(library).filter(is_advice) {
                message.replace_range(at..at + library.len(), command);
            }
        }
        Self::Error(message)
    }
}

/// An `io::Error` is from one of the library's readers, or else from writing to standard output.
impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        match cause.downcast::<pak_core::Error>() {
            Ok(error) => error.into(),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            Err(cause) => Self::Error(format!("cannot write the output: {cause}")),
        }
    }
}
