//! A folder of mods, as players leave it: with read-me files, half-finished downloads, and mods
//! that they have switched off by renaming them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pak_base::error::{Error, ErrorKind, Result, quoted, quoted_path};
use pak_base::{name, sys};

use super::extra_folder::{self, Tops};
use super::items::{MOD_EXTENSIONS, forgive_non_mod, has_extension, is_ignored, sorted_items};
use super::options::{Arrange, ModOptions};
use crate::layer::{Key, Mounted, Node, OriginKind, Row, RowKind};
use crate::mount::{Input, Loader, Mount, MountOptions};
use crate::packs::OpenArchive;
use crate::patching::PatchRecord;

#[cfg(feature = "mods")]
impl Mount {
    /// Every folder, pack and zip file directly inside `folder`, each as one mod.
    ///
    /// Mods load in bytewise order of name, and the last wins. So `mod2` beats `mod10`, but `mod02`
    /// does not. [`arrange`](Self::arrange) sets another order. The folder need not exist, and each
    /// refresh lists it again.
    ///
    /// - Archives are recognised by their contents. Any other file, such as a read-me, is ignored.
    ///   If it is named like an archive, [`problems`](crate::Resolver::problems) reports it.
    ///   An archive with something in front of it, such as an installer, is a mod only if its name
    ///   ends in `.pak` or `.zip`.
    /// - A patch is mounted like any other pack, and is a problem unless the mount has
    ///   [`removals`](Self::removals).
    /// - A name that ends in `.disabled` or `.bak` is ignored, and so is one with `.off`, `.old`,
    ///   `.orig` or `.backup` after `.pak` or `.zip`.
    /// - An unfinished download is ignored. That is a name with an ending such as `.part`,
    ///   `.download` or `.tmpAb3dEf`, or a file that starts with a dot and does not end in `.pak`
    ///   or `.zip`.
    /// - If `frost.zip` holds nothing but a folder `frost`, as file managers make them, the mod is
    ///   what is inside that folder, unless the layers beneath have a top folder `frost` too.
    ///   [`marker`](Self::marker) replaces this guess with a rule.
    ///
    /// # Errors
    ///
    /// A folder, a `.pak` file or a `.zip` file that cannot be opened is an error, unless
    /// [`skip_broken`](crate::ResolverBuilder::skip_broken) is on. Any other file that cannot be
    /// opened is only a problem, as it may be a download that is still being written.
    pub fn each_in(folder: impl AsRef<Path>) -> Self {
        Self::mods_in(folder.as_ref())
    }

    fn mods_in(folder: &Path) -> Self {
        let folder = sys::absolute(folder);
        let mount = Self::collection(Input::folder(&folder), move |loader, options| {
            add_mods(loader, &folder, options)
        });
        mount.with_mod_options(|options| options.can_be_arranged = true)
    }

    /// Lets the program choose which mods of [`each_in`](Self::each_in) load, and in what order.
    ///
    /// When the resolver is built, and on each refresh, `arrange` is given the file names of the
    /// folder's items in the default order. It may drop and reorder them; the last wins. What it
    /// drops is not opened, so the list also has any read-me that lies among the mods. A name that
    /// it adds and the folder lacks is among the [problems](crate::Resolver::problems).
    ///
    /// `arrange` must not call `refresh`, `subtree` or `watch` on the resolver, which would wait
    /// for the refresh that is calling it. On any other kind of mount, this option is an error.
    ///
    /// ```no_run
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let switched_off = ["frost.zip".to_owned()];
    /// let mods = Mount::each_in("mods").arrange(move |mods| {
    ///     mods.retain(|name| !switched_off.contains(name));
    ///     mods.sort_by_key(|name| name.to_lowercase());
    /// });
    /// let assets = Resolver::builder().mount(mods).build()?;
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    pub fn arrange(self, arrange: impl FnMut(&mut Vec<String>) + Send + 'static) -> Self {
        self.arrange_with(Box::new(arrange))
    }

    fn arrange_with(mut self, arrange: Box<Arrange>) -> Self {
        if !ModOptions::of(self.options_mut()).can_be_arranged {
            let message = "`arrange` orders a folder of mods, so it needs `Mount::each_in`";
            return self.rejected(Error::new(ErrorKind::InvalidInput, message.to_owned()));
        }
        self.with_mod_options(|options| options.arrange = Some(Arc::new(Mutex::new(arrange))))
    }
}

