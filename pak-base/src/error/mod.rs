//! Errors, and the quoting that keeps a user's text harmless inside their messages.

#[cfg(feature = "std")]
mod opaque;
#[cfg(feature = "std")]
mod text;

with_std! {
    pub use opaque::{Context, Error, Result};
    pub use opaque::Searched;
    pub use text::{Printable, is_unprintable, quoted, quoted_path};
}

/// What went wrong, for callers that react to the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No layer holds the name, or a path that must exist does not.
    NotFound,
    /// The name breaks the name rules, or cannot be a path on this system.
    InvalidName,
    /// A file was wanted, and the name is a folder.
    IsADirectory,
    /// A folder was wanted, and the name is a file.
    NotADirectory,
    /// Several files fit the name equally well.
    Ambiguous,
    /// Something is in the way, and replacing it was not allowed.
    AlreadyExists,
    /// A symbolic link leads somewhere that it may not.
    Escape,
    /// An option or pattern is wrong, or a folder holds something that cannot be packed.
    InvalidInput,
    /// Text was wanted, and the bytes are not UTF-8.
    NotUtf8,
    /// The bytes are not a BSTPAK archive.
    Foreign,
    /// The archive is of a format version newer than this library.
    NewerVersion,
    /// The archive is cut short.
    Truncated,
    /// The archive has been altered, or was written wrongly.
    Damaged,
    /// A stated limit was passed.
    TooLarge,
    /// A progress callback asked to stop.
    Cancelled,
    /// The operating system reported some other failure.
    Io,
    /// Reading or writing this takes a feature that is off, or another call.
    Unsupported,
}
