//! Hashing a file in steps, so that a large one does not hold up requests for others.

use std::io::{self, Seek};

use crate::fingerprint::{Fingerprint, Hasher};
use crate::pool;
use crate::variant::File;

/// A file that is being hashed. Reading a packed file to its end checks its CRC too, so damage is
/// found before a 200 is sent.
pub(crate) struct Hashing {
    pub file: File,
    hasher: Box<Hasher>,
    /// The digest from the first pass, if the file changed during it and this is the second.
    first_digest: Option<u128>,
    is_done: bool,
}

impl Hashing {
    pub fn new(file: File) -> Self {
        Self { file, hasher: Box::default(), first_digest: None, is_done: false }
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    pub async fn step_on_pool(mut self) -> io::Result<Self> {
        pool::run(move || self.step().map(|()| self)).await
    }

    pub fn step(&mut self) -> io::Result<()> {
        if !self.hasher.has_started() {
            self.file.rewind()?;
        }
        if !self.hasher.read_some(&mut self.file)? {
            return Ok(());
        }
        // If the file changed meanwhile, the hash may be of a mixture of two versions. But if a
        // second pass gives the same hash, the file was only touched or appended to.
        let digest = self.hasher.digest();
        match (self.file.check_unchanged(), self.first_digest) {
            (Err(_), None) => {
                *self.hasher = Hasher::default();
                self.first_digest = Some(digest);
            }
            (Err(error), Some(first)) if first != digest => return Err(error.into()),
            _ => self.is_done = true,
        }
        Ok(())
    }

    pub fn finish(self, tag_suffix: &str) -> (File, Fingerprint) {
        (self.file, self.hasher.finish(tag_suffix))
    }
}
