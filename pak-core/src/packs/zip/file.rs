//! What the central directory says of one file.

use pak_base::codec::Codec;
use pak_base::error::ErrorKind;
use pak_base::sys;
use rawzip::time::ZipDateTimeKind;
use rawzip::{CompressionMethod, ZipFileHeaderRecord};

use super::{deflate64, names};
use crate::read::{FileInfo, Method};

/// All that it takes to read one file.
#[derive(Clone, Copy)]
pub(super) struct ZipFile {
    pub info: FileInfo,
    /// `None` if it is not compressed.
    pub method: Option<Method>,
    pub stored_size: u64,
    /// Where its local header starts.
    pub offset: u64,
    /// The name that its local header must repeat.
    pub raw_name: names::Fingerprint,
}

impl ZipFile {
    /// `prefix` is how many bytes in front of the zip its offsets do not count.
    pub fn new(
        record: &ZipFileHeaderRecord<'_>,
        method: Option<Method>,
        archive_size: u64,
        prefix: u64,
    ) -> Self {
        let info = FileInfo {
            size: record.uncompressed_size_hint(),
            is_executable: record.mode().permissions() & 0o100 != 0,
            modified: match record.last_modified() {
                ZipDateTimeKind::Utc(time) => sys::from_unix_seconds(time.to_unix()),
                // A local time is of no use, since its time zone is not recorded.
                ZipDateTimeKind::Local(_) => None,
            },
            crc32: Some(record.crc32()),
            archive_size: Some(archive_size),
            ..FileInfo::default()
        };
        Self {
            info,
            method,
            stored_size: record.compressed_size_hint(),
            offset: record.local_header_offset().saturating_add(prefix),
            raw_name: names::Fingerprint::of(record.file_path().as_bytes()),
        }
    }
}

/// How a file is to be decoded, or why it cannot be, in words that follow its name.
pub(super) fn method(
    record: &ZipFileHeaderRecord<'_>,
) -> Result<Option<Method>, (ErrorKind, String)> {
    let (size, stored) = (record.uncompressed_size_hint(), record.compressed_size_hint());
    match record.compression_method() {
        _ if record.flags().is_encrypted() => {
            Err((ErrorKind::Unsupported, "is encrypted; zip it again without a password".into()))
        }
        // An empty file is never read, so its checksum is checked here.
        _ if size == 0 && record.crc32() != 0 => {
            Err((ErrorKind::Damaged, "is damaged: it is empty, yet has a checksum".into()))
        }
        // Some tools compress empty files too. There is no need to decode those.
        _ if size == 0 => Ok(None),
        CompressionMethod::DEFLATE => Ok(Some(Method::Codec(Codec::Deflate))),
        CompressionMethod::DEFLATE64 => Ok(Some(Method::Other(deflate64::decoder))),
        CompressionMethod::STORE if stored == size => Ok(None),
        CompressionMethod::STORE => {
            Err((ErrorKind::Damaged, "is damaged: it is not compressed, yet has two sizes".into()))
        }
        other => {
            let why = format!("is compressed by method {other}; zip it again with deflate");
            Err((ErrorKind::Unsupported, why))
        }
    }
}
