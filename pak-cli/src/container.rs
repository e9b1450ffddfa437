//! Opening a file that holds archives: a pack, a zip file or an executable.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use pak_core::{Difference, DifferenceKind, ErrorKind, Listing, Mount, PakFile, Resolver};

use crate::failure::{Failure, Result};
use crate::output::{counted, quoted};
use crate::zip::Zip;

#[derive(Debug, clap::Args)]
pub struct Container {
    /// A pack, a zip file, or an executable with archives in it
    #[arg(value_name = "PAK", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,

    /// Read only this archive of an executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    pub archive: Option<NonZeroUsize>,
}

/// What a container turned out to hold.
pub enum Opened<P = PakFile> {
    /// There is at least one, and only an executable has more.
    Packs(Vec<Numbered<P>>),
    Zip(Zip),
}

/// An archive, or the result of opening it, with its place among those of its file, from 1.
pub struct Numbered<P = PakFile> {
    pub number: usize,
    pub pack: P,
}

impl Container {
    /// Opens the archives whose files are to be read. It is an error if one is damaged.
    pub fn open(&self) -> Result<Opened> {
        let mut archives = match self.open_each()? {
            Opened::Packs(archives) => archives,
            Opened::Zip(zip) => return Ok(Opened::Zip(zip)),
        };
        // A fused program stands for its attached pack, as it does in `PakFile::open`.
        if let Some(Ok(fused)) = (archives.len() > 1).then(|| PakFile::open(&self.path)) {
            archives.retain(|it| it.pack.as_ref().is_ok_and(|it| it.offset() == fused.offset()));
        }
        let sound =
            archives.into_iter().map(|it| Ok(Numbered { number: it.number, pack: it.pack? }));
        sound.collect::<Result<_>>().map(Opened::Packs)
    }

    /// Opens every archive, or the one that `--archive` chooses. A damaged archive in an executable
    /// does not keep the others from being opened.
    pub fn open_each(&self) -> Result<Opened<pak_core::Result<PakFile>>> {
        let packs = match PakFile::open(&self.path) {
            pack if is_executable(&self.path) => {
                let mut packs = PakFile::find_in(&self.path)?;
                // The search passes over damage to the end of a fused program.
                if !pack.as_ref().is_err_and(is_foreign) && packs.iter().all(Result::is_ok) {
                    packs.extend(pack.err().map(Err));
                }
                // A self-extracting zip file starts with a program.
                if let Some(Ok(zip)) = packs.is_empty().then(|| Zip::open(&self.path)) {
                    return self.check_choice(1).map(|()| Opened::Zip(zip));
                }
                packs
            }
            Err(no_pack) if is_foreign(&no_pack) => {
                let zip = Zip::open(&self.path);
                let zip =
                    zip.map_err(|no_zip| if is_foreign(&no_zip) { no_pack } else { no_zip })?;
                return self.check_choice(1).map(|()| Opened::Zip(zip));
            }
            pack => vec![Ok(pack?)],
        };
        self.check_choice(packs.len())?;
        let is_chosen = |number| self.archive.is_none_or(|chosen| chosen.get() == number);
        let numbered = (1..).zip(packs).map(|(number, pack)| Numbered { number, pack });
        Ok(Opened::Packs(numbered.filter(|archive| is_chosen(archive.number)).collect()))
    }

    fn check_choice(&self, count: usize) -> Result {
        let refuse = |why: &str| Err(Failure::Error(format!("{} {why}", quoted(&self.path))));
        match self.archive {
            _ if count == 0 => refuse(
                "is an executable with no BSTPAK archive in it; a debug build may embed nothing, \
                 and the linker drops an archive that is never used",
            ),
            Some(number) if number.get() > count => {
                refuse(&format!("has no archive {number}: it has {}", counted(count, "archive")))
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

/// Whether the error says that a file is of another format, rather than damaged or unreadable.
fn is_foreign(error: &pak_core::Error) -> bool {
    error.kind() == ErrorKind::Foreign
}

/// Whether the file starts as an ELF, PE, WebAssembly or Mach-O file does.
pub fn is_executable(path: &Path) -> bool {
    let mut magic = [0; 4];
    // Only a regular file is opened, because opening a pipe would wait for a writer.
    let is_read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut magic)).is_ok();
    let is_mach_o = matches!(magic, [0xce | 0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe]);
    is_read && (is_mach_o || matches!(&magic, b"\x7fELF" | [b'M', b'Z', ..] | b"\0asm"))
}

/// For each name that `is_wanted`, the first of `archives` that has it. It is an
/// error if a later archive has other bytes under that name.
pub fn first_holders(
    archives: &[Numbered],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<BTreeMap<&str, &Numbered>> {
    let mut holders = BTreeMap::new();
    for archive in archives {
        let mut overlapping = BTreeMap::new();
        for row in archive.pack.descriptors().filter(|row| is_wanted(row.name())) {
            let first = *holders.entry(row.name()).or_insert(archive);
            if first.number != archive.number {
                overlapping.insert(first.number, first);
            }
        }
        overlapping.values().try_for_each(|first| check_agreement([first, archive], &is_wanted))?;
    }
    Ok(holders)
}

fn check_agreement(pair: [&Numbered; 2], is_wanted: impl Fn(&str) -> bool) -> Result {
    let [first, second] = pair.map(|archive| -> Result<Listing> {
        let resolver = Resolver::builder().mount(Mount::pack(archive.pack.clone())).build()?;
        let mut listing = Listing::new(&resolver)?;
        listing.retain(|name, _| is_wanted(name));
        Ok(listing)
    });
    let has_file = |name| pair.iter().any(|archive| archive.pack.get(name).is_some());
    let differences = first?.diff(&second?)?;
    let is_conflict = |it: &&Difference| it.kind() == DifferenceKind::Modified;
    let conflict =
        differences.iter().find(|it| is_conflict(it) || (it.is_dir() && has_file(it.name())));
    let Some(conflict) = conflict else { return Ok(()) };
    Err(Failure::Error(format!(
        "{} differs between archives {} and {} of {}; choose one with --archive",
        quoted(conflict.name()),
        pair[0].number,
        pair[1].number,
        quoted(pair[0].pack.path()),
    )))
}

/// The names of the files in `archives`.
pub fn file_names(archives: &[Numbered]) -> impl Iterator<Item = &str> {
    archives.iter().flat_map(|archive| archive.pack.files()).map(|file| file.name())
}
