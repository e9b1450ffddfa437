//! How a command fails: the message, and the exit status.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use crate::output::{self, BAD, quoted};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    Error(String),
    /// Wrong usage that the argument parser cannot see.
    Usage(String),
    /// The output has already said what is wrong. With the exit status.
    Reported(u8),
    /// Whoever read the output has seen enough, as `head` does.
    ClosedPipe,
}

/// The library's advice, and the same advice for a user of the command.
const ADVICE: &[(&str, &str)] = &[
    ("allow overwriting, or", "pass --force to overwrite it or --skip-existing to keep it, or"),
    ("with `max_size` if", "with --max-size if"),
    ("list `.env` under `exclude`", "pass `--exclude .env`"),
    ("under `keep` to pack it", "`--keep .env` to pack it"),
    ("pick it with `include`", "pick it with --include"),
    ("the `include` pattern", "the --include pattern"),
    (" or exclude it", " it, or leave it out with --exclude"),
    ("update bstpak to", "update pak to"),
];

impl Failure {
    /// Tells the user, unless there is nothing to tell.
    pub fn report(&self) {
        if let Self::Error(message) | Self::Usage(message) = self {
            output::note(format_args!("{BAD}error:{BAD:#} {message}"));
        }
    }

    pub fn conclude(self) -> ExitCode {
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

    /// For a name or pattern that picks none of `names` out of `pack`.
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
            // A name that happens to hold the same words stands between backticks, and stays.
            let is_advice = |at: &usize| message[*at..].matches('`').count() % 2 == 0;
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
