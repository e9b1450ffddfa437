//! The error type. Its insides are private, and its message is a whole sentence.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::{ErrorKind, quoted, quoted_path};

/// A result whose error is [`Error`] unless stated.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any failure. The message names the file, the cause and, where there is one, the fix.
///
/// `Debug` prints the message too, so `unwrap` and `?` in `main` explain themselves.
///
/// A resolver's "not found" lists the layers' files only when it is shown, to suggest a near name.
/// It keeps their names for that, but none of their files open.
#[derive(Clone)]
pub struct Error(Repr);

#[derive(Clone)]
enum Repr {
    /// Kept apart because programs probe for optional assets in hot loops: the message, with its
    /// search for a near name, is only worked out when it is shown.
    Missing(Box<str>, Arc<dyn Searched>),
    /// The same, without the cost of counting a reference.
    NotEmbedded(Box<str>, &'static dyn Searched),
    Described(Box<Described>),
}

#[derive(Clone)]
struct Described {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
    cause: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

/// The places in which a name was not found.
pub trait Searched: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Continues the sentence "`name` was not found".
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl Error {
    /// An error with this whole message, for code that builds on this library.
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Repr::Described(Box::new(Described { kind, message, path: None, cause: None })))
    }

    /// An error with this whole message, of the kind that `cause` is, and with `cause` as its source.
    #[cold]
    pub fn with_source(cause: io::Error, message: String) -> Self {
        let kind = match cause.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            io::ErrorKind::IsADirectory => ErrorKind::IsADirectory,
            io::ErrorKind::NotADirectory => ErrorKind::NotADirectory,
            io::ErrorKind::AlreadyExists => ErrorKind::AlreadyExists,
            _ => ErrorKind::Io,
        };
        Self(Repr::Described(Box::new(Described {
            kind,
            message,
            path: None,
            cause: Some(Arc::new(AssertUnwindSafe(cause))),
        })))
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        match &self.0 {
            Repr::Missing(..) | Repr::NotEmbedded(..) => ErrorKind::NotFound,
            Repr::Described(described) => described.kind,
        }
    }

    /// The operating system's cause, such as a full disk, or else the nearest to [`kind`](Self::kind).
    /// It is the kind of the `io::Error` that this converts to.
    pub fn io_kind(&self) -> io::ErrorKind {
        if let Some(cause) = self.io_cause() {
            return cause.kind();
        }
        match self.kind() {
            ErrorKind::NotFound => io::ErrorKind::NotFound,
            ErrorKind::IsADirectory => io::ErrorKind::IsADirectory,
            ErrorKind::NotADirectory => io::ErrorKind::NotADirectory,
            ErrorKind::AlreadyExists => io::ErrorKind::AlreadyExists,
            ErrorKind::Escape => io::ErrorKind::PermissionDenied,
            ErrorKind::Unsupported => io::ErrorKind::Unsupported,
            ErrorKind::TooLarge => io::ErrorKind::FileTooLarge,
            ErrorKind::InvalidName | ErrorKind::InvalidInput | ErrorKind::Ambiguous => {
                io::ErrorKind::InvalidInput
            }
            ErrorKind::NotUtf8
            | ErrorKind::Foreign
            | ErrorKind::NewerVersion
            | ErrorKind::Truncated
            | ErrorKind::Damaged => io::ErrorKind::InvalidData,
            // Not `Interrupted`, which readers retry.
            ErrorKind::Cancelled | ErrorKind::Io => io::ErrorKind::Other,
        }
    }

    /// The operating system's code for the cause, if it gave one.
    pub fn raw_os_error(&self) -> Option<i32> {
        self.io_cause()?.raw_os_error()
    }

    fn io_cause(&self) -> Option<&io::Error> {
        let Repr::Described(described) = &self.0 else { return None };
        described.cause.as_ref().map(|cause| &cause.0)
    }

    /// The file or folder on disk that the error is about, if there is one.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Repr::Missing(..) | Repr::NotEmbedded(..) => None,
            Repr::Described(described) => described.path.as_deref(),
        }
    }
}

/// For `pak-core`, and no part of the public interface.
#[doc(hidden)]
impl Error {
    /// An error that reads "`path` `predicate`".
    #[cold]
    pub fn about(kind: ErrorKind, path: &Path, predicate: &str) -> Self {
        Self::new(kind, format!("{} {predicate}", quoted_path(path))).at(path)
    }

    /// An error that reads "`name` in `pack` `predicate`".
    #[cold]
    pub fn inside(kind: ErrorKind, pack: &Path, name: &str, predicate: &str) -> Self {
        Self::new(kind, format!("{} in {} {predicate}", quoted(name), quoted_path(pack))).at(pack)
    }

    /// An error that reads "cannot `action` `path`: `cause`".
    #[cold]
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        Self::caused_by(cause, format!("cannot {action} {}: {cause}", quoted_path(path))).at(path)
    }

    /// An error with this whole message, of the kind that `cause` is.
    #[cold]
    pub fn caused_by(cause: &io::Error, message: String) -> Self {
        let described = || io::Error::new(cause.kind(), cause.to_string());
        Self::with_source(
            cause.raw_os_error().map_or_else(described, io::Error::from_raw_os_error),
            message,
        )
    }

    /// The stored name `name` is in none of the layers of `searched`.
    pub fn missing(name: &str, searched: Arc<dyn Searched>) -> Self {
        Self(Repr::Missing(name.into(), searched))
    }

    /// The stored name `name` is not in an embedded archive.
    pub fn not_embedded(name: &str, searched: &'static dyn Searched) -> Self {
        Self(Repr::NotEmbedded(name.into(), searched))
    }

    /// A file was wanted, and `name` is a folder in `place`.
    #[cold]
    pub fn not_a_file(name: &str, place: &dyn fmt::Display) -> Self {
        let message = format!("{} is a folder in {place}, not a file", quoted(name));
        Self::new(ErrorKind::IsADirectory, message)
    }

    /// Sets what [`path`](Self::path) gives.
    pub fn at(mut self, path: &Path) -> Self {
        if let Repr::Described(described) = &mut self.0 {
            described.path = Some(path.to_owned());
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, searched) = match &self.0 {
            Repr::Missing(name, searched) => (name, &**searched),
            Repr::NotEmbedded(name, searched) => (name, *searched),
            Repr::Described(described) => return out.write_str(&described.message),
        };
        write!(out, "{} was not found", quoted(name))?;
        searched.explain(name, out)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    /// The `io::Error` behind it, if there is one. The message has that one's text already.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.io_cause()?)
    }
}

/// Lets `?` follow `Entry::as_str`, whose error must work without `std` and so has no name in it.
impl From<std::str::Utf8Error> for Error {
    fn from(cause: std::str::Utf8Error) -> Self {
        let byte = cause.valid_up_to();
        let message = format!("a file is not UTF-8: byte {byte} is not valid; save it as UTF-8");
        Self::new(ErrorKind::NotUtf8, message)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.io_kind(), error)
    }
}

/// Adds the action and the path that an `io::Error` lacks.
pub trait Context<T> {
    /// An error reads "cannot `action` `path`: cause".
    fn context(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }
}
