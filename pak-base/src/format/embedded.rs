//! The lookup behind `EmbeddedPak::read`, with its errors.
//!
//! It is here, and not in `pak-core`, so that a program that only reads embedded files links none
//! of that crate. See "Size" in `docs/architecture.md`.

use std::fmt;

use super::{Descriptor, Place, Table};
use crate::error::{Error, Result, Searched, quoted};
use crate::name::{self, Alphabet};

/// The table of an embedded archive.
pub struct EmbeddedTable {
    /// Its rows and its hash index.
    pub table: Table<'static>,
    /// What its names are written in.
    pub alphabet: Alphabet,
    /// The asset folder as the user wrote it.
    pub label: &'static str,
}

impl EmbeddedTable {
    /// The file that a typed name means. The error for a miss keeps `archive`, to explain itself.
    pub fn require_file(
        &self,
        typed: &str,
        archive: &'static dyn Searched,
    ) -> Result<Descriptor<'static>> {
        // A name that the table has is valid, so only a miss needs to check or normalize one.
        if let Some(file) = self.table.file(typed.as_bytes()) {
            return Ok(file);
        }
        let normalized;
        let name = if name::is_plain(typed.as_bytes()) {
            typed
        } else {
            normalized = self.alphabet.normalize(typed)?;
            &normalized
        };
        match self.table.locate(name) {
            Some(Place::File(file)) => Ok(file),
            None if !name.is_empty() => Err(Error::not_embedded(name, archive)),
            _ => Err(Error::not_a_file(name, &describe_embedded(self.label))),
        }
    }

    /// See [`Searched::explain`].
    pub fn explain_miss(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files = Vec::new();
        for file in self.table.iter().filter(|row| !row.is_dir()) {
            files.push(file.name());
        }
        write!(
            out,
            " in {}{}",
            describe_embedded(self.label),
            self.alphabet.suggestion(name, &files)
        )
    }
}

/// What messages call the archive of the asset folder `label`.
pub fn describe_embedded(label: &str) -> String {
    format!("the embedded archive {}", quoted(label))
}
