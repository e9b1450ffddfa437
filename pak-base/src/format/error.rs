use core::fmt;

use crate::error::ErrorKind;
use crate::name;

/// Why some bytes are not a readable archive. It is small, `Copy`, and needs no allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatError(pub(super) Problem);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    /// With what the bytes look like instead, if anything.
    Foreign(Option<&'static str>),
    Newer {
        version: u16,
    },
    Truncated {
        needed: u64,
        found: u64,
    },
    /// Sound, but opened by a reader that has nowhere to put decoded bytes.
    Compressed,
    PastLimit(&'static str),
    Damaged(&'static str),
    Descriptor {
        row: usize,
        why: &'static str,
    },
    Name {
        row: usize,
        fault: name::Fault,
    },
}

impl FormatError {
    #[doc(hidden)]
    pub const COMPRESSED: Self = Self(Problem::Compressed);

    /// The cause: `Foreign`, `NewerVersion`, `Truncated`, `TooLarge`, `Damaged` or `Unsupported`.
    pub fn kind(&self) -> ErrorKind {
        match self.0 {
            Problem::Foreign(_) => ErrorKind::Foreign,
            Problem::Newer { .. } => ErrorKind::NewerVersion,
            Problem::Truncated { .. } => ErrorKind::Truncated,
            Problem::Compressed => ErrorKind::Unsupported,
            Problem::PastLimit(_) => ErrorKind::TooLarge,
            Problem::Damaged(_) | Problem::Descriptor { .. } | Problem::Name { .. } => {
                ErrorKind::Damaged
            }
        }
    }

    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn in_file(self, path: &std::path::Path) -> crate::error::Error {
        crate::error::Error::about(self.kind(), path, &self.0.to_string())
    }

    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn embedded_in(self, path: &std::path::Path, offset: u64) -> crate::error::Error {
        let predicate = format!("holds an archive at byte {offset} that {}", self.0);
        crate::error::Error::about(self.kind(), path, &predicate)
    }
}

/// The rest of a sentence that starts with the archive's name.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign(None) => out.write_str("is not a BSTPAK archive"),
            Self::Foreign(Some(what)) => write!(out, "is not a BSTPAK archive: it is {what}"),
            Self::Newer { version } => write!(
                out,
                "is of the newer BSTPAK format version {version}; update bstpak to read it"
            ),
            Self::Truncated { needed, found } => {
                write!(out, "is truncated: it has {found} bytes and needs {needed}")
            }
            Self::Compressed => out.write_str(
                "holds compressed files, which cannot be used where they lie; read it through \
                 `Mount::archive`",
            ),
            Self::PastLimit(limit) => write!(out, "is past the format's limit of {limit}"),
            Self::Damaged(why) => write!(out, "is damaged: {why}"),
            Self::Descriptor { row, why } => write!(out, "is damaged: descriptor {row} {why}"),
            Self::Name { row, fault } => {
                write!(out, "is damaged: the name in descriptor {row} {fault}")
            }
        }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the data {}", self.0)
    }
}

impl core::error::Error for FormatError {}

#[cfg(feature = "std")]
impl From<FormatError> for crate::error::Error {
    fn from(error: FormatError) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}
