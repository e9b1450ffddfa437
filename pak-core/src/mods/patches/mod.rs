//! A folder of patches, which are applied in the order that their records give.

mod base;
mod chain;
mod record;

use std::path::Path;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys;

use self::base::{Base, CrcCache};
use self::chain::Chain;
pub(crate) use self::record::PatchRecord;
pub use self::record::TreeId;
#[cfg(feature = "edit")]
pub(crate) use self::record::crc32_of;
use super::items::{forgive_non_mod, is_passed_over, sorted_items};
use super::options::ModOptions;
use crate::layer::OriginKind;
use crate::mount::{Input, Loader, Mount, MountOptions};
use crate::packs::OpenArchive;

#[cfg(feature = "mods")]
impl Mount {
    /// The patches in `folder` that fit an archive mounted beneath, in the order in which they follow
    /// one another, and with their [`removals`](Self::removals).
    ///
    /// A patch, as `pak patch` writes it, records the tree of files that it leads from and the one
    /// that it leads to. So it does not matter what the files are called, and a patch is never
    /// applied to the wrong version. The folder need not exist, and each refresh lists it again.
    ///
    /// - A patch that fits nothing is left out, and is among the
    ///   [problems](crate::Resolver::problems). That is what a player has after updating the game.
    /// - So are patches that lead from one tree to different ends, and a pack that is not a patch.
    /// - A patch that a cumulative one makes needless is passed over quietly, and so are the files
    ///   that [`each_in`](Self::each_in) passes over.
    /// - A damaged archive is an error, unless [`skip_broken`](crate::ResolverBuilder::skip_broken)
    ///   is on.
    ///
    /// A patch is shown at the same place as the archive that it fits, unless this mount has an
    /// [`at`](Self::at) or a [`subtree`](Self::subtree) of its own.
    ///
    /// ```no_run
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder()
    ///     .mount(Mount::path("game.pak"))
    ///     .mount(Mount::patches_in("patches"))
    ///     .build()?;
    /// for problem in assets.problems() {
    ///     eprintln!("{problem}");
    /// }
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    pub fn patches_in(folder: impl AsRef<Path>) -> Self {
        let (folder, crcs) = (sys::absolute(folder.as_ref()), CrcCache::default());
        Self::collection(Input::folder(&folder), move |loader, options| {
            add_patches(loader, &folder, options, &crcs)
        })
    }
}

struct Patch {
    archive: OpenArchive,
    record: PatchRecord,
    status: Status,
}

/// What has become of a patch. Where bases disagree, the later in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    FitsNothing,
    /// It leads up to an archive beneath it, which therefore has its changes already.
    Outdated,
    Needless,
    Forked,
    Applied,
}

fn add_patches(
    loader: &mut Loader<'_>,
    folder: &Path,
    options: &MountOptions,
    crcs: &CrcCache,
) -> Result<()> {
    let mut patches = open_patches(loader, folder)?;
    if patches.is_empty() {
        return Ok(());
    }
    for base in base::find_all(&loader.layers, crcs)? {
        apply_chain(loader, &base, &mut patches, options)?;
        mark_outdated(base.tree, &mut patches);
    }
    loader.problems.extend(patches.iter().filter_map(Patch::problem));
    Ok(())
}

fn open_patches(loader: &mut Loader<'_>, folder: &Path) -> Result<Vec<Patch>> {
    if folder.is_file() {
        let why = "is a file, and `patches_in` takes the folder that holds the patches";
        return Err(Error::about(ErrorKind::NotADirectory, folder, why));
    }
    let mut patches = Vec::new();
    for path in sorted_items(folder)?.iter().filter(|it| !is_passed_over(it) && !it.is_dir()) {
        loader.attempt(&mut |loader| match open_patch(loader, path) {
            Ok(patch) => {
                patches.extend(patch);
                Ok(())
            }
            Err(error) => forgive_non_mod(error, path, &mut loader.problems),
        })?;
    }
    Ok(patches)
}

/// `None` if the archive at `path` is not a patch.
fn open_patch(loader: &mut Loader<'_>, path: &Path) -> Result<Option<Patch>> {
    let archive = loader.open_archive(path, OpenArchive::pack_or_zip)?;
    if let Some(record) = PatchRecord::of_layer(&archive.layer)? {
        return Ok(Some(Patch { archive, record, status: Status::FitsNothing }));
    }
    // The game's own pack may lie in the same folder as its patches.
    if !loader.layers.iter().any(|layer| layer.origin.path() == Some(path)) {
        let cure = match archive.origin.kind() {
            OriginKind::ZipFile => "if it holds a patch, unzip it",
            _ => "make it with `pak patch`, or mount it with `Mount::path`",
        };
        let why =
            format!("was left out, because it has no record of what it is a patch of; {cure}");
        loader.problems.push(archive.origin.error(ErrorKind::InvalidInput, &why));
    }
    Ok(None)
}

/// Adds the patches that lead on from `base`, out of those that no other base has taken.
fn apply_chain(
    loader: &mut Loader<'_>,
    base: &Base,
    patches: &mut [Patch],
    options: &MountOptions,
) -> Result<()> {
    if !patches.iter().any(|patch| patch.record.from == base.tree) {
        return Ok(());
    }
    let mut free: Vec<_> = patches.iter_mut().filter(|it| it.status != Status::Applied).collect();
    let chain = Chain::choose(base.tree, &free.iter().map(|it| &it.record).collect::<Vec<_>>());

    let placement =
        if options.placement.keeps_names() { &base.placement } else { &options.placement };
    let extension = Some(Arc::new(ModOptions { removals: true, ..ModOptions::default() }) as _);
    let options = MountOptions { placement: placement.clone(), extension, ..Default::default() };
    for &position in &chain.applied {
        loader.add_archive(free[position].archive.clone(), &options)?;
    }
    let Chain { applied, needless, forked } = chain;
    let outcomes =
        [(applied, Status::Applied), (needless, Status::Needless), (forked, Status::Forked)];
    for (positions, status) in outcomes {
        for position in positions {
            free[position].status = free[position].status.max(status);
        }
    }
    Ok(())
}

/// Marks the patches that lead to `tree`, directly or through one another.
fn mark_outdated(tree: TreeId, patches: &mut [Patch]) {
    let mut ends = vec![tree];
    while let Some(end) = ends.pop() {
        for patch in patches.iter_mut().filter(|it| it.status == Status::FitsNothing) {
            if patch.record.to == end {
                patch.status = Status::Outdated;
                ends.push(patch.record.from);
            }
        }
    }
}

impl Patch {
    fn problem(&self) -> Option<Error> {
        let from = self.record.from;
        let (kind, why) = match self.status {
            Status::Applied | Status::Needless => return None,
            Status::FitsNothing => (
                ErrorKind::InvalidInput,
                format!(
                    "it is a patch for another version, the tree {from}; either it is left over \
                     from an older version, or an earlier patch is missing"
                ),
            ),
            Status::Outdated => (
                ErrorKind::InvalidInput,
                "it is a patch for another version, which is older than this one; it can be deleted"
                    .to_owned(),
            ),
            Status::Forked => (
                ErrorKind::Ambiguous,
                "the patches in its folder lead from one version to several different ones; \
                 remove all but those for one of them"
                    .to_owned(),
            ),
        };
        Some(self.archive.origin.error(kind, &format!("was left out, because {why}")))
    }
}
