//! An archive's bytes in a file, which is either kept open or shares the pool of open files.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys::{self, Stat, lock};

use super::Storage;
use super::pool::{PooledFile, Reservation};
use super::storage::Backend;
use crate::read::{CHUNK, digest};

impl Storage {
    /// Opens a file to be mounted. If many are open already, it may be closed between reads.
    pub fn open(path: &Path) -> Result<Self> {
        let file = sys::open_regular(path)?;
        let opened = Snapshot::of(&file).context("read", path)?;
        let handle = match Reservation::take() {
            Some(reservation) => Handle::Open(Arc::new(file), Some(Arc::new(reservation))),
            None => Handle::Pooled(PooledFile::new(file)),
        };
        Ok(Self::on_disk(handle, path, opened))
    }

    /// Opens a file that stays open, and so stays readable if it is replaced or deleted.
    pub fn open_unpooled(path: &Path) -> Result<Self> {
        Self::file(Arc::new(sys::open_regular(path)?), path)
    }

    /// Reads from `file`, which stays open. Error messages call it `path`.
    pub fn file(file: Arc<File>, path: &Path) -> Result<Self> {
        let opened = Snapshot::of(&file).context("read", path)?;
        Ok(Self::on_disk(Handle::Open(file, None), path, opened))
    }

    fn on_disk(handle: Handle, path: &Path, opened: Snapshot) -> Self {
        Self::new(OnDisk {
            handle,
            path: path.to_owned(),
            id: digest(&(path, opened.stat)),
            opened,
            table: OnceLock::new(),
            last_checked: Mutex::new(opened.settled()),
        })
    }
}

struct OnDisk {
    handle: Handle,
    path: PathBuf,
    id: u64,
    /// The file as it was before any of it was read.
    opened: Snapshot,
    /// Where the archive's table is, and the CRC of those bytes.
    table: OnceLock<(Range<u64>, Option<u32>)>,
    /// While the file has this `Stat`, it is known to hold that table.
    last_checked: Mutex<Option<Stat>>,
}

enum Handle {
    Open(Arc<File>, Option<Arc<Reservation>>),
    Pooled(PooledFile),
}

/// What the file system said of a file at one moment.
#[derive(Clone, Copy)]
struct Snapshot {
    stat: Stat,
    /// Whether any later change is certain to give the file another `Stat`.
    is_settled: bool,
}

impl Snapshot {
    fn of(file: &File) -> io::Result<Self> {
        let now = SystemTime::now();
        let stat = Stat::new(&file.metadata()?);
        Ok(Self { stat, is_settled: stat.is_settled(now) })
    }

    /// `stat`, if a file that has it later can be taken for unchanged.
    fn settled(self) -> Option<Stat> {
        self.is_settled.then_some(self.stat)
    }
}

impl OnDisk {
    fn with_file<T>(&self, read: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        match &self.handle {
            Handle::Open(file, _) => read(file),
            Handle::Pooled(pooled) => read(&*pooled.get(|| self.open_same_archive())?),
        }
        .context("read", &self.path)
    }

    /// Whether `file` holds the archive that was opened.
    ///
    /// Times alone would be too strict, as `chmod` or an edit that only appends does no harm. An
    /// inode number would be too lax, as a new file often gets that of the one which it replaces.
    /// The table has every file's offset, size and CRC, so it decides.
    fn is_archive_in(&self, file: &File) -> io::Result<bool> {
        let now = Snapshot::of(file)?;
        let Some((range, crc)) = self.table.get() else {
            // The archive is still being opened.
            return Ok(now.stat == self.opened.stat);
        };
        if *lock(&self.last_checked) == Some(now.stat) {
            return Ok(true);
        }
        let is_same = crc_of(file, range.clone())? == *crc;
        *lock(&self.last_checked) = now.settled().filter(|_| is_same);
        Ok(is_same)
    }

    /// Opens the file again after the pool has closed it.
    fn open_same_archive(&self) -> Result<File> {
        // The kind is not `NotFound`, which would tell a caller that there is no such asset.
        let gone = |how: &str| {
            let why = format!("has been {how} since it was mounted; refresh the resolver");
            Error::about(ErrorKind::Io, &self.path, &why)
        };
        let file = sys::open_regular(&self.path).map_err(|error| match error.kind() {
            ErrorKind::Io => error,
            _ => gone("removed"),
        })?;
        // Without an identity, another file could have the same `Stat`.
        lock(&self.last_checked).take_if(|stat| stat.identity.is_none());
        let is_same = self.is_archive_in(&file).context("read", &self.path)?;
        if is_same { Ok(file) } else { Err(gone("replaced")) }
    }
}

impl Backend for OnDisk {
    fn path(&self) -> &Path {
        &self.path
    }

    fn id(&self) -> u64 {
        self.id
    }

    fn size(&self) -> u64 {
        self.opened.stat.size
    }

    fn fill_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        self.with_file(|file| sys::fill_at(file, buffer, offset))
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(Some(Stat::new(&self.with_file(File::metadata)?)))
    }

    fn remember_table(&self, table: Range<u64>, bytes: Option<&[u8]>) -> Result<()> {
        let crc = match bytes {
            Some(bytes) => Some(crc32fast::hash(bytes)),
            None => self.with_file(|file| crc_of(file, table.clone()))?,
        };
        self.table.get_or_init(|| (table, crc));
        Ok(())
    }

    fn check_not_overwritten(&self) -> Result<()> {
        if self.with_file(|file| self.is_archive_in(file))? {
            return Ok(());
        }
        let why = "was overwritten while it was open; open it again, or refresh the resolver";
        Err(Error::about(ErrorKind::Damaged, &self.path, why))
    }

    fn keep_open(&self) -> Result<Option<Arc<File>>> {
        let Handle::Pooled(pooled) = &self.handle else { return Ok(None) };
        pooled.get(|| self.open_same_archive()).map(Some)
    }

    fn reopen(&self) -> Result<Option<Storage>> {
        let path = &self.path;
        let now = Stat::new(&fs::metadata(path).context("open", path)?);
        if now.identity.is_some() && self.opened.settled() == Some(now) {
            return Ok(None);
        }
        let Handle::Open(file, reservation) = &self.handle else {
            return Storage::open(path).map(Some);
        };
        let is_same_file = now.identity.is_some() && now.identity == self.opened.stat.identity;
        // A file that was edited in place needs no second descriptor.
        let file = if is_same_file { Arc::clone(file) } else { sys::open_regular(path)?.into() };
        let opened = Snapshot::of(&file).context("read", path)?;
        // The old storage is about to be dropped, so the new one takes over its reservation.
        Ok(Some(Storage::on_disk(Handle::Open(file, reservation.clone()), path, opened)))
    }
}

/// The CRC of a range of `file`, or `None` if the file ends too soon.
fn crc_of(file: &File, range: Range<u64>) -> io::Result<Option<u32>> {
    let (mut crc, mut chunk) = (crc32fast::Hasher::new(), Vec::new());
    for offset in range.clone().step_by(CHUNK) {
        chunk.resize((range.end - offset).min(CHUNK as u64) as usize, 0);
        if sys::fill_at(file, &mut chunk, offset)? < chunk.len() {
            return Ok(None);
        }
        crc.update(&chunk);
    }
    Ok(Some(crc.finalize()))
}
