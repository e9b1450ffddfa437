//! The layout of a fused program, and finding its pack.
//!
//! ```text
//! | program | SEPARATOR | zeros | pack | trailer | Authenticode signature, if any |
//! ```
//!
//! The trailer says where the pack is. The separator is looked for only when the trailer is
//! missing, to tell a download that was cut off from a program that was never fused.

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::{Header, MAX_ALIGN};

use super::{PakFile, Program, Storage};

/// The kind of an error, and its words, which follow the program's path.
type Fault = (ErrorKind, &'static str);

const CUT_OFF: Fault = (
    ErrorKind::Truncated,
    "has a pack attached whose end is missing or damaged, as after a download that was cut off; \
     get the file again",
);
const MISPLACED: Fault = (ErrorKind::Damaged, "is damaged: its pack is not where its trailer says");

/// What directly follows the program's own bytes.
pub(crate) const SEPARATOR: &[u8; 8] = b"BSTBEGIN";

/// The record that ends a fused program.
#[derive(Clone, Copy)]
pub(crate) struct Trailer {
    /// The size of the program before it was fused.
    pub program_size: u64,
    pub pack_offset: u64,
}

impl Trailer {
    const MAGIC: &[u8; 8] = b"BSTFUSED";
    const SIZE: usize = 32;
    const VERSION: u32 = 1;

    /// The trailer for a program of this size. The pack starts at a page, so that its files are as
    /// aligned in the program as they are in the pack.
    pub fn new(program_size: u64) -> Self {
        let earliest = program_size + SEPARATOR.len() as u64;
        Self { program_size, pack_offset: earliest.next_multiple_of(MAX_ALIGN as u64) }
    }

    pub fn encode(self) -> Vec<u8> {
        let mut bytes = [self.program_size, self.pack_offset].map(u64::to_le_bytes).concat();
        bytes.extend(Self::VERSION.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes.extend(Self::MAGIC);
        bytes
    }

    /// Parses the trailer that was found at `offset`.
    fn parse(bytes: &[u8; Self::SIZE], offset: u64) -> Result<Self, Fault> {
        let number = |at: usize, width: usize| {
            bytes[at..][..width].iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        let trailer = Self { program_size: number(0, 8), pack_offset: number(8, 8) };
        if number(20, 4) != crc32fast::hash(&bytes[..20]).into() {
            Err((ErrorKind::Damaged, "is damaged: its trailer does not match its checksum"))
        } else if number(16, 4) > Self::VERSION.into() {
            Err((ErrorKind::NewerVersion, "was fused in a newer way; update bstpak to read it"))
        } else if trailer.program_size > trailer.pack_offset || trailer.pack_offset > offset {
            Err(MISPLACED)
        } else {
            Ok(trailer)
        }
    }
}

/// What follows a program's own bytes.
pub(crate) enum Attachment {
    None,
    /// A pack, which must end by `end`.
    Pack {
        trailer: Trailer,
        end: u64,
    },
    /// A pack that cannot be found, and where the program ends, if that can still be told.
    Broken {
        error: Error,
        program_size: Option<u64>,
    },
}

impl Attachment {
    pub fn of(program: &Program<'_>, storage: &Storage) -> Result<Self> {
        let end = program.signature_offset()?.unwrap_or(u64::MAX).min(storage.size());
        let fault = match find_trailer(storage, end)? {
            Some((bytes, offset)) => match Trailer::parse(&bytes, offset) {
                Ok(trailer) => return Ok(Self::Pack { trailer, end: offset }),
                Err(fault) => Some(fault),
            },
            None => None,
        };
        let size = program.described_size()?;
        let program_size = has_separator_at(storage, size)?.then_some(size);
        let Some((kind, why)) = fault.or(program_size.map(|_| CUT_OFF)) else {
            return Ok(Self::None);
        };
        Ok(Self::Broken { error: Error::about(kind, storage.path(), why), program_size })
    }
}

/// The trailer that ends at `end`, and its offset.
fn find_trailer(storage: &Storage, end: u64) -> Result<Option<([u8; Trailer::SIZE], u64)>> {
    /// A signing tool may add zeros, to align its signature.
    const MAX_PADDING: usize = 15;

    let mut tail = [0; Trailer::SIZE + MAX_PADDING];
    let Some(start) = end.checked_sub(tail.len() as u64) else { return Ok(None) };
    storage.read_exact_at(&mut tail, start)?;
    let unpadded = tail.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let bytes = tail[..unpadded].last_chunk().filter(|bytes| bytes.ends_with(Trailer::MAGIC));
    Ok(bytes.map(|&bytes| (bytes, start + (unpadded - Trailer::SIZE) as u64)))
}

/// Whether the separator is at `offset`, or as much of it as the file has room for.
fn has_separator_at(storage: &Storage, offset: u64) -> Result<bool> {
    if offset >= storage.size() {
        return Ok(false);
    }
    let mut bytes = [0; SEPARATOR.len()];
    let count = storage.fill_at(&mut bytes, offset)?;
    Ok(SEPARATOR.starts_with(&bytes[..count]))
}

impl PakFile {
    /// Opens the pack that is attached to the program in `storage`. Returns `None` if that is not a
    /// program, or has nothing attached. No file's bytes are read.
    pub(crate) fn attached_to(storage: &Storage) -> Result<Option<Self>> {
        let Some(program) = Program::recognize(storage)? else { return Ok(None) };
        let (start, end) = match Attachment::of(&program, storage)? {
            Attachment::None => return Ok(None),
            Attachment::Pack { trailer, end } => (trailer.pack_offset, end),
            Attachment::Broken { error, .. } => return Err(error),
        };
        let mut bytes = [0; Header::SIZE];
        storage.read_exact_at(&mut bytes, start)?;
        let header = Header::parse(&bytes, end - start).map_err(|fault| match fault.kind() {
            // The trailer promises a pack, so anything else there is damage.
            ErrorKind::Foreign => Error::about(MISPLACED.0, storage.path(), MISPLACED.1),
            _ => fault.embedded_in(storage.path(), start),
        })?;
        let opened = Self::at(storage, start, header)?;
        opened.map(Some).map_err(|fault| fault.embedded_in(storage.path(), start))
    }
}

#[cfg(all(test, feature = "edit"))]
mod tests {
    use test_support::{Tree, fake_program};

    use super::*;
    use crate::packs::storage::counting;
    use crate::{Fuser, Packer};

    #[test]
    fn opening_reads_little_more_than_the_table() {
        let home = Tree::new(&[("assets/big", &"x".repeat(1 << 20))]);
        let program = home.write("game", fake_program::windows(1 << 20));
        Fuser::with_folder(&program, Packer::new(home.join("assets"))).write_to(&program).unwrap();
        let (storage, bytes_read) = counting(home.read("game"));
        let pack = PakFile::attached_to(&storage).unwrap().unwrap();
        assert!(bytes_read() < pack.table_size() as usize + 200, "read {} bytes", bytes_read());
    }
}
