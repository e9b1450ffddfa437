//! Writing an editor's changes, so that a crash at any point leaves the old pack or the new one.

use std::fs::File;

use pak_base::error::{Context, Error, Result, quoted_path};
use pak_base::format::{DEFAULT_ALIGN, Header};
use pak_base::progress::Meter;
use pak_base::write::{Compression, Settings, Store, Writer};

use super::entries::PendingEntries;
use super::replace::Replacement;
use super::{Editor, durable, rows};
use crate::packs::PakFile;

/// Makes the store through which a file is written. Tests give one that fails at a chosen step.
type OpenStore<'a> = &'a dyn Fn(&File) -> Box<dyn Store + '_>;

impl Editor<'_> {
    /// Applies the changes. After a crash or a failure the pack is the old one or the new one.
    /// Readers that opened it earlier keep their view.
    ///
    /// If the changes only add, the new files and a new table are appended, and a new file whose
    /// bytes the pack has already shares them. If they remove, replace or rename anything, this is
    /// [`commit_compacted`](Self::commit_compacted), so that no old bytes or names stay in the
    /// file. [`in_place`](Self::in_place) makes it append in that case too.
    ///
    /// An append is synced, and then takes effect by one write of the 32-byte header. This assumes
    /// that the disk writes one sector whole; the header's checksum detects it when not. Bytes that
    /// a killed commit leaves after the end are cut off by the next.
    ///
    /// # Errors
    ///
    /// If writing the header fails, the pack may have all of the changes or none, and the error
    /// says so. A commit that rewrites also has the errors of `commit_compacted`.
    pub fn commit(self) -> Result<()> {
        self.append_or_rewrite(&|file| Box::new(file))
    }

    /// Applies the changes by writing a new pack and renaming it into place. That drops the dead
    /// space, which is the bytes of old tables and of removed files. The result has the same bytes as
    /// a fresh pack of the same files.
    ///
    /// The pack keeps its permissions and, where the system allows, its owner and extended
    /// attributes, which on Linux include its ACL. A symbolic link to it is followed; other hard
    /// links keep the old file.
    ///
    /// On Linux file systems with `O_TMPFILE` the new pack has no name until it is finished.
    /// Elsewhere a killed writer leaves `.bstpak-XXXXXXXX~`, which the pack's next writer removes.
    ///
    /// # Errors
    ///
    /// It fails if a file that stays is damaged, if the pack's folder is read-only or has no room
    /// for a second copy, and on a Windows file system that cannot replace a file while it is being
    /// read. The pack is then as it was.
    pub fn commit_compacted(self) -> Result<()> {
        self.rewrite(&|file| Box::new(file))
    }

    fn append_or_rewrite(self, open_store: OpenStore<'_>) -> Result<()> {
        let only_adds = |pack: &PakFile| pack.descriptors().all(|row| self.entries.keeps(row));
        if self.is_in_place || self.pack.as_ref().is_some_and(only_adds) {
            self.append(open_store)
        } else {
            self.rewrite(open_store)
        }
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
        let Self { lock, pack, is_replacing, is_in_place, entries, settings, mut meter, .. } = self;
        let (path, existed) = (lock.path.clone(), lock.file().is_ok());
        let replacement = Replacement::start(lock)?;
        {
            let compression = Compression::new(&settings)?;
            let rows = rows::list(&entries, compression.as_ref(), pack.as_ref())?;
            let store = &mut *open_store(replacement.file());
            let writer = Writer::new(store, &path, settings.align.unwrap_or(DEFAULT_ALIGN));
            writer.write_archive(&rows, compression.as_ref(), &mut meter)?;
            durable::sync(store, replacement.file()).context("write", &path)?;
        }
        // Windows may refuse to replace an open file, and both `pack` and `entries` can hold it open.
        drop(pack);
        if existed {
            drop(entries);
            return replacement.publish(true).map(drop);
        }
        if replacement.publish(false)? {
            return Ok(());
        }
        // Another writer created the pack first. Either replace theirs, or add these files to it.
        if is_replacing {
            let editor = Editor { entries, settings, meter, ..Editor::create(&path)? };
            return editor.rewrite(open_store);
        }
        let mut editor = Editor { is_in_place, meter, ..Editor::open_or_create(&path)? };
        editor.settings = Settings { align: editor.settings.align, ..settings };
        editor.entries.add(entries.into_vec())?;
        editor.append_or_rewrite(open_store)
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
