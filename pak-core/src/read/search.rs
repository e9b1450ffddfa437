//! Finding the archives that are embedded in another file.

use std::path::Path;

use super::file::read_table;
use super::{PakFile, Storage};
use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::{FormatError, Header};

const WINDOW: usize = 64 << 10;
const MAX_ARCHIVES: usize = 4096;
/// A sound archive is skipped once found, but damaged ones can all point at one vast table.
/// Bounding their number keeps the search linear.
const MAX_DAMAGED: usize = 16;

impl PakFile {
    /// Finds the archives embedded in an executable, or in any other file, in order of offset.
    ///
    /// An archive is known by a header that matches its checksum. An inner error is such an archive
    /// that cannot be opened. A pack that is merely a file of a sound archive is not reported.
    /// One whose header is damaged, or that lies in a compressed executable, cannot be seen.
    ///
    /// This takes linear time and holds only the tables in memory. It gives up on a file with more
    /// than 4096 archives, or more than 16 that cannot be opened.
    pub fn find_in(path: impl AsRef<Path>) -> Result<Vec<Result<Self>>> {
        let path = path.as_ref();
        let storage = Storage::open(path)?;
        let read = |buffer: &mut [u8], offset| storage.read_exact_at(buffer, offset);
        Haystack { path, size: storage.size(), read: &read }
            .search(|start, header, rows| Self::new(storage.clone(), start, header, rows))
    }
}

struct Haystack<'a> {
    path: &'a Path,
    size: u64,
    /// Fills a buffer from an offset.
    read: &'a dyn Fn(&mut [u8], u64) -> Result<()>,
}

impl Haystack<'_> {
    /// Hands the offset, header and table of each sound archive to `open`.
    fn search<T>(&self, open: impl Fn(u64, Header, Vec<u8>) -> T) -> Result<Vec<Result<T>>> {
        let (mut found, mut damaged, mut from) = (Vec::new(), 0, 0);
        let mut window = vec![0; WINDOW];
        while let Some((start, bytes)) = self.next_header(from, &mut window)? {
            match self.examine(start, bytes)? {
                Ok((header, rows)) => {
                    from = start + header.length;
                    found.push(Ok(open(start, header, rows)));
                }
                Err(fault) => {
                    // Its length is not to be trusted: skipping that far could hide a sound one.
                    from = start + 1;
                    damaged += 1;
                    found.push(Err(fault.embedded_in(self.path, start)));
                }
            }
            if damaged > MAX_DAMAGED {
                let why = format!("holds more than {MAX_DAMAGED} archives that cannot be opened");
                return Err(Error::about(ErrorKind::Damaged, self.path, &why));
            }
            if found.len() > MAX_ARCHIVES {
                let why = format!("holds more than {MAX_ARCHIVES} archives, which is the limit");
                return Err(Error::about(ErrorKind::TooLarge, self.path, &why));
            }
        }
        Ok(found)
    }

    fn next_header<'w>(
        &self,
        mut from: u64,
        window: &'w mut [u8],
    ) -> Result<Option<(u64, &'w [u8])>> {
        while self.size - from >= Header::SIZE as u64 {
            let filled = (self.size - from).min(window.len() as u64) as usize;
            (self.read)(&mut window[..filled], from)?;
            if let Some(at) = window[..filled].windows(Header::SIZE).position(Header::is_sealed) {
                return Ok(Some((from + at as u64, &window[at..][..Header::SIZE])));
            }
            // The windows overlap, since a header may lie across the edge.
            from += (filled - (Header::SIZE - 1)) as u64;
        }
        Ok(None)
    }

    fn examine(&self, start: u64, bytes: &[u8]) -> Result<Result<(Header, Vec<u8>), FormatError>> {
        let header = match Header::parse(bytes, self.size - start) {
            Ok(header) => header,
            Err(fault) => return Ok(Err(fault)),
        };
        let read = |buffer: &mut [u8], offset| (self.read)(buffer, start + offset);
        Ok(read_table(&read, self.path, header)?.map(|rows| (header, rows)))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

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
        let total = Cell::new(0);
        let read = |buffer: &mut [u8], offset| {
            total.set(total.get() + buffer.len());
            buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
            Ok(())
        };
        let haystack = Haystack { path: Path::new("forged"), size: size as u64, read: &read };
        assert_eq!(haystack.search(|_, _, _| ()).unwrap_err().kind(), ErrorKind::Damaged);
        assert!(total.get() < 2 * size, "read {} bytes", total.get());
    }
}
