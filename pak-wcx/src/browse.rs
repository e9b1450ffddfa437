//! Listing, testing and extracting. A host steps through the items, and decides on each in turn.

use std::io::{self, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;
use std::{fs, vec};

use pak_base::sys::Draft;
use pak_core::name::to_path;
use pak_core::{ErrorKind, PakFile};

use crate::failure::{Code, OrCode, Result};
use crate::listing::{self, Item};
use crate::progress::{Interruption, ProgressWriter, ReportProgress};

/// Whether the file is a BSTPAK archive, sound or not. A damaged one is claimed too, so that the
/// user hears that it is damaged.
pub(crate) fn is_archive(path: &Path) -> bool {
    use ErrorKind::{Damaged, NewerVersion, TooLarge, Truncated};
    let failure = PakFile::open(path).err().map(|error| error.kind());
    matches!(failure, None | Some(Damaged | NewerVersion | TooLarge | Truncated))
}

/// An open archive, and a place in its listing.
pub(crate) struct Browser {
    pak: PakFile,
    /// When the pack file last changed, in Unix seconds.
    mtime: i64,
    current: Option<Item>,
    rest: vec::IntoIter<Item>,
}

impl Browser {
    pub fn open(path: &Path) -> Result<Self> {
        let pak = PakFile::open(path).or_code(Code::CannotOpen)?;
        let modified = fs::metadata(path).and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
        let mtime = modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
        Ok(Self { rest: listing::items(&pak).into_iter(), current: None, mtime, pak })
    }

    pub fn path(&self) -> &Path {
        self.pak.path()
    }

    /// The items that [`advance`](Self::advance) has yet to reach.
    pub fn remaining(&self) -> &[Item] {
        self.rest.as_slice()
    }

    /// Steps to the next item. One without a time of its own is given the pack's, as a host has no
    /// way to show none.
    pub fn advance(&mut self) -> Option<Item> {
        self.current = self.rest.next();
        self.current.clone().map(|item| Item { mtime: item.mtime.or(Some(self.mtime)), ..item })
    }

    /// Checks the current item against its CRC.
    pub fn test(&self, report: ReportProgress<'_>) -> Result<()> {
        let item = self.current()?;
        if item.is_dir { Ok(()) } else { self.copy(item, io::sink(), report) }
    }

    /// Writes the current item to `destination`, which the host has chosen and asked about. A file
    /// there is replaced in one step, and after a failure is as it was.
    pub fn extract(&self, destination: &Path, report: ReportProgress<'_>) -> Result<()> {
        let item = self.current()?;
        // The host made `destination` from the name, which on Windows could be that of a device.
        to_path(Path::new(""), &item.name).or_code(Code::CannotCreate)?;
        if item.is_dir {
            return create_folder(destination);
        }
        let folder = destination.parent().ok_or(Code::CannotCreate)?;
        create_folder(folder)?;
        let out = Draft::beside(destination, item.is_executable).map_err(|_| Code::CannotCreate)?;
        self.copy(item, out.file(), report)?;
        if let Some(time) = self.pak.get(&item.name).and_then(|file| file.modified()) {
            out.file().set_modified(time).map_err(|_| Code::CannotWrite)?;
        }
        out.publish(destination).map_err(|_| Code::CannotCreate.into())
    }

    fn current(&self) -> Result<&Item> {
        Ok(self.current.as_ref().ok_or(Code::EndOfArchive)?)
    }

    fn copy(&self, item: &Item, out: impl Write, report: ReportProgress<'_>) -> Result<()> {
        // An empty file makes no report of its own, yet the user must be able to cancel among many.
        if report(&item.name, 0).is_break() {
            return Err(Code::Cancelled.into());
        }
        let mut out = ProgressWriter::new(out, &item.name, report);
        let Err(error) = self.pak.copy_to(&item.name, &mut out) else { return Ok(()) };
        let code = match (out.interruption(), error.kind()) {
            (Some(Interruption::Cancelled), _) => Code::Cancelled,
            (Some(Interruption::WriteFailed), _) => Code::CannotWrite,
            (None, ErrorKind::Io) => Code::CannotRead,
            (None, _) => Code::BadData,
        };
        Err(code.into())
    }
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|_| Code::CannotCreate.into())
}
