//! Merging patches into their archives, and into one another.

use std::collections::{BTreeSet, HashSet};

use pak_base::error::{ErrorKind, Result};
use pak_base::name;

use super::listing::{Entry, Listing};
use crate::edit::Editor;
use crate::layer::{Mounted, Origin};
use crate::mount::Mount;
use crate::patching::markers::{self, removed_name};
use crate::patching::tree::{self, Changes, Tree};
use crate::patching::{Chain, CrcCache, PatchRecord, Patches, Verdict};
use crate::resolve::{Resolver, ResolverBuilder};

impl Editor<'_> {
    /// Adds all that `mounts` show together, as [`add_all`](Self::add_all) does. The later wins.
    ///
    /// The patches among them may be anywhere in the list. Each is applied to the archive or folder
    /// that it fits, as [`Mount::patches_in`] would apply it.
    ///
    /// # Errors
    ///
    /// If a patch cannot be applied, nothing is added.
    pub fn add_merged(&mut self, mounts: impl IntoIterator<Item = Mount>) -> Result<()> {
        let (mut together, mut patches) = (Resolver::builder(), Vec::new());
        for mount in mounts {
            match &alone(mount.clone()).build()?.stack().layers[..] {
                [only] if PatchRecord::of_layer(&only.layer)?.is_some() => {
                    patches.push(only.clone())
                }
                _ => together = together.mount(mount),
            }
        }
        let together = together.mount(applying(patches)).build()?;
        if let Some(problem) = together.stack().miss_context.left_out.first() {
            return Err(problem.clone());
        }
        self.add_all(&Listing::new(&together)?)
    }

    /// Adds one patch that does what all of `patches` do in turn. Use it on a pack that has nothing
    /// in it yet.
    ///
    /// Their records give their order, and the result leads from the oldest version to the newest.
    /// If one has no record, as when it was put together by hand, they count in the order given.
    /// The result then has no record either, and [`Mount::patches_in`] will not apply it.
    ///
    /// # Errors
    ///
    /// It is an error if their records do not form one chain. Where a release undoes an earlier
    /// one, the records may not tell the order, and the patches must be given in it.
    pub fn add_merged_patches(&mut self, patches: impl IntoIterator<Item = Mount>) -> Result<()> {
        let list = |patch| Listing::new(&alone(patch).build()?);
        let patches = patches.into_iter().map(list).collect::<Result<Vec<_>>>()?;
        let (order, record) = match patches.iter().map(Listing::record).collect() {
            Some::<Vec<_>>(records) if !records.is_empty() => {
                let order = order_of(&records, &patches)?;
                let record = merged_record(&records, &order);
                (order, Some(record))
            }
            _ => (Vec::from_iter(0..patches.len()), None),
        };

        let (mut files, mut markers) = (Tree::new(), BTreeSet::<String>::new());
        for changes in order.into_iter().map(|at| patches[at].changes()) {
            // An earlier marker inside something that is now removed would bring its folder back.
            let removed: HashSet<_> =
                changes.markers.iter().filter_map(|marker| removed_name(marker)).collect();
            markers.retain(|marker| !name::folders_above(marker).any(|it| removed.contains(it)));
            markers.extend(changes.markers.iter().filter(|it| !PatchRecord::owns(it)).cloned());
            changes.apply_to(&mut files);
        }
        let markers = markers.into_iter().filter_map(|it| marker_beside(it, &files)).collect();
        self.add_changes(Changes { entries: files.into_iter().collect(), markers }, record)
    }
}

/// A resolver of `mount` alone, in which markers are files like any other.
fn alone(mount: Mount) -> ResolverBuilder {
    Resolver::builder().mount(Mount::new(None, move |loader, _| {
        mount.load(loader)?;
        loader.layers.iter_mut().for_each(|layer| layer.removals = None);
        Ok(())
    }))
}