fn add_mods(loader: &mut Loader<'_>, folder: &Path, options: &MountOptions) -> Result<()> {
    if folder.is_file() {
        let why = "is a file, not a folder of mods; mount it with `Mount::path`";
        return Err(Error::about(ErrorKind::NotADirectory, folder, why));
    }
    let mut paths = sorted_items(folder)?;
    paths.retain(|path| !is_ignored(path));
    if let Some(arrange) = &ModOptions::of(options).arrange {
        paths = arranged(paths, &mut *sys::lock(arrange), folder, &mut loader.problems);
    }
    let (game_layers, mut tops) = (loader.layers.len(), Tops::new());
    for path in &paths {
        loader.attempt(&mut |loader| {
            let added = add_mod(loader, path, game_layers, options, &mut tops);
            added.or_else(|error| forgive_non_mod(error, path, &mut loader.problems))
        })?;
    }
    loader.checks.push(Box::new(move |layers| extra_folder::problems(layers, &tops)));
    Ok(())
}

/// Those of `paths` that the user's function keeps, in its order. A repeated name counts once.
fn arranged(
    paths: Vec<PathBuf>,
    arrange: &mut Arrange,
    folder: &Path,
    problems: &mut Vec<Error>,
) -> Vec<PathBuf> {
    // Names that are not UTF-8 can come out alike, so one name may stand for several paths.
    let (mut names, mut by_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        names.push(name.clone());
        by_name.entry(name).or_default().push(path);
    }
    arrange(&mut names);

    let (mut kept, mut unknown) = (Vec::new(), HashSet::new());
    for name in names {
        if let Some(paths) = by_name.get_mut(&name) {
            kept.append(paths);
        } else if unknown.insert(name.clone()) {
            let (name, folder) = (quoted(&name), quoted_path(folder));
            let message = format!("{name} is in the load order, but {folder} has no such mod");
            problems.push(Error::new(ErrorKind::NotFound, message));
        }
    }
    kept
}

/// Adds the mod at `path`. The lowest `game_layers` layers of `loader` are not mods of this folder.
fn add_mod(
    loader: &mut Loader<'_>,
    path: &Path,
    game_layers: usize,
    options: &MountOptions,
    tops: &mut Tops,
) -> Result<()> {
    let (own, mut top) = (ModOptions::of(options), String::new());
    if path.is_dir() {
        loader.add_readable_folder(path, options)?;
    } else {
        // An installer that lies among the mods is not one, though it may hold an archive.
        let open = match has_extension(path, MOD_EXTENSIONS) {
            true => OpenArchive::pack_or_zip_with_prefix,
            false => OpenArchive::pack_or_zip,
        };
        let archive = loader.open_archive(path, open)?;
        if !own.removals && PatchRecord::of_layer(&archive.layer)?.is_some() {
            let why = "is a patch among the mods, where it removes nothing and is not checked \
                       against the game's version; move it to the folder of patches";
            loader.problems.push(archive.origin.error(ErrorKind::InvalidInput, why));
        }
        loader.add_archive(archive, options)?;
        if own.marker.is_none() {
            // The layer is looked at only now, as a patch may have changed it.
            let (added, lower) = loader.layers.split_last_mut().expect("it has just been added");
            top = wrapping_folder(added, &lower[..game_layers], path)?.unwrap_or_default();
            added.placement = added.placement.inside(&top);
        }
    }
    if let (None, Some(added)) = (&own.marker, loader.layers.last()) {
        tops.insert(added.origin.clone(), top);
    }
    Ok(())
}

/// The folder `frost`, if that is all that the zip file `frost.zip` holds, and if it is not one of
/// the `game`'s own folders.
fn wrapping_folder(zip: &Mounted, game: &[Mounted], path: &Path) -> Result<Option<String>> {
    if zip.origin.kind() != OriginKind::ZipFile {
        return Ok(None);
    }
    let stem = name::fold_case(&path.file_stem().unwrap_or_default().to_string_lossy());
    let folder = match &zip.layer.children("")?[..] {
        [Row { name, kind: RowKind::Folder, .. }] if name::fold_case(name) == stem => name.clone(),
        _ => return Ok(None),
    };
    if let Some(outer) = zip.placement.outer(folder.clone()) {
        for layer in game {
            if let Some(Node::Folder) = layer.find(Key::new(&outer))? {
                return Ok(None);
            }
        }
    }
    Ok(Some(folder))
}
