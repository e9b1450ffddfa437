//! A file or an empty folder, wherever it is.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use pak_core::{Descriptor, Editor, Metadata, PakFile};

use crate::failure::{Failure, Result};
use crate::names;
use crate::output::quoted;
use crate::zip::Zip;

/// A whole tree, by stored name.
pub type Leaves<'a> = BTreeMap<String, Leaf<'a>>;

/// Fills a buffer with a file's next bytes.
type Pump<'a> = Box<dyn FnMut(&mut [u8]) -> Result + 'a>;

#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    EmptyFolder,
    Packed(&'a PakFile, Descriptor<'a>),
    Zipped { zip: &'a Zip, name: &'a str, metadata: &'a Metadata },
    Loose { path: &'a Path, size: u64, is_executable: Option<bool> },
}

impl<'a> Leaf<'a> {
    pub fn packed(pack: &'a PakFile, row: Descriptor<'a>) -> Self {
        if row.is_dir() { Self::EmptyFolder } else { Self::Packed(pack, row) }
    }

    pub fn loose(path: &'a Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(|cause| Failure::unreadable(path, cause))?;
        if metadata.is_dir() {
            return Ok(Self::EmptyFolder);
        }
        #[cfg(unix)]
        let is_executable = Some(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0);
        #[cfg(not(unix))]
        let is_executable = None;
        Ok(Self::Loose { path, size: metadata.len(), is_executable })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::EmptyFolder)
    }

    /// `None` where there is no such bit.
    pub fn is_executable(&self) -> Option<bool> {
        match self {
            Self::EmptyFolder => None,
            Self::Packed(_, row) => Some(row.is_executable()),
            Self::Zipped { metadata, .. } => Some(metadata.is_executable()),
            Self::Loose { is_executable, .. } => *is_executable,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::EmptyFolder => 0,
            Self::Packed(_, row) => row.size(),
            Self::Zipped { metadata, .. } => metadata.size(),
            Self::Loose { size, .. } => *size,
        }
    }

    /// The name that it would hide, if it lay at `name` in a patch.
    pub fn removes(&self, name: &str) -> Option<String> {
        let (folder, base) = names::split(name);
        let hidden = base.strip_prefix(names::REMOVAL)?;
        (!self.is_folder() && self.size() == 0).then(|| format!("{folder}{hidden}"))
    }

    pub fn open(&self) -> Result<Pump<'a>> {
        fn fill<'a>(mut file: impl Read + 'a, path: &'a Path) -> Pump<'a> {
            Box::new(move |buffer| {
                file.read_exact(buffer).map_err(|cause| Failure::unreadable(path, cause))
            })
        }
        Ok(match *self {
            Self::EmptyFolder => fill(io::empty(), Path::new("")),
            Self::Packed(pack, row) => fill(pack.open_file(row.name())?, pack.path()),
            Self::Zipped { zip, name, .. } => fill(zip.resolver.open(name)?, &zip.path),
            Self::Loose { path, .. } => {
                fill(File::open(path).map_err(|cause| Failure::unreadable(path, cause))?, path)
            }
        })
    }

    /// Puts it into a pack. `name` is the one that it has where it is.
    pub fn add_to(&self, editor: &mut Editor<'_>, name: &str) -> Result {
        Ok(match self {
            Self::EmptyFolder => editor.add_empty_dir(name),
            Self::Packed(pack, _) => editor.add_packed(name, pack),
            Self::Zipped { zip, .. } => {
                let why =
                    "is a zip file, which cannot be copied from; unpack it, and give the folder";
                return Err(Failure::Error(format!("{} {why}", quoted(&zip.path))));
            }
            Self::Loose { path, .. } => editor.add_path(name, path),
        }?)
    }
}
