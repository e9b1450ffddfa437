//! The staging folder: where one call of the macro keeps its files, beside the compiler's output.
//!
//! It holds only real files and folders. A link there would let any tool that tidies, copies or
//! archives the target folder reach the user's own files.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pak_base::walk::is_cargo_target;

use crate::compiler::{Compiler, profile_folder};

/// An empty file. Writing it proves that the folder can be written.
const MARKER: &str = "in-use";

/// The date of everything staged. Cargo rebuilds a crate that depends on anything newer than the
/// start of its last build, and what the macro writes would always be. FAT starts in 1980.
pub(crate) fn long_ago() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(400_000_000)
}

/// A date that Cargo finds later than the start of this build, however coarse the file system's
/// clock is.
pub(crate) fn shortly() -> SystemTime {
    SystemTime::now() + Duration::from_secs(3)
}

pub(crate) struct Staging {
    /// The absolute path. It is text, so that it can go in a string literal.
    folder: String,
}

impl Staging {
    /// The folder for the crate's call with this number. `None` if there is nowhere to write.
    pub fn open(compiler: &Compiler, call_number: usize) -> Option<Self> {
        let folder = compiler.staging_folder()?.join(call_number.to_string());
        fs::create_dir_all(&folder).ok()?;
        let staging = Self { folder: folder.into_os_string().into_string().ok()? };
        staging.write(MARKER, b"").is_ok().then_some(staging)
    }

    pub fn folder(&self) -> &Path {
        Path::new(&self.folder)
    }

    /// A file that is there for as long as the folder is.
    pub fn marker(&self) -> PathBuf {
        self.path(MARKER).into()
    }

    /// Cargo's target folder, or its build folder if that is set apart.
    pub fn build_folder(&self) -> &Path {
        let output = self.folder().ancestors().nth(2).unwrap_or(self.folder());
        // Above a profile's folder there may be one for the `--target`.
        let above = profile_folder(output).into_iter().flat_map(Path::ancestors).take(3);
        above.filter(|folder| is_cargo_target(folder)).last().unwrap_or(output)
    }

    /// The path of the item `name` in this folder.
    pub fn path(&self, name: &str) -> String {
        format!("{}{}{name}", self.folder, std::path::MAIN_SEPARATOR)
    }

    /// Replaces whatever is called `name` by a small, backdated file.
    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let path = PathBuf::from(self.path(name));
        remove(&path)?;
        create(&path, contents, long_ago())
    }

    /// Removes the items whose names start with `prefix`.
    pub fn prune(&self, prefix: &str) {
        for entry in entries(self.folder()) {
            if entry.file_name().to_string_lossy().starts_with(prefix) {
                // What cannot be removed only takes up room.
                let _ = remove(&entry.path());
            }
        }
    }
}

/// The entries of `folder`, less any that cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Creates a file that must not exist, so that nothing is ever written through a link.
pub(crate) fn create(path: &Path, contents: &[u8], date: SystemTime) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(contents)?;
    file.set_modified(date)
}

/// Removes a file, a folder or a link, if there is one. No link is followed.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
}
