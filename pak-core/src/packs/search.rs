//! Finding the archives that are embedded in another file.

use std::path::Path;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::{Executable, Header};

use super::{PakFile, Storage};

/// How much of the file is searched at a time.
const WINDOW: usize = 64 << 10;
const MAX_ARCHIVES: usize = 4096;
/// A sound archive is skipped once found, but damaged ones can all point at one huge table.
/// Limiting their number keeps the search linear.
const MAX_DAMAGED: usize = 16;

impl PakFile {
    /// Finds the archives embedded in an executable, or in any other file, in order of offset.
    ///
    /// An archive is known by a header that matches its checksum. An inner error is such an archive
    /// that cannot be opened. A pack that is merely a file of a sound archive is not reported.
    /// One whose header is damaged, or that lies in a compressed executable, cannot be seen. The
    /// pack of a fused program comes last.
    ///
    /// This takes linear time and holds only the tables in memory. It gives up on a file with more
    /// than 4096 archives, or more than 16 that cannot be opened.
    pub fn find_in(path: impl AsRef<Path>) -> Result<Vec<Result<Self>>> {
        let storage = Storage::open_unpooled(path.as_ref())?;
        let mut found = search(&storage)?;
        // A program cannot find its pack without the trailer, however sound the pack is.
        if let (None | Some(Ok(_)), Err(error)) = (found.last(), Self::attached_to(&storage)) {
            found.push(Err(error));
        }
        Ok(found)
    }

    /// Whether the file at `path` starts as an executable does: ELF, PE, Mach-O or WebAssembly.
    ///
    /// A tool can tell by this whether to [`open`](Self::open) a file or to
    /// [search](Self::find_in) it. It is `false` for a file that cannot be read.
    pub fn is_executable(path: impl AsRef<Path>) -> bool {
        starts_as_executable(path.as_ref()).unwrap_or(false)
    }
}

fn starts_as_executable(path: &Path) -> Result<bool> {
    let mut start = [0; Executable::START];
    let filled = Storage::open_unpooled(path)?.fill_at(&mut start, 0)?;
    Ok(Executable::recognize(&start[..filled]).is_some())
}

fn search(storage: &Storage) -> Result<Vec<Result<PakFile>>> {
    let (mut found, mut damaged, mut from) = (Vec::new(), 0, 0);
    let mut window = vec![0; WINDOW];
    while let Some((start, bytes)) = next_header(storage, from, &mut window)? {
        let opened = match Header::parse(bytes, storage.size() - start) {
            Ok(header) => PakFile::at(storage, start, header)?,
            Err(fault) => Err(fault),
        };
        // The length of a damaged archive may be wrong, and skipping it could hide a sound one.
        from = start + opened.as_ref().map_or(1, PakFile::size);
        damaged += usize::from(opened.is_err());
        found.push(opened.map_err(|fault| fault.embedded_in(storage.path(), start)));

        if damaged > MAX_DAMAGED {
            let why = format!("holds more than {MAX_DAMAGED} archives that cannot be opened");
            return Err(Error::about(ErrorKind::Damaged, storage.path(), &why));
        }
        if found.len() > MAX_ARCHIVES {
            let why = format!("holds more than {MAX_ARCHIVES} archives, which is the limit");
            return Err(Error::about(ErrorKind::TooLarge, storage.path(), &why));
        }
    }
    Ok(found)
}

/// The offset and the bytes of the first header from `from` on that matches its checksum.
fn next_header<'w>(
    storage: &Storage,
    mut from: u64,
    window: &'w mut [u8],
) -> Result<Option<(u64, &'w [u8])>> {
    while storage.size() - from >= Header::SIZE as u64 {
        let filled = (storage.size() - from).min(window.len() as u64) as usize;
        storage.read_exact_at(&mut window[..filled], from)?;
        if let Some(at) = window[..filled].windows(Header::SIZE).position(Header::is_sealed) {
            return Ok(Some((from + at as u64, &window[at..][..Header::SIZE])));
        }
        // The windows overlap, since a header may lie across the edge.
        from += (filled - (Header::SIZE - 1)) as u64;
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::storage::counting;

    #[test]
    fn forged_headers_cannot_multiply_the_reading() {
        let size = 4 << 20;
        let mut bytes = vec![0; size];
        for start in (0..size / 2).step_by(Header::SIZE) {
            let length = (size - start) as u64;
            let header = Header {
                count: 50_000,
                layout: pak_base::format::RowLayout { row_size: 40, has_codecs: false },
                align_log2: 0,
                length,
                table_crc: 0,
            };
            bytes[start..][..Header::SIZE].copy_from_slice(&header.encode());
        }
        let (storage, bytes_read) = counting(bytes);
        assert_eq!(search(&storage).unwrap_err().kind(), ErrorKind::Damaged);
        assert!(bytes_read() < 2 * size, "read {} bytes", bytes_read());
    }
}
