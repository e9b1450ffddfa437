//! The header that comes just before each file's bytes, and repeats its name.

use pak_base::error::{Error, ErrorKind, Result};

use super::file::ZipFile;
use super::names::Fingerprint;
use crate::packs::Storage;

const SIGNATURE: &[u8] = b"PK\x03\x04";
const NAME_LEN: usize = 26;
const EXTRA_LEN: usize = 28;
/// The size of the fields that come before the name.
const FIXED_SIZE: usize = 30;

/// Checks the local header of the file `name` against the central directory, which starts at
/// `directory_offset`. Returns the size of the header.
///
/// No checksum covers a zip file's names, so this second copy is all that shows damage to one.
pub(super) fn check(
    storage: &Storage,
    name: &str,
    file: &ZipFile,
    directory_offset: u64,
) -> Result<u64> {
    let damaged = |why: &str| {
        Err(Error::inside(ErrorKind::Damaged, storage.path(), name, &format!("is damaged: {why}")))
    };
    let overlap = || damaged("it overlaps the list of files");
    let room = directory_offset.saturating_sub(file.offset);
    let mut header = vec![0; FIXED_SIZE + file.raw_name.len];
    if header.len() as u64 > room {
        return overlap();
    }
    storage.read_exact_at(&mut header, file.offset)?;
    if !header.starts_with(SIGNATURE) {
        return damaged("it is not where the list of files says");
    }
    let length_at = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    if length_at(NAME_LEN) != file.raw_name.len
        || Fingerprint::of(&header[FIXED_SIZE..]) != file.raw_name
    {
        return damaged("the list of files and its own header give it different names");
    }
    let size = (header.len() + length_at(EXTRA_LEN)) as u64;
    if size.saturating_add(file.stored_size) > room { overlap() } else { Ok(size) }
}

/// Whether `storage` starts with a local header, as a zip with nothing in front of it does.
pub(super) fn is_at_start(storage: &Storage) -> Result<bool> {
    let mut start = [0; SIGNATURE.len()];
    storage.fill_at(&mut start, 0)?;
    Ok(start == SIGNATURE)
}
