//! Writing an editor's changes, so that a crash at any point leaves the old pack or the new one.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Editor;
use super::draft::Draft;
use super::roster::{Provenance, Roster};
use crate::durable;
use crate::read::{FileInfo, PakFile};
use pak_base::error::{Context, Error, Result, quoted_path};
use pak_base::format::{DEFAULT_ALIGN, Extent, Header, Record};
use pak_base::progress::Meter;
use pak_base::write::{self, Compression, Compressor, Settings, Store, Writer};

/// Makes the store through which a file is written. Tests put one there that fails.
type Through<'a> = &'a dyn Fn(&File) -> Box<dyn Store + '_>;

impl Editor<'_> {
    /// Applies the changes by appending the new bytes and one table, whatever the pack's size.
    /// Bytes that the pack has already are shared.
    ///
    /// After a crash or a failure the pack is the old one or the new one. An error that comes
    /// too late to tell which says so. Readers that opened the pack earlier keep their view.
    ///
    /// The new bytes and table are written after the end and synced, and then the 32-byte header
    /// is. This assumes that the disk writes one sector whole; the header's checksum detects it
    /// when not. Bytes that a killed commit leaves after the end are cut off by the next.
    pub fn commit(self) -> Result<()> {
        self.append(&|file| Box::new(file))
    }

    /// Applies the changes by writing a pack without dead space and renaming it into place. Its
    /// bytes are those of a fresh pack of the same files.
    ///
    /// A damaged file stops it. After a failure the pack is as it was. It needs room for a second
    /// copy, and fails on a Windows file system that cannot replace a file while it is being read.
    ///
    /// The pack keeps its permissions and, where the system allows, its owner and extended
    /// attributes, which on Linux include its ACL. A symbolic link to it is followed; other hard
    /// links keep the old file.
    ///
    /// On Linux file systems with `O_TMPFILE` the new pack has no name until it is finished.
    /// Elsewhere a killed writer leaves `.bstpak-XXXXXXXX~`, which the pack's next writer removes.
    pub fn commit_compacted(self) -> Result<()> {
        self.rewrite(&|file| Box::new(file))
    }

    pub(super) fn append(mut self, through: Through<'_>) -> Result<()> {
        let Some(pack) = &self.pack else { return self.rewrite(through) };
        let path = &self.lock.path;
        let file = self.lock.file().context("write", path)?;
        let store = &mut *through(file);
        store.truncate(pack.size()).context("write", path)?;

        let staged = stage(store, file, pack, &self.roster, &self.settings, &mut self.meter);
        let Ok(Some(header)) = staged else {
            // Only to give the space back: bytes past the end are no part of the archive.
            let _ = store.truncate(pack.size());
            return staged.map(drop);
        };
        // From here on the new header may be on disk, so what it points to must stay.
        let written = store.write_all_at(&header.encode(), 0);
        written.and_then(|()| durable::sync(store, file)).map_err(|cause| {
            let message = format!(
                "cannot finish writing {}: {cause}; it has either all of the changes or none",
                quoted_path(path)
            );
            Error::caused_by(&cause, message).at(path)
        })
    }

    pub(super) fn rewrite(self, through: Through<'_>) -> Result<()> {
        let Self { lock, pack, replaces, roster, settings, mut meter, .. } = self;
        let path = lock.path.clone();
        let draft = Draft::new(&lock)?;
        {
            let store = &mut *through(draft.file());
            let align = settings.align.unwrap_or(DEFAULT_ALIGN);
            let mut writer = Writer::new(store, &path, align, Header::SIZE as u64);
            let records =
                write_members(&mut writer, &roster, &settings, pack.as_ref(), &mut meter)?;
            let header = writer.finish(&records)?;
            store.write_all_at(&header.encode(), 0).context("write", &path)?;
            durable::sync(store, draft.file()).context("write", &path)?;
        }
        drop(pack);
        if lock.file().is_ok() {
            // It may hold the old pack open, as the source of some files, and Windows may mind.
            drop(roster);
            return draft.publish(lock, true).map(drop);
        }
        if draft.publish(lock, false)? {
            return Ok(());
        }
        if replaces {
            return Editor { roster, settings, meter, ..Editor::create(&path)? }.rewrite(through);
        }
        // Another writer created the pack first, so these files are additions to that one.
        let mut editor = Editor { meter, ..Editor::open_or_create(&path)? };
        editor.settings = Settings { align: editor.settings.align, ..settings };
        editor.roster.add(roster.into_members())?;
        editor.append(through)
    }
}

