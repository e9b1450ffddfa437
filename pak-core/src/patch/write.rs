//! Putting whole trees and patches into a pack.

use std::collections::BTreeSet;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;
use pak_base::sys::Stat;
use pak_base::write::OpenStream;

use super::DifferenceKind;
use super::listing::{Entry, Listing};
use crate::edit::Editor;
use crate::mods::{FOLDER_MARKER, MARKER_PREFIX, PatchRecord, removed_name};
use crate::mount::Mount;
use crate::resolve::Resolver;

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

    /// Adds a patch that turns `old` into `new`, for [`Mount::patches_in`] to apply. Use it on a
    /// pack that has nothing in it yet.
    ///
    /// The patch holds each file that is new or changed, a [removal marker](Mount::removals) for
    /// each that is gone, and a record of the two trees. It is an error if a new file has a name
    /// that would be taken for a marker.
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
    pub fn add_patch(&mut self, old: &Listing, new: &Listing) -> Result<()> {
        let (mut changed, mut markers) = (BTreeSet::new(), BTreeSet::new());
        for difference in old.diff(new)? {
            if difference.kind() == DifferenceKind::Removed {
                markers.extend(markers_for(difference.name(), difference.is_dir(), new));
            } else {
                changed.insert(difference.name().to_owned());
            }
        }
        let mut files = new.clone();
        files.retain(|name, _| changed.contains(name));
        let record = PatchRecord { from: old.tree_id()?, to: new.tree_id()?, skipped: Vec::new() };
        self.add_parts_of_patch(&files, markers, Some(record))
    }

    /// Adds one patch that reads as all of `patches` do when they are mounted in that order, each
    /// with [`removals`](Mount::removals). Use it on a pack that has nothing in it yet.
    ///
    /// If each has a record and starts where the one before it ends, the result has a record from
    /// the first one's start to the last one's end. Otherwise it has none, and
    /// [`Mount::patches_in`] will not apply it.
    pub fn add_merged_patches(&mut self, patches: impl IntoIterator<Item = Mount>) -> Result<()> {
        let (mut together, mut markers) = (Resolver::builder(), BTreeSet::<String>::new());
        let mut records = Vec::new();
        for patch in patches {
            together = together.mount(patch.clone().removals(true));
            let alone = Listing::new(&Resolver::builder().mount(patch.removals(false)).build()?)?;
            records.push(alone.record());
            // An earlier marker inside something that is now removed would bring its folder back.
            let removed: BTreeSet<_> = alone.markers().filter_map(removed_name).collect();
            markers.retain(|marker| !name::folders_above(marker).any(|it| removed.contains(it)));
            markers.extend(alone.markers().filter(|it| !PatchRecord::owns(it)).map(str::to_owned));
        }
        let files = Listing::new(&together.build()?)?;
        let markers = markers.into_iter().filter_map(|marker| marker_beside(marker, &files));
        let record = records.into_iter().reduce(|first, next| first?.followed_by(next?)).flatten();
        self.add_parts_of_patch(&files, markers.collect(), record)
    }

    fn add_parts_of_patch(
        &mut self,
        files: &Listing,
        mut markers: BTreeSet<String>,
        record: Option<PatchRecord>,
    ) -> Result<()> {
        markers.extend(record.iter().flat_map(PatchRecord::names));
        for (name, entry) in &files.entries {
            let mut places = name::folders_above(name).chain([name.as_str()]);
            let clash = places.find(|place| markers.contains(*place) || PatchRecord::owns(place));
            if let Some(name) = clash.or(entry.is_marker(name).then_some(name)) {
                let (name, origin) = (quoted(name), entry.metadata.origin());
                let why = "cannot be in a patch, where that name stands for a removal; rename it";
                let message = format!("{name} in {origin} {why}");
                return Err(Error::new(ErrorKind::InvalidName, message));
            }
        }
        self.add_all(files)?;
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
/// A folder gets a [`FOLDER_MARKER`] and not a plain one, which would also hide what other layers
/// have put in it.
fn markers_for(name: &str, is_dir: bool, new: &Listing) -> Vec<String> {
    let folders = || name::folders_above(name).chain(is_dir.then_some(name));
    if let Some(now_a_file) = folders().find(|folder| new.has_file(folder)) {
        return vec![plain_marker(now_a_file)];
    }
    let gone = folders().filter(|folder| !new.has_folder(folder));
    let mut markers: Vec<_> = gone.map(|folder| name::join(folder, FOLDER_MARKER)).collect();
    // A folder that takes the place of a file hides it without any marker.
    markers.extend((!is_dir && !new.has_folder(name)).then(|| plain_marker(name)));
    markers
}

/// What a marker of one patch becomes in a merged patch that has `files`.
fn marker_beside(marker: String, files: &Listing) -> Option<String> {
    // A pack cannot hold anything inside a file, so the folder that was there is removed whole.
    if let Some(file) = name::folders_above(&marker).find(|folder| files.has_file(folder)) {
        return Some(plain_marker(file));
    }
    match marker.rsplit_once('/') {
        // A later patch has made the folder again, and may have left it empty.
        Some((folder, FOLDER_MARKER)) if files.has_folder(folder) => None,
        _ => Some(marker),
    }
}

/// The marker that removes the file or folder `name`, with all that it holds.
fn plain_marker(name: &str) -> String {
    let (folder, base) = name.rsplit_once('/').unwrap_or(("", name));
    name::join(folder, &format!("{MARKER_PREFIX}{base}"))
}
