//! The archive that the last build staged. It is the macro's only cache.
//!
//! An unchanged file is copied from it as it is stored, which saves taking its CRC and compressing
//! it again. A file counts as unchanged only if the file system vouches for that, or if its bytes
//! equal those in the archive. No digest of its contents is trusted for that.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use pak_base::codec::Decoder;
use pak_base::error::{Context, Result};
use pak_base::format::Extent;
use pak_base::progress::Meter;
use pak_base::write::{CopySource, Writer};

use super::ledger::Ledger;
use crate::staging::long_ago;

const COMPARE_SIZE: u64 = 128 << 10;

pub(super) struct Previous {
    pub ledger: Ledger,
    path: PathBuf,
    file: File,
}

impl Previous {
    /// Opens the archive that `ledger` describes. `None` if it is gone or has been written to.
    pub fn open(ledger: Ledger, path: PathBuf) -> Option<Self> {
        let file = File::open(&path).ok()?;
        let metadata = file.metadata().ok()?;
        let is_untouched =
            metadata.len() == ledger.archive_size && metadata.modified().ok()? == long_ago();
        is_untouched.then_some(Self { ledger, path, file })
    }

    /// Whether the file at `path` starts with exactly the bytes at `extent`, once decoded. The
    /// caller has compared their sizes.
    pub fn has_same_bytes(&self, extent: Extent, path: &Path) -> io::Result<bool> {
        let Extent { codec, size, crc, .. } = extent;
        let stored = stored_bytes(&self.file, extent)?;
        let mut old: Box<dyn Read> = match codec {
            Some(codec) => Box::new(
                Decoder::new(codec, BufReader::new(stored), size, crc).map_err(io::Error::other)?,
            ),
            None => Box::new(stored),
        };
        let mut new = File::open(path)?;

        let piece = size.min(COMPARE_SIZE) as usize;
        let (mut old_bytes, mut new_bytes) = (vec![0; piece], vec![0; piece]);
        let mut remaining = size;
        while remaining > 0 {
            let count = remaining.min(COMPARE_SIZE) as usize;
            old.read_exact(&mut old_bytes[..count])?;
            new.read_exact(&mut new_bytes[..count])?;
            if old_bytes[..count] != new_bytes[..count] {
                return Ok(false);
            }
            remaining -= count as u64;
        }
        Ok(true)
    }
}

impl CopySource for Previous {
    fn copy_stored(
        &self,
        writer: &mut Writer<'_>,
        _name: &str,
        extent: Extent,
        _meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        let mut bytes = stored_bytes(&self.file, extent).context("read", &self.path)?;
        let copy = writer.append(&mut |buffer| bytes.read(buffer).context("read", &self.path))?;
        if copy.stored != extent.stored {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof)).context("read", &self.path);
        }
        writer.keep(Extent { offset: copy.offset, ..extent })
    }
}

/// A reader of the bytes at `extent` in `archive`, as they are stored.
pub(super) fn stored_bytes(mut archive: &File, extent: Extent) -> io::Result<Take<&File>> {
    archive.seek(SeekFrom::Start(extent.offset))?;
    Ok(archive.take(extent.stored))
}
