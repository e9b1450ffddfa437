//! Extracting a pack file.

use std::path::Path;
use std::sync::Arc;

use pak_base::error::Result;
use pak_base::name;

use super::Extractor;
use super::sources::inventory_of;
use crate::packs::PakFile;
use crate::read::{Catalog, Contents, Inventory};

#[cfg(feature = "extract")]
impl PakFile {
    /// Writes the files and folders into `folder`, with the defaults of [`Extractor`].
    pub fn extract_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.extractor().write_to(folder)
    }

    /// Starts an extraction with options.
    pub fn extractor<'a>(&self) -> Extractor<'a> {
        Extractor::new(Arc::new(self.clone()))
    }
}

impl Catalog for PakFile {
    fn list(&self) -> Result<Inventory> {
        Ok(inventory_of(self.table(), Some(self.size())))
    }

    fn find(&self, typed: &str) -> Result<String> {
        let name = name::normalize(typed)?;
        self.archive().require(&name)?;
        Ok(name.into_owned())
    }

    fn open(&self, name: &str) -> Result<Box<dyn Contents + '_>> {
        self.contents(self.get(name).expect("the file was listed"))
    }
}
