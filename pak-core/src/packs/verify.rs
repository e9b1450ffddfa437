//! The checks that opening an archive leaves out.

use std::ops::ControlFlow;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::Descriptor;
use pak_base::name;
use pak_base::progress::{Meter, Progress};

use super::{Archive, PakFile};
use crate::read::Pak;

#[cfg(feature = "packs")]
impl Pak<'_> {
    /// Checks every file's CRC, that no two files overlap, and that names are in form NFC.
    /// This reads each distinct content once, and reports the first damaged file.
    pub fn verify(&self) -> Result<()> {
        verify(Archive::Memory(*self))
    }
}

impl PakFile {
    /// Checks every file's CRC, that no two files overlap, and that names are in form NFC.
    /// This reads each distinct content once, and reports the first damaged file.
    pub fn verify(&self) -> Result<()> {
        verify(self.archive())
    }

    /// Makes the checks of [`verify`](Self::verify), and returns one error for each damaged file,
    /// in name order. The outer error is a failure to finish checking.
    pub fn find_damage(
        &self,
        on_progress: impl FnMut(Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Vec<Error>> {
        find_damage(self.archive(), Meter::new(on_progress))
    }
}

fn verify(archive: Archive<'_>) -> Result<()> {
    find_damage(archive, Meter::default())?.into_iter().next().map_or(Ok(()), Err)
}

fn find_damage(archive: Archive<'_>, mut meter: Meter<'_>) -> Result<Vec<Error>> {
    let mut damage = Vec::new();
    let damaged = |name, why: &str| (name, archive.error(ErrorKind::Damaged, name, why));
    for name in archive.table().iter().map(|descriptor| descriptor.name()) {
        if name::nfc(name) != name {
            damage.push(damaged(name, "is damaged: its name is not in Unicode form NFC"));
        }
    }

    let mut files: Vec<_> = archive.table().iter().filter(|file| file.size() > 0).collect();
    files.sort_unstable_by(|a, b| (a.extent(), a.name_bytes()).cmp(&(b.extent(), b.name_bytes())));
    // Each group is the files that share one range of stored bytes. A range that overlaps another
    // is reported and not read, so that a forged table cannot have the same bytes read many times.
    let mut groups: Vec<&[Descriptor<'_>]> = Vec::new();
    for copies in files.chunk_by(|a, b| a.extent() == b.extent()) {
        match groups.last().map(|earlier| earlier[0]) {
            Some(earlier) if copies[0].offset() < earlier.offset() + earlier.stored_size() => {
                let why = format!("is damaged: it overlaps {}", quoted(earlier.name()));
                damage.extend(copies.iter().map(|file| damaged(file.name(), &why)));
            }
            _ => groups.push(copies),
        }
    }

    meter.start(groups.iter().map(|copies| copies[0].size()).fold(0, u64::saturating_add));
    let mut scratch = Vec::new();
    for copies in groups {
        let mut count = |chunk: &[u8]| meter.advance(copies[0].name(), chunk.len() as u64);
        match archive.stream(copies[0], &mut scratch, &mut count) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                damage.push((copies[0].name(), error));
                let names = copies[1..].iter().map(Descriptor::name);
                damage.extend(names.map(|name| (name, archive.crc_mismatch(name))));
            }
            other => other?,
        }
    }

    damage.sort_unstable_by(|a, b| a.0.cmp(b.0));
    damage.dedup_by_key(|&mut (name, _)| name);
    Ok(damage.into_iter().map(|(_, error)| error).collect())
}
