//! The layout of a fused program, and finding its pack.
//!
//! ```text
//! | program | SEPARATOR | zeros | pack | trailer | Authenticode signature, if any |
//! ```
//!
//! The trailer says where the pack is. The separator tells a download that was cut off from a
//! program that was never fused, and shows whether the program has kept its size.

use std::ops::Range;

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
const REWRITTEN: Fault = (
    ErrorKind::Damaged,
    "was changed after it was fused, as by `patchelf`, and so cannot find its pack; change the \
     program first, and then fuse it",
);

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
        /// A signing tool may add zeros, to align its signature.
        const MAX_PADDING: u64 = 15;

        let broken = |(kind, why): Fault, program_size| {
            Ok(Self::Broken { error: Error::about(kind, storage.path(), why), program_size })
        };
        let end = program.signature_offset()?.unwrap_or(u64::MAX).min(storage.size());
        let tail = end.saturating_sub(Trailer::SIZE as u64 + MAX_PADDING)..end;
        let fault = match find_trailer(storage, tail)? {
            Some((bytes, offset)) => match Trailer::parse(&bytes, offset) {
                Ok(trailer) if has_separator_at(storage, trailer.program_size)? => {
                    return Ok(Self::Pack { trailer, end: offset });
                }
                // Something was put into the program, which has moved all that follows.
                Ok(_) => Some(REWRITTEN),
                Err(fault) => Some(fault),
            },
            None => None,
        };
        let size = program.described_size()?;
        if has_separator_at(storage, size)? {
            return broken(fault.unwrap_or(CUT_OFF), Some(size));
        }
        if let Some(fault) = fault {
            return broken(fault, None);
        }
        for gap in program.gaps()? {
            if find_trailer(storage, gap)?.is_some() {
                return broken(REWRITTEN, Some(storage.size()));
            }
        }
        Ok(Self::None)
    }
}

/// The trailer that only zeros follow in `range`, and its offset.
fn find_trailer(
    storage: &Storage,
    mut range: Range<u64>,
) -> Result<Option<([u8; Trailer::SIZE], u64)>> {
    let mut buffer = [0; 4096];
    while range.end - range.start >= Trailer::SIZE as u64 {
        let count = (range.end - range.start).min(buffer.len() as u64) as usize;
        let tail = &mut buffer[..count];
        storage.read_exact_at(tail, range.end - count as u64)?;
        match tail.iter().rev().take_while(|&&byte| byte == 0).count() {
            0 => {
                let bytes = tail.last_chunk().filter(|bytes| bytes.ends_with(Trailer::MAGIC));
                return Ok(bytes.map(|&bytes| (bytes, range.end - Trailer::SIZE as u64)));
            }
            zeros => range.end -= zeros as u64,
        }
    }
    Ok(None)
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
