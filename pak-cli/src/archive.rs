//! One archive that a verb reads. Only this module tells a pack from a zip file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use pak_core::{Descriptor, Listing, Metadata, Mount, PakFile, Resolver};

use crate::failure::{Failure, Result};
use crate::output::{self, quoted};
use crate::progress;

/// A pack, a zip file, or one of the archives in an executable.
pub struct Archive {
    /// Its place among the archives of its file, from 1.
    pub number: usize,
    pub path: PathBuf,
    pub mount: Mount,
    /// It has `mount` alone, so the command shows what a program would see.
    pub resolver: Resolver,
    table: Table,
}

enum Table {
    Pack(PakFile),
    Zip(Listing),
}

/// A file or an empty folder.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub is_dir: bool,
    pub size: u64,
    pub crc32: Option<u32>,
    pub is_executable: bool,
    /// In Unix seconds.
    pub mtime: Option<i64>,
    /// Where and how its bytes are stored, which only a pack tells.
    pub stored: Option<Descriptor<'a>>,
}

impl Archive {
    pub fn from_pack(number: usize, pack: PakFile) -> pak_core::Result<Self> {
        let (path, mount) = (pack.path().to_owned(), Mount::pack(pack.clone()));
        let resolver = Resolver::builder().mount(mount.clone()).build()?;
        Ok(Self { number, path, mount, resolver, table: Table::Pack(pack) })
    }

    /// Opens a file that is known to be no pack, and warns of each entry that a mount leaves out.
    pub fn open_zip(path: &Path) -> pak_core::Result<Self> {
        let mount = Mount::path(path);
        let resolver = Resolver::builder().mount(mount.clone()).build()?;
        resolver.problems().iter().for_each(output::warn);
        let table = Table::Zip(Listing::new(&resolver)?);
        Ok(Self { number: 1, path: path.to_owned(), mount, resolver, table })
    }

    /// The BSTPAK archive that it is, for the facts that only that format records.
    pub fn pack(&self) -> Option<&PakFile> {
        match &self.table {
            Table::Pack(pack) => Some(pack),
            Table::Zip(_) => None,
        }
    }

    /// Where in its file it starts.
    pub fn offset(&self) -> u64 {
        self.pack().map_or(0, PakFile::offset)
    }

    /// What messages call it.
    pub fn label(&self) -> String {
        match self.offset() {
            0 => quoted(&self.path),
            _ => format!("archive {} of {}", self.number, quoted(&self.path)),
        }
    }

    /// Its files and empty folders, in bytewise order.
    pub fn entries(&self) -> Box<dyn Iterator<Item = Entry<'_>> + '_> {
        match &self.table {
            Table::Pack(pack) => Box::new(pack.descriptors().map(Entry::packed)),
            Table::Zip(listing) => Box::new(listing.iter().map(Entry::listed)),
        }
    }

    /// Its files, in bytewise order.
    pub fn files(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries().filter(|entry| !entry.is_dir)
    }

    /// Checks every file, and returns one failure for each that is damaged.
    pub fn find_damage(&self) -> Result<Vec<Failure>> {
        let Table::Pack(pack) = &self.table else { return self.read_every_file() };
        let damage = pack.find_damage(progress::bar("Verifying"))?;
        Ok(damage.into_iter().map(Failure::from).collect())
    }

    /// Reading a file to its end checks its CRC.
    fn read_every_file(&self) -> Result<Vec<Failure>> {
        let total = self.files().map(|file| file.size).fold(0, u64::saturating_add);
        let (mut report, mut done) = (progress::reporter("Verifying"), 0);
        let (mut damage, mut buffer) = (Vec::new(), vec![0; 256 << 10]);
        for Entry { name, .. } in self.files() {
            let mut file = match self.resolver.open(name) {
                Ok(file) => file,
                Err(error) => {
                    damage.push(error.into());
                    continue;
                }
            };
            loop {
                match file.read(&mut buffer) {
                    Ok(0) => break,
                    Ok(count) => done += count as u64,
                    Err(cause) => {
                        damage.push(Failure::unreadable(&self.path, cause));
                        break;
                    }
                }
                if report(name, done, total).is_break() {
                    return Err(Failure::Error(format!("cancelled at {}", quoted(name))));
                }
            }
        }
        Ok(damage)
    }
}

impl<'a> Entry<'a> {
    fn packed(row: Descriptor<'a>) -> Self {
        Self {
            name: row.name(),
            is_dir: row.is_dir(),
            size: row.size(),
            crc32: Some(row.crc32()),
            is_executable: row.is_executable(),
            mtime: row.mtime(),
            stored: Some(row),
        }
    }

    fn listed((name, metadata): (&'a str, &Metadata)) -> Self {
        let since_epoch = metadata.modified().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self {
            name,
            is_dir: metadata.is_dir(),
            size: metadata.size(),
            crc32: metadata.crc32(),
            is_executable: metadata.is_executable(),
            mtime: since_epoch.and_then(|duration| duration.as_secs().try_into().ok()),
            stored: None,
        }
    }
}
