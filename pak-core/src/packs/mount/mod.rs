//! Mounts of archives on disk and in memory.

mod archive;
mod fused;

use std::fs;
use std::path::Path;

use pak_base::error::Context;
use pak_base::sys;

pub(crate) use self::archive::OpenArchive;
use crate::layer::{Origin, OriginKind};
use crate::mount::{Input, Mount};
use crate::packs::Storage;

#[cfg(feature = "packs")]
impl Mount {
    /// The folder, pack or zip file at `path`. Its contents say which it is, not its extension.
    ///
    /// It must exist, unless the mount is [`optional`](Self::optional). Zip files need the `zip`
    /// feature. A relative path is taken from the working directory at the time of this call.
    ///
    /// A zip file may have something in front of it, as a self-extracting one does. A name in it that
    /// is not UTF-8 is read as code page 437. Of two files with one name, the later counts.
    ///
    /// # Errors
    ///
    /// A zip file cannot be mounted if it is encrypted, has a method of compression other than
    /// deflate and Deflate64, has a name like `../x`, has a damaged list of files, or has files that
    /// overlap. A file whose checksum is wrong, or whose two copies of its name differ, cannot be read.
    ///
    /// These entries are skipped, and [`problems`](crate::Resolver::problems) reports them: a
    /// symbolic link, a name that is not valid, an empty folder with the name of a file, and a name
    /// in which a backslash may be half of a character, as in Shift-JIS.
    ///
    /// If the archive is overwritten while it is mounted, reading is an error until the next refresh.
    /// A file that is read whole is checked against its checksum. For a part of a file, only the
    /// archive's table is compared. That misses damage to the bytes alone, and on Windows a copy with
    /// both the size and the modification time of the old archive.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self::folder_or_archive(path.as_ref())
    }

    fn folder_or_archive(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Input::FileOrFolder(path.clone())), move |loader, options| {
            if fs::metadata(&path).context("mount", &path)?.is_dir() {
                return loader.add_readable_folder(&path, options);
            }
            let archive = loader.open_archive(&path, OpenArchive::pack_or_zip_with_prefix)?;
            loader.add_archive(archive, options)
        })
    }

    /// An archive in memory, such as one that was downloaded: a pack, or with the `zip` feature a
    /// zip file. It is checked as one on disk is, and reading a file copies it out.
    pub fn archive(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::archive_in(Storage::memory(bytes, sys::random()))
    }

    fn archive_in(storage: Storage) -> Self {
        let origin = Origin::unique(OriginKind::Memory, "an archive in memory".to_owned());
        Self::new(None, move |loader, options| {
            let archive = OpenArchive::pack_or_zip_with_prefix(storage.clone())?;
            loader.add_archive(OpenArchive { origin: origin.clone(), ..archive }, options)
        })
    }
}
