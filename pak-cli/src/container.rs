//! Finding the archives in a file: a pack, a zip file or an executable.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueHint;
use pak_core::{ErrorKind, PakFile};

use crate::archive::Archive;
use crate::failure::{Failure, Result};
use crate::output::{counted, quoted};
use crate::tree::Tree;

#[derive(Debug, clap::Args)]
pub struct Container {
    /// A pack, a zip file, or an executable with archives in it
    #[arg(value_name = "PAK", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,

    /// Read only this archive of an executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    pub archive: Option<NonZeroUsize>,
}

const NOTHING_EMBEDDED: &str = "is an executable with no BSTPAK archive in it; a debug build may \
    embed nothing, the linker drops an archive that is never used, and `strip` drops a fused pack";

/// An archive, or why it cannot be opened.
type Found = pak_core::Result<Archive>;

impl Container {
    /// Opens the files that it stands for. It is an error if one of their archives is damaged.
    pub fn open(&self) -> Result<Tree> {
        let mut found = self.find()?;
        // A fused program stands for its attached pack, and not for what is embedded in it.
        if found.len() > 1
            && let Ok(attached) = PakFile::open(&self.path)
        {
            found = vec![Archive::from_pack(found.len(), attached)];
        }
        let archives = found.into_iter().collect::<pak_core::Result<_>>()?;
        Ok(Tree { path: self.path.clone(), archives })
    }

    /// Calls `visit` with each archive. A failure is reported, and does not stop the others.
    pub fn for_each(&self, mut visit: impl FnMut(&Archive) -> Result) -> Result {
        let mut outcome = Ok(());
        for found in self.find()? {
            match found.map_err(Failure::from).and_then(|archive| visit(&archive)) {
                // After a closed pipe the exit status must still cover the remaining archives.
                Ok(()) | Err(Failure::ClosedPipe) => {}
                Err(failure) => {
                    failure.report();
                    outcome = Err(Failure::Reported(1));
                }
            }
        }
        outcome
    }

    /// Every archive, or the one that `--archive` chooses.
    fn find(&self) -> Result<Vec<Found>> {
        let mut found = match PakFile::is_executable(&self.path) {
            true => self.search_executable()?,
            false => vec![Ok(self.open_pack_or_zip()?)],
        };
        let Some(number) = self.archive.map(NonZeroUsize::get) else { return Ok(found) };
        if number > found.len() {
            let count = counted(found.len(), "archive");
            return Err(self.refuse(&format!("has no archive {number}: it has {count}")));
        }
        Ok(vec![found.swap_remove(number - 1)])
    }

    fn search_executable(&self) -> Result<Vec<Found>> {
        let packs = PakFile::find_in(&self.path)?;
        // A self-extracting zip file starts with a program, and the packs may be files inside it.
        let is_fused = PakFile::open(&self.path).is_ok();
        if !is_fused {
            match Archive::open_zip(&self.path) {
                Err(_) if !packs.is_empty() => {}
                Err(error) if error.kind() == ErrorKind::Foreign => {
                    return Err(self.refuse(NOTHING_EMBEDDED));
                }
                zip => return Ok(vec![zip]),
            }
        }
        Ok((1..).zip(packs).map(|(number, pack)| Archive::from_pack(number, pack?)).collect())
    }

    fn open_pack_or_zip(&self) -> Found {
        let no_pack = match PakFile::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::Foreign => error,
            pack => return Archive::from_pack(1, pack?),
        };
        // If it is neither, the first error is the one that has the path as the user typed it.
        Archive::open_zip(&self.path)
            .map_err(|no_zip| if no_zip.kind() == ErrorKind::Foreign { no_pack } else { no_zip })
    }

    fn refuse(&self, why: &str) -> Failure {
        Failure::Error(format!("{} {why}", quoted(&self.path)))
    }
}
