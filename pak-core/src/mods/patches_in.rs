//! A folder of patches. `crate::patching` chooses among them and applies them.

use std::path::Path;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys;

use super::items::{forgive_non_mod, is_ignored, sorted_items};
use crate::mount::{Input, Loader, Mount};
use crate::packs::{OpenArchive, Reservation};
use crate::patching::{CrcCache, Patches};

/// How many of the archives that may stay open are saved for the mounts that load after patches.
const SAVED_RESERVATIONS: usize = 16;

#[cfg(feature = "mods")]
impl Mount {
    /// Applies the patches in `folder` to the archives of the other mounts.
    ///
    /// A patch, as `pak patch` writes it, records the version that it leads from and the one that
    /// it leads to. Each archive gets the patches that lead on from it, whatever their files are
    /// called, and then reads exactly as the newest version would in its place. The folder need
    /// not exist, and each refresh lists it again.
    ///
    /// ```no_run
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder()
    ///     .mount(Mount::path("game.pak"))
    ///     .mount(Mount::path("dlc.pak").optional(true))
    ///     .mount(Mount::patches_in("patches"))
    ///     .build()?;
    /// for problem in assets.problems() {
    ///     eprintln!("{problem}");
    /// }
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    ///
    /// This mount adds no [layer](crate::Resolver::layers), so its place among the mounts does not
    /// matter, and neither does an [`at`](Self::at) or a [`subtree`](Self::subtree) on it. The
    /// [`Origin`](crate::Origin) of a file names the patch that holds its bytes.
    ///
    /// A debug build patches its asset folder in place of an embedded archive. While a patch fits,
    /// that folder is listed only when the resolver is built or refreshed.
    ///
    /// Times and executable bits are no part of a version. A file that no patch holds keeps its old
    /// time. Patches that change only executable bits are applied in order of file name.
    ///
    /// # Errors
    ///
    /// A damaged `.pak` or `.zip` file is an error, unless
    /// [`skip_broken`](crate::ResolverBuilder::skip_broken) is on. These are only
    /// [problems](crate::Resolver::problems), and are not applied:
    ///
    /// - a patch that fits no archive;
    /// - patches that lead from one version to several, or whose order cannot be told;
    /// - an archive that is neither a patch nor mounted.
    ///
    /// Folders are ignored, and so are the files that [`each_in`](Self::each_in) ignores.
    pub fn patches_in(folder: impl AsRef<Path>) -> Self {
        Self::folder_of_patches(folder.as_ref())
    }

    fn folder_of_patches(folder: &Path) -> Self {
        let (folder, crcs) = (sys::absolute(folder), CrcCache::default());
        let input = Input::folder(&folder);
        Self::collection(input, move |loader, _| add_patches(loader, &folder, &crcs)).loaded_first()
    }
}

fn add_patches(loader: &mut Loader<'_>, folder: &Path, crcs: &CrcCache) -> Result<()> {
    if folder.is_file() {
        let why = "is a file, and `patches_in` takes the folder that holds the patches";
        return Err(Error::about(ErrorKind::NotADirectory, folder, why));
    }
    // However many patches there are, the game's own packs must still be able to stay open.
    let _saved: Vec<_> = std::iter::from_fn(Reservation::take).take(SAVED_RESERVATIONS).collect();
    for path in sorted_items(folder)?.iter().filter(|it| !is_ignored(it) && !it.is_dir()) {
        loader.attempt(
            &mut |loader| match loader.open_archive(path, OpenArchive::pack_or_zip) {
                Ok(patch) => {
                    loader.align = loader.align.max(patch.align);
                    Patches::of(loader, crcs).add(patch.layer, patch.origin)
                }
                Err(error) => forgive_non_mod(error, path, &mut loader.problems),
            },
        )?;
    }
    Ok(())
}
