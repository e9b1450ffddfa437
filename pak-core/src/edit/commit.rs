//! Writing an editor's changes, so that a crash at any point leaves the old pack or the new one.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Editor;
use super::contents::{Body, Contents};
use super::draft::Draft;
use crate::read::PakFile;
use pak_base::error::{Context, Error, Result, quoted_path};
use pak_base::format::{DEFAULT_ALIGN, Extent, Header, Record};
use pak_base::progress::Meter;
use pak_base::write::{self, Store, Writer};

/// Makes the store through which a file is written. Tests put one there that fails.
type Through<'a> = &'a dyn Fn(&File) -> Box<dyn Store + '_>;

impl Editor<'_> {
    /// Applies the changes by appending the new bytes and one table, whatever the pack's size.
    ///
    /// After a crash or a failure the pack is the old one or the new one. An error that comes
    /// too late to tell which says so. Readers that opened the pack earlier keep their view.
    pub fn commit(self) -> Result<()> {
        self.append(&|file| Box::new(file))
    }

    /// Applies the changes by writing a pack without dead space and renaming it into place. Its
    /// bytes are those of a fresh pack of the same files.
    ///
    /// A damaged file stops it. After a failure the pack is as it was.
    pub fn commit_compacted(self) -> Result<()> {
        self.rewrite(&|file| Box::new(file))
    }

    pub(super) fn append(mut self, through: Through<'_>) -> Result<()> {
        let Some(pack) = &self.pack else { return self.rewrite(through) };
        let path = &self.lock.path;
        let store = &mut *through(self.lock.file().context("write", path)?);
        store.truncate(pack.size()).context("write", path)?;

        let staged = stage(store, pack, &self.contents, &mut self.meter);
        let Ok(Some(header)) = staged else {
            // Only to give the space back: bytes past the end are no part of the archive.
            let _ = store.truncate(pack.size());
            return staged.map(drop);
        };
        // From here on the new header may be on disk, so what it points to must stay.
        store.write_all_at(&header.encode(), 0).and_then(|()| store.sync()).map_err(|cause| {
            let message = format!(
                "cannot finish writing {}: {cause}; it has either all of the changes or none",
                quoted_path(path)
            );
            Error::caused_by(&cause, message).at(path)
        })
    }

    pub(super) fn rewrite(self, through: Through<'_>) -> Result<()> {
        let Self { lock, pack, contents, settings, mut meter } = self;
        let path = lock.path.clone();
        let draft = Draft::new(&lock)?;
        {
            let store = &mut *through(draft.file());
            let align = settings.align.unwrap_or(DEFAULT_ALIGN);
            let mut writer = Writer::new(store, &path, align, Header::SIZE as u64);
            let records = write_contents(&mut writer, &contents, pack.as_ref(), &mut meter)?;
            let header = writer.finish(&records)?;
            store.write_all_at(&header.encode(), 0).context("write", &path)?;
            store.sync().context("write", &path)?;
        }
        drop(pack);
        let existed = lock.file().is_ok();
        if draft.publish(lock, existed)? {
            return Ok(());
        }
        // Another writer created the pack first, so these files are additions to that one.
        let mut editor = Editor { meter, ..Editor::open_or_create(&path)? };
        editor.contents.add(contents.into_items())?;
        editor.append(through)
    }
}

/// Puts the new bytes and table on disk after the archive's end, and returns the header that
/// commits them. `None` if the pack would hold what it holds already.
fn stage(
    store: &mut dyn Store,
    pack: &PakFile,
    contents: &Contents,
    meter: &mut Meter<'_>,
) -> Result<Option<Header>> {
    let mut writer = Writer::new(store, pack.path(), pack.align(), pack.size());
    writer.reuse(pack.files().map(|file| file.extent()));
    let records = write_contents(&mut writer, contents, None, meter)?;
    if records.iter().copied().eq(pack.descriptors().map(|row| row.record())) {
        return Ok(None);
    }
    let header = writer.finish(&records)?;
    store.sync().context("write", pack.path())?;
    Ok(Some(header))
}

/// Writes the files' bytes, and returns the table. Stored files are copied `from` a pack if one is
/// given, and otherwise stay where they are.
fn write_contents<'a>(
    writer: &mut Writer<'_>,
    contents: &'a Contents,
    from: Option<&PakFile>,
    meter: &mut Meter<'_>,
) -> Result<Vec<Record<'a>>> {
    // Where each stored content has been copied to, once it has.
    let mut copies = HashMap::new();
    let (mut new_bytes, mut old_bytes) = (0u64, 0u64);
    for (_, item) in contents.iter() {
        match &item.body {
            Body::Bytes(bytes) => new_bytes += bytes.len() as u64,
            Body::OnDisk { size, .. } => new_bytes = new_bytes.saturating_add(*size),
            Body::Stored(extent) if from.is_some() && copies.insert(*extent, None).is_none() => {
                old_bytes = old_bytes.saturating_add(extent.size);
            }
            Body::Stored(_) | Body::EmptyFolder => {}
        }
    }
    // Only overlapping ranges can add up to more than the pack, and they could fill any disk.
    if let Some(pack) = from.filter(|pack| old_bytes > pack.size()) {
        pack.verify()?;
    }
    meter.start(new_bytes.saturating_add(old_bytes));

    let mut records = Vec::new();
    for (name, item) in contents.iter() {
        let extent = match (&item.body, from) {
            (Body::EmptyFolder, _) => Extent::default(),
            (Body::Stored(extent), None) => *extent,
            (Body::Stored(extent), Some(pack)) => match copies.entry(*extent).or_default() {
                Some(copy) => *copy,
                slot => *slot.insert(copy_stored(writer, pack, name, *extent, meter)?),
            },
            (Body::Bytes(bytes), _) => add_bytes(writer, name, bytes, meter)?,
            (Body::OnDisk { path, size }, _) => write::add_file(writer, name, path, *size, meter)?,
        };
        records.push(item.record(name, extent));
    }
    Ok(records)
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
    let mut done = 0;
    let copy = writer.add(&mut |buffer| {
        let count = (extent.size - done).min(buffer.len() as u64);
        pack.read_exact_at(&mut buffer[..count as usize], extent.offset + done)?;
        done += count;
        meter.advance(name, count).map(|()| count as usize)
    })?;
    // The copy has a fresh checksum, which would hide the damage for good.
    pack.archive().check_crc(name, copy.crc, extent)?;
    Ok(copy)
}
