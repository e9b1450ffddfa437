//! Where an archive's bytes go.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use crate::sys;

/// Bytes that can be written and read back at any offset.
pub trait Store {
    /// Fills `buffer` from `offset`.
    fn read_exact_at(&mut self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    /// Writes all of `bytes` at `offset`, growing the store if need be.
    fn write_all_at(&mut self, bytes: &[u8], offset: u64) -> io::Result<()>;
    /// Ends the store at `length`.
    fn truncate(&mut self, length: u64) -> io::Result<()>;

    /// Returns once all that was written would survive a power cut.
    fn sync(&mut self) -> io::Result<()>;
}

impl Store for &File {
    fn read_exact_at(&mut self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let complete = sys::fill_at(self, buffer, offset)? == buffer.len();
        if complete { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn write_all_at(&mut self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.seek(SeekFrom::Start(offset))?;
        self.write_all(bytes)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.set_len(length)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.sync_all()
    }
}

impl Store for Vec<u8> {
    fn read_exact_at(&mut self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }

    fn write_all_at(&mut self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut cursor = io::Cursor::new(self);
        cursor.set_position(offset);
        cursor.write_all(bytes)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        Vec::truncate(self, length as usize);
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }
}
