//! Failures, as the numbers that a host understands.

use pak_core::ErrorKind;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// The interface's `E_*` values. A host has a fixed sentence for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    EndOfArchive = 10,
    BadData = 12,
    BadArchive = 13,
    UnknownFormat = 14,
    CannotOpen = 15,
    CannotCreate = 16,
    CannotRead = 18,
    CannotWrite = 19,
    BufferTooSmall = 20,
    Cancelled = 21,
    NoFiles = 22,
    TooManyFiles = 23,
    NotSupported = 24,
}

/// Why a request from the host failed.
#[derive(Debug)]
pub(crate) struct Failure {
    pub code: Code,
    /// What the host's sentence cannot say: which file, why, and what to do.
    pub reason: Option<String>,
}

impl Failure {
    pub fn new(code: Code, reason: String) -> Self {
        Self { code, reason: Some(reason) }
    }
}

impl From<Code> for Failure {
    fn from(code: Code) -> Self {
        Self { code, reason: None }
    }
}

/// Turns an error of `pak-core` into a [`Failure`].
pub(crate) trait OrCode<T> {
    /// `fallback` says what was being tried, for the causes that have no code of their own.
    fn or_code(self, fallback: Code) -> Result<T>;
}

impl<T> OrCode<T> for pak_core::Result<T> {
    fn or_code(self, fallback: Code) -> Result<T> {
        self.map_err(|error| {
            let code = match error.kind() {
                ErrorKind::Cancelled => return Code::Cancelled.into(),
                ErrorKind::Foreign => Code::UnknownFormat,
                ErrorKind::NewerVersion => Code::NotSupported,
                ErrorKind::Truncated | ErrorKind::Damaged => Code::BadArchive,
                ErrorKind::TooLarge => Code::TooManyFiles,
                ErrorKind::InvalidName => Code::CannotCreate,
                _ => fallback,
            };
            Failure::new(code, error.to_string())
        })
    }
}
