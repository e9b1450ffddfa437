//! Putting whole trees and patches into a pack.

use std::collections::BTreeSet;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;
use pak_base::sys::Stat;
use pak_base::write::OpenStream;

use super::DifferenceKind;
use super::listing::{Entry, Listing};
use crate::edit::Editor;
use crate::patching::tree::Changes;
use crate::patching::{PatchRecord, markers};

impl Editor<'_> {
    /// Whether [`add_all`](Self::add_all) and the methods that add patches unpack the files that
    /// come from packs, and store them as [`compress`](Self::compress) says. Off by default: they
    /// are copied as they are stored, which is much faster.
    pub fn recompress(mut self, recompress: bool) -> Self {
        self.recompresses = recompress;
        self
    }

    /// Adds every file and empty folder of `listing`, replacing files of the same names. The files
    /// are read at the commit. After an error, some of them may have been added.
    ///
    /// A file from a pack is copied as [`add_packed`](Self::add_packed) copies it. Any other is
    /// treated as a loose file is. The record of a patch is left out, because it would not describe
    /// this pack.
    pub fn add_all(&mut self, listing: &Listing) -> Result<()> {
        let mut entries = listing.entries.iter().filter(|(name, _)| !PatchRecord::owns(name));
        entries.try_for_each(|(name, entry)| self.add_listed(name, entry))
    }

    /// Adds a patch that turns `old` into `new`, for
    /// [`Mount::patches_in`](crate::Mount::patches_in) to apply. Use it on a pack that has nothing
    /// in it yet.
    ///
    /// The patch holds each file that is new or changed, a removal marker for each that is gone,
    /// and a record of the two trees.
    ///
    /// ```no_run
    /// # use pak_core as bstpak;
    /// use bstpak::{Editor, Listing, Mount, Resolver};
    ///
    /// let list = |path| Listing::new(&Resolver::builder().mount(Mount::path(path)).build()?);
    /// let mut patch = Editor::create("patch-1.1.pak")?;
    /// patch.add_patch(&list("game-1.0.pak")?, &list("game-1.1.pak")?)?;
    /// patch.commit()?;
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A name that starts with `.wh.` is refused where it would be taken for a
    /// [marker](crate::Mount::removals), as that of a new empty file would be.
    pub fn add_patch(&mut self, old: &Listing, new: &Listing) -> Result<()> {
        let mut changes = Changes { entries: Vec::new(), markers: Vec::new() };
        for difference in old.diff(new)? {
            let name = difference.name();
            if difference.kind() == DifferenceKind::Removed {
                changes.markers.extend(markers_for(name, difference.is_dir(), new)?);
            } else {
                changes.entries.push((name.to_owned(), new.entries[name].as_file()));
            }
        }
        let record = PatchRecord { from: old.tree_id()?, to: new.tree_id()?, skipped: Vec::new() };
        self.add_changes(changes, Some(record))
    }

    /// Adds the files, folders and markers of a patch.
    pub(super) fn add_changes(
        &mut self,
        changes: Changes<&Entry>,
        record: Option<PatchRecord>,
    ) -> Result<()> {
        let mut markers = BTreeSet::from_iter(changes.markers);
        markers.extend(record.iter().flat_map(PatchRecord::names));
        for (name, file) in &changes.entries {
            let mut places = name::folders_above(name).chain([name.as_str()]);
            let clash = places.find(|place| markers.contains(*place) || PatchRecord::owns(place));
            if let Some(name) = clash.or(file.filter(|it| it.is_marker(name)).map(|_| &**name)) {
                let origin = file.map(|it| format!(" in {}", it.metadata.origin()));
                let why = "cannot be in a patch, where that name stands for a removal; rename it";
                let message = format!("{}{} {why}", quoted(name), origin.unwrap_or_default());
                return Err(Error::new(ErrorKind::InvalidName, message));
            }
        }
        for (name, file) in changes.entries {
            match file {
                Some(file) => self.add_listed(&name, file)?,
                None => self.add_empty_dir(&name)?,
            }
        }
        markers.iter().try_for_each(|marker| self.add_bytes(marker, []))
    }

    fn add_listed(&mut self, name: &str, entry: &Entry) -> Result<()> {
        if entry.metadata.is_dir() {
            return self.add_empty_dir(name);
        }
        let (resolver, own_name) = (entry.resolver.clone(), name.to_owned());
        let open: Box<OpenStream> = Box::new(move || Ok(Box::new(resolver.open(&own_name)?)));
        if let Some((pack, name_in_pack)) = entry.packed(name)? {
            return self.add_packed_as(
                name,
                &pack,
                &name_in_pack,
                self.recompresses.then_some(open),
            );
        }
        let file = &entry.metadata;
        let (size, is_executable, modified) = (file.size(), file.is_executable(), file.modified());
        self.add_stream(name, &Stat { size, is_executable, modified, ..Stat::default() }, open)
    }
}

/// The markers that take a file or an empty folder of the old tree away, and with it each folder
/// above it that `new` lacks.
///
/// A folder is removed only if it is empty. A patch can also be mounted as a layer, where a plain
/// marker would hide what other layers have put in that folder.
fn markers_for(name: &str, is_dir: bool, new: &Listing) -> Result<Vec<String>> {
    let folders = || name::folders_above(name).chain(is_dir.then_some(name));
    if let Some(now_a_file) = folders().find(|folder| new.has_file(folder)) {
        return Ok(vec![markers::removing(now_a_file)]);
    }
    let gone = folders().filter(|folder| !new.has_folder(folder));
    let mut markers: Vec<_> = gone.map(markers::removing_if_empty).collect();
    // A folder that takes the place of a file needs no marker.
    if !is_dir && !new.has_folder(name) {
        let marker = markers::removing(name);
        if markers::emptied_folder(&marker).is_some() || PatchRecord::owns(&marker) {
            let why = "cannot be removed by a patch, as its marker would have another meaning";
            return Err(Error::new(ErrorKind::InvalidName, format!("{} {why}", quoted(name))));
        }
        markers.push(marker);
    }
    Ok(markers)
}
