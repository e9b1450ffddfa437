//! Extracting a listing. The extractor works from a table, so the listing is given one.

use std::collections::HashMap;

use pak_base::error::Result;
use pak_base::format::{self, Extent, OwnedTable, Record, Table};
use pak_base::sys;

use super::Listing;
use crate::extract::Extractor;
use crate::packs::{Archive, ListedFiles};
use crate::read::Contents;

/// What the extractor needs to know of a listing.
pub(super) struct ExtractionTable {
    table: OwnedTable,
    /// The total size of the archives and loose files that the entries come from.
    source_size: u64,
}

impl Listing {
    /// Starts writing its files and folders to disk, as for a pack. This is how to extract a zip file.
    ///
    /// The default [size limit](Extractor::max_size) follows from the sizes of the archives and
    /// loose files that the listing draws on.
    pub fn extractor(&self) -> Result<Extractor<'_>> {
        if self.extraction_table.get().is_none() {
            let table = ExtractionTable { table: self.encode()?, source_size: self.source_size()? };
            self.extraction_table.get_or_init(|| table.into());
        }
        Ok(Extractor::new(Archive::Listed(self)))
    }

    fn encode(&self) -> Result<OwnedTable> {
        let records = self.iter().map(|(name, entry)| Record {
            name,
            extent: Extent { size: entry.size(), stored: entry.size(), ..Extent::default() },
            mtime: entry.modified().map_or(0, sys::to_unix_seconds),
            is_executable: entry.is_executable(),
            is_dir: entry.is_dir(),
        });
        let encoded = format::encode_table(&records.collect::<Vec<_>>());
        let (rows, layout) = encoded.map_err(|error| error.in_file("the listing".as_ref()))?;
        Ok(OwnedTable::new(rows, layout))
    }

    fn source_size(&self) -> Result<u64> {
        let mut by_layer = HashMap::<_, u64>::new();
        for (name, entry) in self.entries.iter().filter(|(_, entry)| !entry.metadata.is_dir()) {
            let (info, total) =
                (entry.contents(name)?.info(), by_layer.entry(entry.metadata.origin()));
            let total = total.or_default();
            *total = info.archive_size.unwrap_or(total.saturating_add(info.size));
        }
        Ok(by_layer.into_values().fold(0, u64::saturating_add))
    }

    fn extraction_table(&self) -> &ExtractionTable {
        self.extraction_table.get().expect("`extractor` has made the table")
    }
}

impl ListedFiles for Listing {
    fn table(&self) -> Table<'_> {
        self.extraction_table().table.table()
    }

    fn size(&self) -> u64 {
        self.extraction_table().source_size
    }

    fn contents(&self, name: &str) -> Result<Box<dyn Contents>> {
        self.entries[name].contents(name)
    }
}
