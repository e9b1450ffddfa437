//! The one loop that writes an archive, whether for the macro, a packer or an editor.

#[cfg(feature = "codecs")]
use super::compressor::Compressor;
use super::{Compression, Row, Source, Writer};
use crate::error::Result;
use crate::format::{Extent, Record};
use crate::progress::Meter;

impl Writer<'_> {
    /// Writes a whole archive: the files of `rows`, their table, and then the header. Returns the
    /// records of the table.
    pub fn write_archive<'a>(
        mut self,
        rows: &[Row<'a>],
        compression: Option<&Compression>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Record<'a>>> {
        let records = self.write_rows(rows, compression, meter)?;
        let header = self.write_table(&records)?;
        self.write_header(header).map(|()| records)
    }

    /// Writes the files of `rows`, which are sorted by name, and returns the records for the table.
    ///
    /// A row may be a [`Source::Compress`] only if there is a `compression`.
    #[cfg_attr(not(feature = "codecs"), expect(unused_variables, reason = "nothing compresses"))]
    pub fn write_rows<'a>(
        &mut self,
        rows: &[Row<'a>],
        compression: Option<&Compression>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Record<'a>>> {
        meter.start(bytes_to_read(rows));
        #[cfg(feature = "codecs")]
        let mut compressor = compression.map(|how| Compressor::new(how, rows));
        let mut records: Vec<Record<'a>> = Vec::with_capacity(rows.len());
        for &Row { name, mtime, is_executable, source } in rows {
            let extent = match source {
                Source::EmptyFolder => Extent::default(),
                Source::InPlace(extent) => extent,
                Source::SameAs(earlier) => records[earlier].extent,
                Source::Copy(archive, extent) => archive.copy_stored(self, name, extent, meter)?,
                Source::Plain(file) => {
                    file.add_to(self, &mut |count| meter.advance(file.name, count as u64))?
                }
                #[cfg(feature = "codecs")]
                Source::Compress(file) => {
                    let compressor = compressor.as_mut().expect("a row to compress has a codec");
                    compressor.add(records.len(), file, self, meter)?
                }
                #[cfg(not(feature = "codecs"))]
                Source::Compress(_) => unreachable!("no `Compression` can be made without a codec"),
            };
            let is_dir = matches!(source, Source::EmptyFolder);
            records.push(Record { name, extent, mtime, is_executable, is_dir });
        }
        Ok(records)
    }
}

fn bytes_to_read(rows: &[Row<'_>]) -> u64 {
    let mut total = 0u64;
    for row in rows {
        total = total.saturating_add(match row.source {
            Source::EmptyFolder | Source::InPlace(_) | Source::SameAs(_) => 0,
            Source::Copy(_, extent) => extent.stored,
            Source::Plain(file) | Source::Compress(file) => file.size,
        });
    }
    total
}
