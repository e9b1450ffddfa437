//! What the reading verbs read: a pack file, or the archives in an executable.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use pak_base::error::{quoted, quoted_path};
use pak_base::name::suggestion;
use pak_core::__private::is_program;
use pak_core::{Descriptor, ErrorKind, PakFile};

use crate::compare::{Comparer, Content};
use crate::failure::{Failure, Result};
use crate::output::counted;

#[derive(Debug, clap::Args)]
pub struct Input {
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

impl Input {
    /// The chosen archives, all of which must open.
    pub fn open(&self) -> Result<Vec<Numbered>> {
        let opened = |found: Numbered<pak_core::Result<_>>| {
            Ok(Numbered { number: found.number, pack: found.pack? })
        };
        self.survey()?.into_iter().map(opened).collect()
    }

    /// The chosen archives. There is at least one.
    pub fn survey(&self) -> Result<Vec<Numbered<pak_core::Result<PakFile>>>> {
        let all = match PakFile::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::Foreign && is_program(&self.path) => {
                PakFile::find_in(&self.path)?
            }
            opened => vec![Ok(opened?)],
        };
        let refuse = |why: &str| Err(Failure::Error(format!("{} {why}", quoted_path(&self.path))));
        match self.archive {
            _ if all.is_empty() => refuse(
                "is an executable with no BSTPAK archive in it; a debug build may embed nothing, \
                 and the linker drops an archive that is never used",
            ),
            Some(number) if number.get() > all.len() => refuse(&format!(
                "has no archive {number}: it has {}",
                counted(all.len(), "archive")
            )),
            chosen => Ok((1..)
                .zip(all)
                .filter(|&(number, _)| chosen.is_none_or(|chosen| chosen.get() == number))
                .map(|(number, pack)| Numbered { number, pack })
                .collect()),
        }
    }

    /// What messages call one of its archives.
    pub fn label(&self, number: usize, pack: &PakFile) -> String {
        match pack.offset() {
            0 => quoted_path(&self.path),
            _ => format!("archive {number} of {}", quoted_path(&self.path)),
        }
    }
}

/// The `wanted` rows of several archives as one table. A name may repeat only with the same bytes.
pub fn merge(
    archives: &[Numbered],
    wanted: impl Fn(&str) -> bool,
) -> Result<BTreeMap<&str, (&Numbered, Descriptor<'_>)>> {
    let mut merged = BTreeMap::new();
    let mut comparer = Comparer::default();
    for archive in archives {
        for row in archive.pack.descriptors().filter(|row| wanted(row.name())) {
            let &mut (first, first_row) = merged.entry(row.name()).or_insert((archive, row));
            let (a, b) =
                (Content::Packed(&first.pack, first_row), Content::Packed(&archive.pack, row));
            if first.number != archive.number && !comparer.same(&a, &b)? {
                return Err(Failure::Error(format!(
                    "{} differs between archives {} and {} of {}; choose one with --archive",
                    quoted(row.name()),
                    first.number,
                    archive.number,
                    quoted_path(archive.pack.path()),
                )));
            }
        }
    }
    Ok(merged)
}

/// Whether the stored `name` is `place`, or lies in that folder.
pub fn is_within(name: &str, place: &str) -> bool {
    let rest = name.strip_prefix(place);
    place.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The failure for a name or pattern that picks nothing out of `archives`.
pub fn no_match(typed: &str, path: &Path, archives: &[Numbered]) -> Failure {
    let files = archives.iter().flat_map(|archive| archive.pack.files());
    let names: Vec<_> = files.map(|file| file.name()).collect();
    let hint = suggestion(typed, &names);
    let (typed, path) = (quoted(typed), quoted_path(path));
    Failure::Error(format!("{typed} in {path} was not found{hint}"))
}
