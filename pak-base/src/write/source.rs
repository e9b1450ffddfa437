//! The rows of an archive that is yet to be written, and where their bytes come from.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::writer::Writer;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::format::Extent;
use crate::progress::Meter;

/// A file or an empty folder that will have a row in the table.
pub struct Row<'a> {
    /// Its name in the archive.
    pub name: &'a str,
    /// Unix seconds, or 0 for none.
    pub mtime: i64,
    /// Whether the file has an executable bit.
    pub is_executable: bool,
    /// Where its bytes come from.
    pub source: Source<'a>,
}

/// Where the bytes of a [`Row`] come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// An empty folder has none.
    EmptyFolder,
    /// They are here in the archive that is being appended to, and stay there.
    InPlace(Extent),
    /// They are known to be those of this earlier row, so they need not be read.
    SameAs(usize),
    /// They are here in another archive, and are copied as they are stored.
    Copy(&'a dyn CopySource, Extent),
    /// They are read and stored uncompressed.
    Plain(NewFile<'a>),
    /// They are read and compressed, unless that saves too little.
    Compress(NewFile<'a>),
}

/// An archive from which stored bytes can be copied.
pub trait CopySource {
    /// Adds the file `name`, which is at `extent`, to `writer`. Returns where the copy is.
    fn copy_stored(
        &self,
        writer: &mut Writer<'_>,
        name: &str,
        extent: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<Extent>;
}

/// A file that is not in any archive yet.
#[derive(Clone, Copy)]
pub struct NewFile<'a> {
    /// The name that patterns and progress reports see.
    pub name: &'a str,
    /// Where its bytes are.
    pub input: Input<'a>,
    /// Its size when it was listed. Any other size when it is read is an error.
    pub size: u64,
}

/// Where the bytes of a [`NewFile`] are.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// In a file on disk.
    Path(&'a Path),
    /// In memory.
    Bytes(&'a [u8]),
    /// Behind a reader, as those of a file in a zip are.
    Stream(&'a OpenStream),
}

/// Starts reading a file's bytes. It may be called more than once, and on any thread.
pub type OpenStream = dyn Fn() -> Result<Box<dyn Read>> + Send + Sync;

impl<'a> NewFile<'a> {
    /// What errors call it.
    pub(super) fn path(&self) -> &'a Path {
        match self.input {
            Input::Path(path) => path,
            Input::Bytes(_) | Input::Stream(_) => Path::new(self.name),
        }
    }

    pub(super) fn open(&self) -> Result<Box<dyn Read + 'a>> {
        Ok(match self.input {
            Input::Bytes(bytes) => Box::new(bytes),
            Input::Stream(open) => open()?,
            // One byte more than expected shows that the file grew, without reading it forever.
            Input::Path(path) => {
                Box::new(File::open(path).context("read", path)?.take(self.size.saturating_add(1)))
            }
        })
    }

    /// Adds it to `writer` uncompressed, and tells `report` the length of each piece.
    pub(super) fn add_to(
        &self,
        writer: &mut Writer<'_>,
        report: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Extent> {
        let mut reader = self.open()?;
        let extent = writer.add(&mut |buffer| {
            let count = loop {
                match reader.read(buffer) {
                    Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                    other => break other.map_err(|cause| self.read_error(cause))?,
                }
            };
            report(count)?;
            Ok(count)
        })?;
        self.check_size(extent.size)?;
        Ok(extent)
    }

    /// A stream's own error already names the file and says what is wrong with it.
    pub(super) fn read_error(&self, cause: std::io::Error) -> Error {
        cause.downcast().unwrap_or_else(|cause| Error::io("read", self.path(), &cause))
    }

    pub(super) fn check_size(&self, found: u64) -> Result<()> {
        if found == self.size { Ok(()) } else { Err(self.changed()) }
    }

    pub(super) fn changed(&self) -> Error {
        Error::about(ErrorKind::Io, self.path(), "changed while it was being packed; try again")
    }
}
