//! The ledger: a file beside the staged archive that says what is in it, and where that came from.
//!
//! It lets the next build tell which assets are unchanged, mostly without opening them.

use std::time::UNIX_EPOCH;

use pak_base::codec::Codec;
use pak_base::format::Extent;
use pak_base::sys::Stat;

use crate::digest::Digest;

pub(super) struct Ledger {
    /// The digest in the archive's file name.
    pub archive_digest: Digest,
    pub archive_size: u64,
    /// One for each row of the archive's table, so they are sorted by name.
    pub entries: Vec<Entry>,
}

/// One file or empty folder.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub name: String,
    pub is_dir: bool,
    pub is_executable: bool,
    /// The modification time as the archive records it.
    pub mtime: i64,
    /// The file's [`version`] when it was read. With `None`, it must be read again.
    pub version: Option<Digest>,
    /// `None` until the bytes are known to be in an archive.
    pub stored: Option<Stored>,
}

/// A file's bytes in an archive.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stored {
    pub extent: Extent,
    /// The digest of the bytes as they are stored, which may be compressed.
    pub digest: Digest,
}

impl Entry {
    /// Whether the two would have the same row in an archive's table.
    pub fn has_same_row(&self, other: &Self) -> bool {
        (self.is_dir, self.is_executable, self.mtime, self.stored)
            == (other.is_dir, other.is_executable, other.mtime, other.stored)
            && self.name == other.name
    }

    /// Appends everything but the version, which is the only part that depends on the machine.
    pub fn encode_row(&self, out: &mut Vec<u8>) {
        let Stored { extent, digest } = self.stored.unwrap_or_default();
        let is_compressed = extent.codec.is_some();
        out.extend_from_slice(&[self.is_dir as u8, self.is_executable as u8, is_compressed as u8]);
        out.extend_from_slice(&self.mtime.to_le_bytes());
        out.extend_from_slice(&extent.offset.to_le_bytes());
        out.extend_from_slice(&extent.stored.to_le_bytes());
        out.extend_from_slice(&extent.size.to_le_bytes());
        out.extend_from_slice(&extent.crc.to_le_bytes());
        out.extend_from_slice(&digest.0.to_le_bytes());
        out.extend_from_slice(&(self.name.len() as u32).to_le_bytes());
        out.extend_from_slice(self.name.as_bytes());
    }

    fn decode(bytes: &mut &[u8], codec: Option<Codec>) -> Option<Self> {
        let version = u128::from_le_bytes(take(bytes)?);
        let [is_dir, is_executable, is_compressed] = take(bytes)?;
        let mtime = i64::from_le_bytes(take(bytes)?);
        let extent = Extent {
            offset: u64::from_le_bytes(take(bytes)?),
            stored: u64::from_le_bytes(take(bytes)?),
            size: u64::from_le_bytes(take(bytes)?),
            crc: u32::from_le_bytes(take(bytes)?),
            codec: if is_compressed == 1 { codec } else { None },
        };
        let digest = Digest(u128::from_le_bytes(take(bytes)?));
        let name_size = u32::from_le_bytes(take(bytes)?);
        let name;
        (name, *bytes) = bytes.split_at_checked(name_size as usize)?;
        Some(Self {
            name: String::from_utf8(name.to_vec()).ok()?,
            is_dir: is_dir == 1,
            is_executable: is_executable == 1,
            mtime,
            version: (version != 0).then_some(Digest(version)),
            stored: Some(Stored { extent, digest }),
        })
    }
}

impl Ledger {
    /// The file's contents. It starts with the `options` that the archive was packed with, and
    /// ends with a digest of all the rest.
    pub fn encode(&self, options: &str) -> Vec<u8> {
        let mut bytes = options.as_bytes().to_vec();
        bytes.extend_from_slice(&self.archive_digest.0.to_le_bytes());
        bytes.extend_from_slice(&self.archive_size.to_le_bytes());
        for entry in &self.entries {
            bytes.extend_from_slice(&entry.version.unwrap_or_default().0.to_le_bytes());
            entry.encode_row(&mut bytes);
        }
        bytes.extend_from_slice(&Digest::of(&bytes).0.to_le_bytes());
        bytes
    }

    /// `None` if `bytes` are damaged, or were written under other `options`.
    pub fn decode(bytes: &[u8], options: &str, codec: Option<Codec>) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        if Digest::of(body).0.to_le_bytes() != *checksum {
            return None;
        }
        let mut rest = body.strip_prefix(options.as_bytes())?;
        let archive_digest = Digest(u128::from_le_bytes(take(&mut rest)?));
        let archive_size = u64::from_le_bytes(take(&mut rest)?);
        let mut entries = Vec::new();
        while !rest.is_empty() {
            entries.push(Entry::decode(&mut rest, codec)?);
        }
        Some(Self { archive_digest, archive_size, entries })
    }
}

/// Takes the first `N` bytes off `bytes`.
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let first;
    (first, *bytes) = bytes.split_first_chunk()?;
    Some(*first)
}

/// A digest of a file's identity, size and times, which any later change to the file alters.
///
/// It rests on the change time, which no program can set. Windows has none that can be trusted, so
/// there no file has a version, and each is read on every build.
pub(super) fn version(stat: &Stat) -> Option<Digest> {
    let ((device, inode), (seconds, nanoseconds)) = (stat.identity?, stat.changed?);
    // Some file systems report the creation time as the change time, so this counts as well.
    let modified = stat.modified?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let digest = Digest::START.with((device as u128) << 64 | inode as u128);
    let digest = digest.with((seconds as u128) << 64 | nanoseconds as u128);
    Some(digest.with(stat.size as u128).with(modified))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_ledger_with_the_same_options_is_read() {
        let codec = Some(Codec::Zstd);
        let extent = Extent { offset: 32, stored: 5, size: 9, crc: 7, codec };
        let entries = vec![Entry {
            name: "é".to_owned(),
            is_dir: false,
            is_executable: true,
            mtime: -1,
            version: Some(Digest(3)),
            stored: Some(Stored { extent, digest: Digest(4) }),
        }];
        let ledger = Ledger { archive_digest: Digest(1), archive_size: 2, entries };
        let bytes = ledger.encode("ours\n");
        assert!(Ledger::decode(&bytes, "ours\n", codec).unwrap().entries == ledger.entries);
        assert!(Ledger::decode(&bytes, "mine\n", codec).is_none());
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [&flipped, &bytes[..at]] {
                assert!(Ledger::decode(damaged, "ours\n", codec).is_none());
            }
        }
    }
}