/// A mount that applies `patches` to whatever they fit.
fn applying(patches: Vec<Mounted>) -> Mount {
    let mount = Mount::new(None, move |loader, _| {
        let all = Patches::of(loader, &CrcCache::default());
        all.may_patch_folders = true;
        patches.iter().try_for_each(|it| all.add(it.layer.clone(), it.origin.clone()))
    });
    mount.loaded_first()
}

/// The positions of the patches that make up the chain, in order.
fn order_of(records: &[PatchRecord], patches: &[Listing]) -> Result<Vec<usize>> {
    if records.windows(2).all(|pair| pair[0].to == pair[1].from) {
        return Ok((0..records.len()).collect());
    }
    let refuse = |at: usize, why: &str| {
        let why = format!("cannot be merged, because {why}");
        Err(patches[at].origin_of_record().error(ErrorKind::InvalidInput, &why))
    };
    const CIRCLE: &str = "one version undoes another, so the order of the patches cannot be told; \
                          give each patch once, and in order";

    let moving = records.iter().filter(|record| record.from != record.to);
    let later: HashSet<_> = moving.flat_map(|it| it.skipped.iter().chain([&it.to])).collect();
    let mut oldest = (0..records.len()).filter(|&at| !later.contains(&records[at].from));
    let Some(first) = oldest.next() else { return refuse(0, CIRCLE) };
    if let Some(other) = oldest.find(|&at| records[at].from != records[first].from) {
        let first = patches[first].origin_of_record();
        return refuse(other, &format!("no patch links it with {first}; one may be missing"));
    }

    let Chain { applied, verdicts } = Chain::choose(records[first].from, &Vec::from_iter(records));
    match verdicts.into_iter().enumerate().find(|&(_, verdict)| verdict != Verdict::Covered) {
        None => Ok(applied),
        Some((at, Verdict::Unordered)) => refuse(at, CIRCLE),
        Some((at, _)) => refuse(at, "the patches lead from one version to several different ones"),
    }
}

/// The record of one patch that stands for all of `records`, of which `order` is the chain.
fn merged_record(records: &[PatchRecord], order: &[usize]) -> PatchRecord {
    let (from, to) = (records[order[0]].from, records[order[order.len() - 1]].to);
    // The newest tree counts as skipped only if the chain has been there before.
    let passed = order[..order.len() - 1].iter().map(|&at| records[at].to);
    let bypassed = records.iter().map(|record| record.to).filter(|&tree| tree != to);
    let skipped_before = records.iter().flat_map(|record| record.skipped.iter().copied());
    PatchRecord { from, to, skipped: passed.chain(bypassed).chain(skipped_before).collect() }
}

/// What a marker of one patch becomes in a merged patch that has `files`.
fn marker_beside(marker: String, files: &Tree<&Entry>) -> Option<String> {
    // A pack cannot hold anything inside a file, so the folder that was there is removed whole.
    let is_file = |name: &&str| matches!(files.get(*name), Some(Some(_)));
    if let Some(file) = name::folders_above(&marker).find(is_file) {
        return Some(markers::removing(file));
    }
    // A later patch may have made the folder again, and left it empty.
    let is_there = |it| files.contains_key(it) || tree::names_inside(files, it).next().is_some();
    (!markers::emptied_folder(&marker).is_some_and(is_there)).then_some(marker)
}

impl Listing {
    /// What it does as a patch.
    fn changes(&self) -> Changes<&Entry> {
        let entries = self.entries.iter().filter(|(name, entry)| !entry.is_marker(name));
        Changes {
            entries: entries.map(|(name, entry)| (name.clone(), entry.as_file())).collect(),
            markers: self.markers().map(str::to_owned).collect(),
        }
    }

    fn origin_of_record(&self) -> &Origin {
        let record = self.entries.iter().find(|(name, _)| PatchRecord::owns(name));
        record.expect("it has a record").1.metadata.origin()
    }
}
