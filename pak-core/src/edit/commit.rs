//! Writing an editor's changes, so that a crash at any point leaves the old pack or the new one.

use std::fs::File;

use pak_base::error::{Context, Error, Result, quoted_path};
use pak_base::format::{DEFAULT_ALIGN, Header};
use pak_base::progress::Meter;
use pak_base::write::{Compression, Settings, Store, Writer};

use super::entries::PendingEntries;
use super::{Editor, durable, replace, rows};
use crate::packs::PakFile;

/// Makes the store through which a file is written. Tests give one that fails at a chosen step.
type OpenStore<'a> = &'a dyn Fn(&File) -> Box<dyn Store + '_>;

impl Editor<'_> {
    /// Applies the changes by appending the new files and a new table. The files that stay are not
    /// rewritten, and a new file whose bytes the pack has already shares them.
    ///
    /// After a crash or a failure the pack is the old one or the new one. If a failure comes
    /// too late to know which, the error says so. Readers that opened the pack earlier keep their view.
    ///
    /// The new bytes and table are written after the end and synced, and then the 32-byte header
    /// is. This assumes that the disk writes one sector whole; the header's checksum detects it
    /// when not. Bytes that a killed commit leaves after the end are cut off by the next.
    pub fn commit(self) -> Result<()> {
        self.append(&|file| Box::new(file))
    }

    /// Applies the changes by writing a new pack and renaming it into place. That drops the dead
    /// space, which is the bytes of old tables and of removed files. The result has the same bytes as
    /// a fresh pack of the same files.
    ///
    /// A damaged file in the pack is an error. After a failure the pack is as it was. It needs room for a second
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

    pub(super) fn append(mut self, open_store: OpenStore<'_>) -> Result<()> {
        let Some(pack) = &self.pack else { return self.rewrite(open_store) };
        let path = &self.lock.path;
        let file = self.lock.file().context("write", path)?;
        let store = &mut *open_store(file);
        store.truncate(pack.size()).context("write", path)?;

        let appended =
            write_after_end(store, file, pack, &self.entries, &self.settings, &mut self.meter);
        let Ok(Some(header)) = appended else {
            // This only gives the space back, since readers ignore bytes past the archive's end.
            let _ = store.truncate(pack.size());
            return appended.map(drop);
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

    pub(super) fn rewrite(self, open_store: OpenStore<'_>) -> Result<()> {
        let Self { lock, pack, is_replacing, entries, settings, mut meter, .. } = self;
        let path = lock.path.clone();
        let draft = replace::start_draft(&lock)?;
        {
            let compression = Compression::new(&settings)?;
            let rows = rows::list(&entries, compression.as_ref(), pack.as_ref())?;
            let store = &mut *open_store(draft.file());
            let writer = Writer::new(store, &path, settings.align.unwrap_or(DEFAULT_ALIGN));
            writer.write_archive(&rows, compression.as_ref(), &mut meter)?;
            durable::sync(store, draft.file()).context("write", &path)?;
        }
        // Windows may refuse to replace an open file, and both `pack` and `entries` can hold it open.
        drop(pack);
        if lock.file().is_ok() {
            drop(entries);
            return replace::publish(draft, lock, true).map(drop);
        }
        if replace::publish(draft, lock, false)? {
            return Ok(());
        }
        // Another writer created the pack first. Either replace theirs, or add these files to it.
        if is_replacing {
            let editor = Editor { entries, settings, meter, ..Editor::create(&path)? };
            return editor.rewrite(open_store);
        }
        let mut editor = Editor { meter, ..Editor::open_or_create(&path)? };
        editor.settings = Settings { align: editor.settings.align, ..settings };
        editor.entries.add(entries.into_vec())?;
        editor.append(open_store)
    }
}

/// Writes and syncs the new bytes and table after the end of `pack`, and returns the header that
/// commits them. It returns `None` if the pack would be unchanged.
fn write_after_end(
    store: &mut dyn Store,
    file: &File,
    pack: &PakFile,
    entries: &PendingEntries,
    settings: &Settings,
    meter: &mut Meter<'_>,
) -> Result<Option<Header>> {
    let compression = Compression::new(settings)?;
    let rows = rows::list(entries, compression.as_ref(), None)?;
    let existing = pack.files().map(|file| file.extent());
    let mut writer = Writer::new(store, pack.path(), pack.align()).after(pack.size(), existing);
    let records = writer.write_rows(&rows, compression.as_ref(), meter)?;
    if records.iter().copied().eq(pack.descriptors().map(|row| row.record())) {
        return Ok(None);
    }
    let header = writer.write_table(&records)?;
    durable::sync(store, file).context("write", pack.path())?;
    Ok(Some(header))
}
