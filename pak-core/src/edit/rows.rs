//! Turning an editor's entries into rows for the writer.

use std::collections::HashMap;

use pak_base::error::Result;
use pak_base::format::Extent;
use pak_base::progress::Meter;
use pak_base::write::{Compression, CopySource, Input, NewFile, Row, Source, Writer};

use super::entries::{EntryData, PendingEntries};
use crate::packs::PakFile;
use crate::read::FileInfo;

/// The rows of `entries`. Files that are in the pack already stay where they are, unless the pack is
/// given as `rewritten`, in which case they are copied from it.
pub(super) fn list<'a>(
    entries: &'a PendingEntries,
    compression: Option<&Compression>,
    rewritten: Option<&'a PakFile>,
) -> Result<Vec<Row<'a>>> {
    let mut copies = Copies::default();
    let mut rows = Vec::new();
    for (row, (name, entry)) in entries.iter().enumerate() {
        let new_file = |input, size| {
            let file = NewFile { name, input, size };
            let compresses = compression.is_some_and(|how| how.tries(name, size));
            if compresses { Source::Compress(file) } else { Source::Plain(file) }
        };
        let source = match (&entry.data, rewritten) {
            (EntryData::EmptyFolder, _) => Source::EmptyFolder,
            (EntryData::Stored(extent), None) => Source::InPlace(*extent),
            (EntryData::Stored(extent), Some(pack)) | (EntryData::Copied(pack, extent), _) => {
                copies.source_of(row, pack, *extent)?
            }
            (EntryData::Bytes(bytes), _) => new_file(Input::Bytes(bytes), bytes.len() as u64),
            (EntryData::OnDisk { path, size }, _) => new_file(Input::Path(path), *size),
            (EntryData::Stream { open, size }, _) => new_file(Input::Stream(&**open), *size),
        };
        rows.push(Row { name, mtime: entry.mtime, is_executable: entry.is_executable, source });
    }
    Ok(rows)
}

/// What the rows so far copy from each pack. Packs are told apart by their serial numbers.
#[derive(Default)]
struct Copies {
    first_rows: HashMap<(usize, Extent), usize>,
    total_bytes: HashMap<usize, u64>,
}

impl Copies {
    /// The source for `row`. Bytes that several names share are copied only for the first.
    fn source_of<'a>(
        &mut self,
        row: usize,
        pack: &'a PakFile,
        extent: Extent,
    ) -> Result<Source<'a>> {
        let first = *self.first_rows.entry((pack.serial(), extent)).or_insert(row);
        if first != row {
            return Ok(Source::SameAs(first));
        }
        let total = self.total_bytes.entry(pack.serial()).or_default();
        *total = total.saturating_add(extent.stored);
        // Only overlapping ranges can add up to more than their pack, and copying those could fill
        // any disk. `verify` refuses them, with an error that names a file.
        if *total > pack.size() {
            pack.verify()?;
        }
        Ok(Source::Copy(pack, extent))
    }
}

// The trait is pak-base's, which is no part of the public interface.
#[doc(hidden)]
impl CopySource for PakFile {
    fn copy_stored(
        &self,
        writer: &mut Writer<'_>,
        name: &str,
        extent: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        // A compressed file is decoded once to check it. Without its codec it cannot be checked, but
        // the copy keeps the old checksum, so a later reader still finds any damage.
        if extent.codec.is_some_and(|codec| codec.is_available()) {
            let mut contents = self.contents_at(name, extent, FileInfo::default());
            contents.stream(&mut Vec::new(), &mut |_| meter.advance(name, 0))?;
        }
        let mut done = 0;
        let mut fill = |buffer: &mut [u8]| {
            let count = (extent.stored - done).min(buffer.len() as u64);
            self.read_exact_at(&mut buffer[..count as usize], extent.offset + done)?;
            done += count;
            meter.advance(name, count).map(|()| count as usize)
        };
        if extent.codec.is_some() {
            let copy = writer.append(&mut fill)?;
            return writer.keep(Extent { offset: copy.offset, ..extent });
        }
        let copy = writer.add(&mut fill)?;
        // The copy gets a checksum of its own bytes, which would hide any damage for good.
        self.archive().check_crc(name, copy.crc, extent)?;
        Ok(copy)
    }
}
