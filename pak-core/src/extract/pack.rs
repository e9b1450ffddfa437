//! Extracting a pack file.

use std::path::Path;
use std::sync::Arc;

use pak_base::error::Result;
use pak_base::name::Alphabet;

use super::Extractor;
use super::sources::list_table;
use super::workers::Threads;
use crate::packs::PakFile;
use crate::read::{Catalog, Sink, Summary, Visit};

#[cfg(feature = "extract")]
impl PakFile {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options.
    pub fn extractor<'a>(&self) -> Extractor<'a> {
        Extractor::new(Arc::new(self.clone()), Threads::SEVERAL)
    }
}

impl Catalog for PakFile {
    fn list(&self, visit: &mut Visit<'_>) -> Result<Summary> {
        Ok(list_table(self.table(), visit, Some(self.size()), Alphabet::UNICODE))
    }

    fn stream(&self, name: &str, scratch: &mut Vec<u8>, sink: &mut Sink<'_>) -> Result<()> {
        self.contents(self.get(name).expect("the file was listed"))?.stream(scratch, sink)
    }
}