/// Puts the new bytes and table on disk after the archive's end, and returns the header that
/// commits them. `None` if the pack would hold what it holds already.
fn stage(
    store: &mut dyn Store,
    file: &File,
    pack: &PakFile,
    roster: &Roster,
    settings: &Settings,
    meter: &mut Meter<'_>,
) -> Result<Option<Header>> {
    let mut writer = Writer::new(store, pack.path(), pack.align(), pack.size());
    writer.reuse(pack.files().map(|file| file.extent()));
    let records = write_members(&mut writer, roster, settings, None, meter)?;
    if records.iter().copied().eq(pack.descriptors().map(|row| row.record())) {
        return Ok(None);
    }
    let header = writer.finish(&records)?;
    durable::sync(store, file).context("write", pack.path())?;
    Ok(Some(header))
}

/// Writes the files' bytes, and returns the table. Those in the pack already stay where they are,
/// unless it is being `rewritten`.
fn write_members<'a>(
    writer: &mut Writer<'_>,
    roster: &'a Roster,
    settings: &Settings,
    rewritten: Option<&PakFile>,
    meter: &mut Meter<'_>,
) -> Result<Vec<Record<'a>>> {
    meter.start(bytes_to_write(roster, rewritten)?);
    // Where each content of each pack has been copied to.
    let mut copies = HashMap::new();
    let mut records = Vec::new();
    let compression = Compression::new(settings)?;
    let mut compressor = compression.as_ref().map(|compression| {
        let jobs = roster.iter().map(|(name, member)| member.job(name, compression));
        Compressor::new(compression, jobs.collect(), None)
    });
    for (row, (name, member)) in roster.iter().enumerate() {
        if let Some(compressor) = &mut compressor {
            if let Some(extent) = compressor.add(row, writer, meter)? {
                records.push(member.record(name, extent));
                continue;
            }
        }
        let extent = match (member.copy_source(rewritten), &member.provenance) {
            (Some((pack, extent)), _) => match copies.entry((pack.serial(), extent)).or_default() {
                Some(copy) => *copy,
                slot => *slot.insert(copy_stored(writer, pack, name, extent, meter)?),
            },
            (None, Provenance::Stored(extent) | Provenance::Copied(_, extent)) => *extent,
            (None, Provenance::EmptyFolder) => Extent::default(),
            (None, Provenance::Bytes(bytes)) => add_bytes(writer, name, bytes, meter)?,
            (None, Provenance::OnDisk { path, size }) => {
                write::add_file(writer, name, path, *size, meter)?
            }
        };
        records.push(member.record(name, extent));
    }
    Ok(records)
}

fn bytes_to_write(roster: &Roster, rewritten: Option<&PakFile>) -> Result<u64> {
    let (mut seen, mut copied) = (HashSet::new(), HashMap::<_, u64>::new());
    let mut total = 0u64;
    for (_, member) in roster.iter() {
        let size = match (member.copy_source(rewritten), &member.provenance) {
            (Some((pack, extent)), _) if seen.insert((pack.serial(), extent)) => {
                let sum = copied.entry(pack.serial()).or_default();
                *sum = sum.saturating_add(extent.stored);
                // Only overlapping ranges add up to more than their pack, and they could fill any
                // disk. Verifying refuses them by name.
                if *sum > pack.size() {
                    pack.verify()?;
                }
                extent.stored
            }
            (_, Provenance::Bytes(bytes)) => bytes.len() as u64,
            (_, Provenance::OnDisk { size, .. }) => *size,
            _ => 0,
        };
        total = total.saturating_add(size);
    }
    Ok(total)
}

fn add_bytes(
    writer: &mut Writer<'_>,
    name: &str,
    mut bytes: &[u8],
    meter: &mut Meter<'_>,
) -> Result<Extent> {
    writer.add(&mut |buffer| {
        let count = bytes.read(buffer).context("read", Path::new(name))?;
        meter.advance(name, count as u64).map(|()| count)
    })
}

fn copy_stored(
    writer: &mut Writer<'_>,
    pack: &PakFile,
    name: &str,
    extent: Extent,
    meter: &mut Meter<'_>,
) -> Result<Extent> {
    // Without its codec a file goes unchecked. It keeps its checksum, so no damage is hidden.
    if extent.codec.is_some_and(|codec| codec.is_available()) {
        let mut contents = pack.contents_at(name, extent, FileInfo::default());
        contents.stream(&mut Vec::new(), &mut |_| meter.advance(name, 0))?;
    }
    let mut done = 0;
    let mut fill = |buffer: &mut [u8]| {
        let count = (extent.stored - done).min(buffer.len() as u64);
        pack.read_exact_at(&mut buffer[..count as usize], extent.offset + done)?;
        done += count;
        meter.advance(name, count).map(|()| count as usize)
    };
    if extent.codec.is_some() {
        let span = writer.append(&mut fill)?;
        return writer.keep(Extent { offset: span.offset, ..extent });
    }
    let copy = writer.add(&mut fill)?;
    // The copy has a fresh checksum, which would hide the damage for good.
    pack.archive().check_crc(name, copy.crc, extent)?;
    Ok(copy)
}
