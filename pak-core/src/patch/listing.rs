//! A whole tree at once, as comparing and packing need it.

use std::collections::BTreeMap;
use std::fmt;

use pak_base::error::Result;

use crate::layer::{Key, Layer};
use crate::packs::PakFile;
use crate::patching::markers::removed_name;
use crate::patching::{PatchRecord, TreeId, crc32_of, part_from, tree};
use crate::read::Contents;
use crate::resolve::{Metadata, Purpose, Resolver};

/// Every file and empty folder that a [`Resolver`] shows, ready to be compared or packed.
///
/// It holds names and metadata. The files are read through the resolver when they are needed.
///
/// ```
/// # use pak_core as bstpak;
/// use bstpak::{Listing, Mount, Resolver};
///
/// let list = |mount| Listing::new(&Resolver::builder().mount(mount).build()?);
/// let old = list(Mount::files([("motd.txt", "Hello"), ("map.txt", "#")]))?;
/// let new = list(Mount::files([("motd.txt", "Welcome"), ("map.txt", "#")]))?;
/// assert_eq!(old.diff(&new)?[0].name(), "motd.txt");
/// # Ok::<(), bstpak::Error>(())
/// ```
#[derive(Clone)]
pub struct Listing {
    /// No name here is a folder of another, as in the table of a pack.
    pub(super) entries: BTreeMap<String, Entry>,
}

/// A file or an empty folder.
#[derive(Clone)]
pub(super) struct Entry {
    pub metadata: Metadata,
    pub resolver: Resolver,
}

impl Listing {
    /// Lists `resolver` as its [`read_dir`](Resolver::read_dir) does, so a file hides a lower
    /// layer's folder of the same name. No file is read.
    pub fn new(resolver: &Resolver) -> Result<Self> {
        let (mut entries, mut unvisited) = (BTreeMap::new(), resolver.read_dir("")?);
        while let Some(item) = unvisited.pop() {
            let inside = if item.is_dir() { resolver.read_dir(item.name())? } else { Vec::new() };
            if inside.is_empty() {
                let metadata = resolver.metadata(item.name())?;
                let entry = Entry { metadata, resolver: resolver.clone() };
                entries.insert(item.name().to_owned(), entry);
            }
            unvisited.extend(inside);
        }
        Ok(Self { entries })
    }

    /// The name of each file and empty folder, with what is known of it, in bytewise order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Metadata)> {
        self.entries.iter().map(|(name, entry)| (name.as_str(), &entry.metadata))
    }

    /// Keeps only the files and empty folders for which `keep` returns `true`.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Metadata) -> bool) {
        self.entries.retain(|name, entry| keep(name, &entry.metadata));
    }

    /// Puts all of `upper` on top. Two folders of one name combine. In every other case, what
    /// `upper` has under a name replaces what was here.
    pub fn overlay(&mut self, upper: Self) {
        for (name, entry) in upper.entries {
            let put = if entry.metadata.is_dir() { tree::put_folder } else { tree::put_file };
            put(&mut self.entries, &name, entry);
        }
    }

    /// Identifies the tree, as the record of a patch does. Loose files are read for their CRCs.
    pub fn tree_id(&self) -> Result<TreeId> {
        let (mut tree, mut scratch) = (TreeId::EMPTY, Vec::new());
        for (name, entry) in &self.entries {
            tree = if entry.metadata.is_dir() {
                tree.with_empty_folder(name)
            } else {
                let crc32 = crc32_of(&mut *entry.contents(name)?, &mut scratch)?;
                tree.with_file(name, entry.metadata.size(), crc32)
            };
        }
        Ok(tree)
    }

    /// Whether it has a removal marker or the record of a patch. A mount with
    /// [`removals`](crate::Mount::removals) shows neither.
    pub fn is_patch(&self) -> bool {
        self.markers().next().is_some()
    }

    /// If it is a patch with a record, the tree that it leads from and the tree that it leads to.
    pub fn patch_ends(&self) -> Option<(TreeId, TreeId)> {
        self.record().map(|record| (record.from, record.to))
    }

    pub(super) fn record(&self) -> Option<PatchRecord> {
        PatchRecord::parse(&mut self.markers())
    }

    /// The names of the removal markers, which include those that hold a record.
    pub(super) fn markers(&self) -> impl Iterator<Item = &str> {
        let markers = self.entries.iter().filter(|(name, entry)| entry.is_marker(name));
        markers.map(|(name, _)| name.as_str())
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| !entry.metadata.is_dir())
    }

    pub(super) fn has_folder(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| entry.metadata.is_dir())
            || tree::names_inside(&self.entries, name).next().is_some()
    }
}

impl Entry {
    /// `None` if it is an empty folder.
    pub fn as_file(&self) -> Option<&Self> {
        (!self.metadata.is_dir()).then_some(self)
    }

    pub fn is_marker(&self, name: &str) -> bool {
        !self.metadata.is_dir() && self.metadata.size() == 0 && removed_name(name).is_some()
    }

    pub fn contents(&self, name: &str) -> Result<Box<dyn Contents>> {
        let stack = self.resolver.stack();
        Ok(stack.require_file(Key::new(name), Purpose::Look)?.file.into_contents())
    }

    /// The pack that holds the file, if one does, and the name that the file has there.
    pub fn packed(&self, name: &str) -> Result<Option<(PakFile, String)>> {
        let stack = self.resolver.stack();
        let found = stack.require_file(Key::new(name), Purpose::Look)?;
        let Layer::Table(table) = part_from(&found.layer.layer, found.origin()) else {
            return Ok(None);
        };
        let pack = table.made_from.as_ref().and_then(|it| it.0.downcast_ref::<PakFile>());
        Ok(pack.cloned().zip(found.layer.placement.inner(found.file.name())))
    }
}

impl fmt::Debug for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Listing").field("entries", &self.entries.len()).finish()
    }
}
