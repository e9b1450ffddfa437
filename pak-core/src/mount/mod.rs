//! Mounts: recipes for layers, which a resolver follows when it is built and on each refresh.

mod assembly;
mod disk;
mod source;

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;
use pak_base::sys;
use pak_base::walk::Tree;

pub(crate) use self::assembly::{Assembly, MountRules, OpenArchive};
#[cfg(feature = "watch")]
pub(crate) use self::disk::is_pak_name;
pub use self::source::Source;
use crate::layer::{FileRef, Nature, Node, Origin, OriginKind, Placement, Row, TableLayer};
use crate::read::{FileRange, Storage};

/// Something for a [`Resolver`](crate::Resolver) to look in. Among mounts the later wins, whatever
/// their kind, so a load order is just the order of the calls.
///
/// Nothing is opened, and no mistake is reported, until the resolver is built.
///
/// ```no_run
/// use pak_core::{Mount, Resolver};
///
/// let assets = Resolver::builder()
///     .mount(Mount::path("base.pak"))
///     .mount(Mount::path("patch-1.1.pak").removals(true))
///     .mount(Mount::path("fonts").at("ui/fonts"))
///     .mount(Mount::each_in("mods"))
///     .build()?;
/// # Ok::<(), pak_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a mount does nothing until it is given to `ResolverBuilder::mount`"]
pub struct Mount {
    recipe: Arc<AssertUnwindSafe<Box<Recipe>>>,
    /// With its folders as they were typed.
    placement: Placement,
    pub(crate) input: Option<Watched>,
}

/// Adds a mount's layers, the lowest first. As a closure, it makes a program compile and link only
/// the kinds of layer that it names.
type Recipe = dyn Fn(&mut Assembly<'_>) -> Result<()> + Send + Sync;

/// What a mount reads from the disk, for a watcher. Paths are absolute.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "watch"), allow(dead_code))]
pub(crate) enum Watched {
    Folder(Tree),
    File(PathBuf),
    FileOrFolder(PathBuf),
    PaksIn(PathBuf),
}

impl Mount {
    /// An archive in memory, such as one that was downloaded: a pack, or with the `zip` feature a
    /// zip file. It is checked as a pack file is, and reading copies out of it.
    pub fn archive(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let storage = Storage::memory(bytes, sys::random());
        let origin = Origin::unique(OriginKind::Memory, "an archive in memory".to_owned());
        Self::new(None, move |assembly| {
            let archive = OpenArchive::of_either_kind(storage.clone())?;
            assembly.add_archive(OpenArchive { origin: origin.clone(), ..archive })?;
            assembly.require_subtree()
        })
    }

    /// Files given as names and bytes. Names are taken as people type them, and of two that are
    /// the same the later counts.
    pub fn files(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Self {
        let hold = |bytes: Vec<u8>| Storage::memory(bytes, sys::random());
        let (names, media): (Vec<_>, Vec<_>) = files
            .into_iter()
            .map(|(name, bytes)| (name.as_ref().to_owned(), hold(bytes.into())))
            .unzip();
        let media = Arc::new(media);
        let origin = Origin::unique(OriginKind::Memory, "the files in memory".to_owned());
        Self::new(None, move |assembly| {
            let rows = names.iter().map(|typed| file_row(typed)).collect::<Result<Vec<_>>>()?;
            let media = Arc::clone(&media);
            let fetch = move |name: &str, at: usize| {
                Ok(Some(Node::File(FileRef::new(name, FileRange::whole(name, media[at].clone())))))
            };
            let layer = TableLayer::listed("Mount::files".as_ref(), &rows, Nature::Indexed, fetch)?;
            assembly.add(Arc::new(layer), origin.clone())?;
            assembly.require_subtree()
        })
    }

    /// Shows it inside `folder`, so that its `a.ttf` is `fonts/a.ttf`.
    pub fn at(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.placement.at);
        self
    }

    /// Shows only what it has inside `folder`, under names relative to that. This comes before
    /// [`at`](Self::at), whatever the order of the calls.
    ///
    /// It is an error if there is no such folder, except among the mods of
    /// [`each_in`](Self::each_in), which then add nothing.
    pub fn subtree(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.placement.subtree);
        self
    }

    /// Whether it may remove what lower layers have. Off by default.
    ///
    /// With it, an empty file `maps/.wh.old` hides the file or folder `maps/old` in every lower
    /// layer, and is not itself seen. What this mount has under that name stays. `pak patch`
    /// writes such files.
    pub fn removals(mut self, removals: bool) -> Self {
        self.placement.removals = removals;
        self
    }

    pub(crate) fn new(
        input: Option<Watched>,
        recipe: impl Fn(&mut Assembly<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            recipe: Arc::new(AssertUnwindSafe(Box::new(recipe))),
            placement: Placement::default(),
            input,
        }
    }

    pub(crate) fn add_to(&self, assembly: &mut Assembly<'_>) -> Result<()> {
        assembly.placement = Placement {
            subtree: name::normalize(&self.placement.subtree)?.into_owned(),
            at: name::normalize(&self.placement.at)?.into_owned(),
            removals: self.placement.removals,
            ignore_case: assembly.options.ignore_case,
        };
        assembly.attempt(&*self.recipe.0)
    }
}

fn file_row(typed: &str) -> Result<Row> {
    let name = name::normalize(typed)?;
    if name.is_empty() {
        let message = format!("the name {} is the top folder, not a file", quoted(typed));
        return Err(Error::new(ErrorKind::InvalidName, message));
    }
    Ok(Row::new(name.into_owned(), false))
}

impl fmt::Debug for Mount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Mount")
            .field("input", &self.input)
            .field("placement", &self.placement)
            .finish_non_exhaustive()
    }
}
