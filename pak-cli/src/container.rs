//! What the reading verbs read: a pack file, or the archives in an executable.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use pak_core::{Descriptor, PakFile};

use crate::compare::Comparer;
use crate::failure::{Failure, Result};
use crate::leaf::Leaf;
use crate::output::{counted, quoted};
use crate::zip::Zip;

/// What a path looks like from its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Folder,
    /// An ELF, PE, Mach-O or WebAssembly file.
    Program,
    Zip,
    /// To be opened as a pack, whose error will say what is wrong with it.
    Other,
}

impl FileKind {
    pub fn of(path: &Path) -> Self {
        let mut magic = [0; 4];
        // Opening a pipe would wait for a writer.
        if path.is_file() {
            let _ = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
        }
        match &magic {
            b"\x7fELF" | [b'M', b'Z', ..] | b"\0asm" => Self::Program,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe] => Self::Program,
            b"PK\x03\x04" | b"PK\x05\x06" => Self::Zip,
            _ if path.is_dir() => Self::Folder,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct Container {
    /// A pack, or an executable with archives embedded in it
    #[arg(value_name = "PAK", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,

    /// Read only this archive of an executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    pub archive: Option<NonZeroUsize>,
}

/// An archive, or the failure to open it, and its place among those of its file.
pub struct Numbered<T = PakFile> {
    pub number: usize,
    pub pack: T,
}

impl Container {
    /// The zip file, if that is what it is. It counts as one archive.
    pub fn zip(&self) -> Result<Option<Zip>> {
        if FileKind::of(&self.path) != FileKind::Zip {
            return Ok(None);
        }
        self.check_choice(1)?;
        Zip::open(&self.path).map(Some)
    }

    /// The chosen archives, all of which must open.
    pub fn open(&self) -> Result<Vec<Numbered>> {
        let opened = |found: Numbered<pak_core::Result<_>>| {
            Ok(Numbered { number: found.number, pack: found.pack? })
        };
        self.survey()?.into_iter().map(opened).collect()
    }

    /// The chosen archives. There is at least one.
    pub fn survey(&self) -> Result<Vec<Numbered<pak_core::Result<PakFile>>>> {
        let all = match FileKind::of(&self.path) {
            FileKind::Program => PakFile::find_in(&self.path)?,
            _ => vec![Ok(PakFile::open(&self.path)?)],
        };
        self.check_choice(all.len())?;
        let is_chosen = |number| self.archive.is_none_or(|chosen| chosen.get() == number);
        let numbered = (1..).zip(all).map(|(number, pack)| Numbered { number, pack });
        Ok(numbered.filter(|archive| is_chosen(archive.number)).collect())
    }

    fn check_choice(&self, archives: usize) -> Result {
        let refuse = |why: &str| Err(Failure::Error(format!("{} {why}", quoted(&self.path))));
        match self.archive {
            _ if archives == 0 => refuse(
                "is an executable with no BSTPAK archive in it; a debug build may embed nothing, \
                 and the linker drops an archive that is never used",
            ),
            Some(number) if number.get() > archives => {
                refuse(&format!("has no archive {number}: it has {}", counted(archives, "archive")))
            }
            _ => Ok(()),
        }
    }

    /// What messages call one of its archives.
    pub fn label(&self, number: usize, pack: &PakFile) -> String {
        match pack.offset() {
            0 => quoted(&self.path),
            _ => format!("archive {number} of {}", quoted(&self.path)),
        }
    }
}

/// The `wanted` rows of several archives as one table. A name may repeat only with the same bytes.
pub fn unite(
    archives: &[Numbered],
    wanted: impl Fn(&str) -> bool,
) -> Result<BTreeMap<&str, (&Numbered, Descriptor<'_>)>> {
    let mut merged = BTreeMap::new();
    let mut comparer = Comparer::default();
    for archive in archives {
        for row in archive.pack.descriptors().filter(|row| wanted(row.name())) {
            let &mut (first, first_row) = merged.entry(row.name()).or_insert((archive, row));
            let (a, b) = (Leaf::packed(&first.pack, first_row), Leaf::packed(&archive.pack, row));
            if first.number != archive.number && !comparer.same_contents(&a, &b)? {
                return Err(Failure::Error(format!(
                    "{} differs between archives {} and {} of {}; choose one with --archive",
                    quoted(row.name()),
                    first.number,
                    archive.number,
                    quoted(archive.pack.path()),
                )));
            }
        }
    }
    Ok(merged)
}

/// The names of the files in `archives`.
pub fn file_names(archives: &[Numbered]) -> impl Iterator<Item = &str> {
    archives.iter().flat_map(|archive| archive.pack.files()).map(|file| file.name())
}
