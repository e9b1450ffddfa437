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
        let original = Original::of(&file, path)?;
        let handle = match Reservation::take() {
            Some(reservation) => Handle::Open(Arc::new(file), Some(Arc::new(reservation))),
            None => Handle::Pooled(PooledFile::new(file)),
        };
        Ok(Self::on_disk(handle, path, original))
    }

    /// Opens a file that stays open, and so stays readable if it is replaced or deleted.
    pub fn open_unpooled(path: &Path) -> Result<Self> {
        Self::file(Arc::new(sys::open_regular(path)?), path)
    }

    /// Reads from `file`, which stays open. Error messages call it `path`.
    pub fn file(file: Arc<File>, path: &Path) -> Result<Self> {
        let original = Original::of(&file, path)?;
        Ok(Self::on_disk(Handle::Open(file, None), path, original))
    }

    fn on_disk(handle: Handle, path: &Path, original: Original) -> Self {
        let id = digest(&(path, original.stat));
        let last_checked = Mutex::new(original.was_settled.then_some(original.stat));
        Self::new(OnDisk { handle, path: path.to_owned(), id, original, last_checked })
    }
}

struct OnDisk {
    handle: Handle,
    path: PathBuf,
    id: u64,
    original: Original,
    /// While the open file has this `Stat`, it is known to hold the original table.
    last_checked: Mutex<Option<Stat>>,
}

enum Handle {
    Open(Arc<File>, Option<Arc<Reservation>>),
    Pooled(PooledFile),
}

/// The file as it was when it was first opened, before any of it was read.
struct Original {
    stat: Stat,
    /// Whether any later change is certain to give the file another `Stat`.
    was_settled: bool,
    created: Option<SystemTime>,
    /// Where the archive's table is, and the CRC of those bytes.
    table: OnceLock<(Range<u64>, Option<u32>)>,
}

impl Original {
    fn of(file: &File, path: &Path) -> Result<Self> {
        let now = SystemTime::now();
        let metadata = file.metadata().context("read", path)?;
        let (stat, created) = (Stat::new(&metadata), metadata.created().ok());
        Ok(Self { stat, was_settled: stat.is_settled(now), created, table: OnceLock::new() })
    }

    /// Whether a file with this `stat` can only be the original, with no change since.
    fn is_unchanged(&self, stat: Stat) -> bool {
        stat == self.stat && stat.identity.is_some() && self.was_settled
    }

    /// Whether `file` holds the same archive.
    ///
    /// Times alone would be too strict, as `chmod` or an edit that only appends does no harm. An
    /// inode number would be too lax, as a new file often gets that of the one which it replaces.
    /// The table has every file's offset, size and CRC, so it decides.
    fn is_archive_in(&self, file: &File) -> io::Result<bool> {
        let metadata = file.metadata()?;
        let stat = Stat::new(&metadata);
        if metadata.created().ok() != self.created {
            return Ok(false);
        }
        Ok(match self.table.get() {
            Some((range, crc)) => self.is_unchanged(stat) || crc_of(file, range.clone())? == *crc,
            // The archive is still being opened.
            None => stat == self.stat,
        })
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
        let is_same = self.original.is_archive_in(&file).context("read", &self.path)?;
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
        self.original.stat.size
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
        self.original.table.get_or_init(|| (table, crc));
        Ok(())
    }

    fn check_not_overwritten(&self) -> Result<()> {
        let Some((table, crc)) = self.original.table.get() else { return Ok(()) };
        let (now, stat) = (SystemTime::now(), self.stat()?);
        if *lock(&self.last_checked) == stat {
            return Ok(());
        }
        // An edit only appends, so it leaves the old table where it was.
        if self.with_file(|file| crc_of(file, table.clone()))? != *crc {
            let why = "was overwritten while it was open; open it again, or refresh the resolver";
            return Err(Error::about(ErrorKind::Damaged, &self.path, why));
        }
        *lock(&self.last_checked) = stat.filter(|stat| stat.is_settled(now));
        Ok(())
    }

    fn keep_open(&self) -> Result<Option<Arc<File>>> {
        let Handle::Pooled(pooled) = &self.handle else { return Ok(None) };
        pooled.get(|| self.open_same_archive()).map(Some)
    }

    fn reopen(&self) -> Result<Option<Storage>> {
        let path = &self.path;
        let now = Stat::new(&fs::metadata(path).context("open", path)?);
        if self.original.is_unchanged(now) {
            return Ok(None);
        }
        let Handle::Open(file, reservation) = &self.handle else {
            return Storage::open(path).map(Some);
        };
        let is_same_file = now.identity.is_some() && now.identity == self.original.stat.identity;
        // A file that was edited in place needs no second descriptor.
        let file = if is_same_file { Arc::clone(file) } else { sys::open_regular(path)?.into() };
        let original = Original::of(&file, path)?;
        // The old storage is about to be dropped, so the new one takes over its reservation.
        Ok(Some(Storage::on_disk(Handle::Open(file, reservation.clone()), path, original)))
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
