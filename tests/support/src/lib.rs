//! Fixtures shared by this workspace's tests.

pub mod fake_program;
mod zip;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

pub use zip::{ZipEntry, zip, zip64};

/// A temporary folder, deleted when dropped. Every method panics on failure.
#[derive(Debug)]
pub struct Tree(tempfile::TempDir);

impl Tree {
    /// An empty folder.
    pub fn empty() -> Self {
        // macOS's own temporary folder is so deep that a socket's path would pass its 104 bytes.
        let parent = if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() };
        Self(tempfile::tempdir_in(parent).unwrap())
    }

    /// A folder holding these files. A name that ends in `/` is an empty folder.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self::empty();
        for (name, contents) in files {
            tree.write(name, contents);
        }
        tree
    }

    /// The folder's own path.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The path of `name` in the folder.
    pub fn join(&self, name: &str) -> PathBuf {
        name.split('/').filter(|s| !s.is_empty()).fold(self.path().into(), |path, s| path.join(s))
    }

    /// Writes a file, or a folder if `name` ends in `/`, and the folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.with_parents(name);
        if name.ends_with('/') { fs::create_dir_all(&path) } else { fs::write(&path, contents) }
            .unwrap();
        path
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.join(name)).unwrap()
    }

    /// Removes a file, a link, or a folder and its contents.
    pub fn remove(&self, name: &str) {
        let path = self.join(name);
        if path.is_file() { fs::remove_file(path) } else { fs::remove_dir_all(path) }.unwrap();
    }

    /// Renames a file or folder.
    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.join(from), self.with_parents(to)).unwrap();
    }

    /// Makes `name` a symbolic link to `target`.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.with_parents(name)).unwrap();
    }

    /// Sets the permission bits of `name`.
    #[cfg(unix)]
    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.join(name), std::os::unix::fs::PermissionsExt::from_mode(mode))
            .unwrap();
    }

    /// Every file with its bytes, and every empty folder with a `/` after its name.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let mut contents = BTreeMap::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let entries: Vec<_> =
                fs::read_dir(self.join(&folder)).unwrap().map(Result::unwrap).collect();
            if entries.is_empty() && !folder.is_empty() {
                contents.insert(folder.clone(), Vec::new());
            }
            for entry in entries {
                let name = format!("{folder}{}", entry.file_name().to_str().unwrap());
                if entry.path().is_dir() {
                    folders.push(name + "/");
                } else {
                    contents.insert(name, fs::read(entry.path()).unwrap());
                }
            }
        }
        contents
    }

    fn with_parents(&self, name: &str) -> PathBuf {
        let path = self.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

/// A command for a program that was built with the tests. Under an emulator it needs the emulator
/// too, which `BSTPAK_TEST_RUNNER` then names.
pub fn command(program: impl AsRef<Path>) -> Command {
    let Some(runner) = std::env::var_os("BSTPAK_TEST_RUNNER") else {
        return Command::new(program.as_ref());
    };
    let mut command = Command::new(runner);
    command.arg(program.as_ref());
    command
}

/// Sets the modification time of a file.
pub fn set_modified(path: &Path, time: SystemTime) {
    // Windows changes the time only of a file that is open for writing.
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

/// Asserts that `message` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(message: impl Display, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "expected {part:?} in: {message}");
    }
}
