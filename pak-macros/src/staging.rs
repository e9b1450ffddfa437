//! The folder beside the compiler's output in which one use of the macro keeps its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::compiler::Compiler;

/// The date of everything staged. Cargo rebuilds a crate that depends on anything newer than the
/// start of its last build, and what the macro writes would always be. FAT starts in 1980.
pub(crate) fn long_ago() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(400_000_000)
}

pub(crate) struct Staging {
    /// Absolute, and text, so that it fits in a string literal.
    folder: String,
}

impl Staging {
    /// The folder of the crate's `ordinal`th use. `None` if there is nowhere to write.
    pub fn open(compiler: &Compiler, ordinal: usize) -> Option<Self> {
        let folder = compiler.staging_folder()?.join(ordinal.to_string());
        fs::create_dir_all(&folder).ok()?;
        let staging = Self { folder: folder.into_os_string().into_string().ok()? };
        staging.write("writable", b"").is_ok().then_some(staging)
    }

    pub fn folder(&self) -> &Path {
        Path::new(&self.folder)
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}{}{name}", self.folder, std::path::MAIN_SEPARATOR)
    }

    /// Replaces whatever is called `name` by a small, backdated file.
    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = PathBuf::from(self.path(name));
        remove(&path)?;
        // `create_new` would fail on a link, not follow it.
        let mut file = File::create_new(path)?;
        io::Write::write_all(&mut file, contents)?;
        file.set_modified(long_ago())
    }

    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let wanted =
            entries.filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix));
        wanted.map(|entry| entry.path())
    }

    /// Removes what starts with `prefix`.
    pub fn prune(&self, prefix: &str) {
        for path in self.starting_with(prefix) {
            // What cannot be removed only takes up room.
            let _ = remove(&path);
        }
    }
}

/// Removes a file, a folder or a link, if there is one. Links here point at the user's files, and
/// neither call follows one.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
}
