//! The records that end a zip file, which tell of one that has something in front of it.

use pak_base::error::Result;

use crate::packs::Storage;

/// Whether `storage` ends as a whole zip file does. This finds a zip that has something in front
/// of it, such as the program of a self-extractor.
pub(crate) fn ends_as_zip(storage: &Storage) -> Result<bool> {
    Ok(last_record(storage)?.is_some())
}

/// The offset of the "end of central directory" record.
fn last_record(storage: &Storage) -> Result<Option<u64>> {
    /// Its signature, and two disk numbers that are 0 unless the zip is split.
    const START: &[u8] = b"PK\x05\x06\0\0\0\0";
    /// Its last field is the length of a comment, which then ends the file.
    const SIZE: usize = 22;

    let mut tail = vec![0; storage.size().min(SIZE as u64 + u64::from(u16::MAX)) as usize];
    let tail_start = storage.size() - tail.len() as u64;
    storage.read_exact_at(&mut tail, tail_start)?;
    let found = tail.windows(SIZE).rev().zip(0..=u16::MAX).find(|(record, comment_len)| {
        record.starts_with(START) && record.ends_with(&comment_len.to_le_bytes())
    });
    Ok(found.map(|(_, comment_len)| storage.size() - SIZE as u64 - u64::from(comment_len)))
}

/// How many bytes lie in front of a Zip64 file without being counted in its offsets. It is 0 for
/// any other zip, for which `rawzip` works that out.
///
/// Two more records come before the last one, and the second says where the first should be.
pub(super) fn zip64_prefix(storage: &Storage) -> Result<u64> {
    const RECORD_SIZE: usize = 56;
    const LOCATOR_SIZE: usize = 20;

    let mut both = [0; RECORD_SIZE + LOCATOR_SIZE];
    let start = last_record(storage)?.and_then(|last| last.checked_sub(both.len() as u64));
    let Some(start) = start else { return Ok(0) };
    storage.read_exact_at(&mut both, start)?;
    let (record, locator) = both.split_at(RECORD_SIZE);
    if !record.starts_with(b"PK\x06\x06") || !locator.starts_with(b"PK\x06\x07") {
        return Ok(0);
    }
    let stated_start = u64::from_le_bytes(std::array::from_fn(|byte| locator[8 + byte]));
    Ok(start.saturating_sub(stated_start))
}

/// Whether the list of files is somewhere other than where the record at `last_record` says, which
/// shows that the zip has something in front of it.
pub(super) fn is_shifted(storage: &Storage, last_record: u64, directory: u64) -> Result<bool> {
    const STATED_OFFSET: u64 = 16;
    const SEE_ZIP64: u32 = u32::MAX;

    let mut stated = [0; 4];
    storage.read_exact_at(&mut stated, last_record + STATED_OFFSET)?;
    let stated = u32::from_le_bytes(stated);
    Ok(stated != SEE_ZIP64 && u64::from(stated) != directory)
}
