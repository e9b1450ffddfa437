//! A folder of mods, as players leave it: with read-me files, half-finished downloads, and mods
//! that they have switched off by renaming them.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pak_base::error::{Error, ErrorKind, Result, quoted, quoted_path};
use pak_base::{name, sys};

use super::archive::OpenArchive;
use super::disk::{add_readable_folder, has_extension, is_clutter, sorted_items};
use super::loader::is_exhaustion;
use super::patches::PatchRecord;
use super::{Input, Loader, Mount, MountOptions};
use crate::layer::{Key, Node, OriginKind, Role, Row, RowKind};

/// A file with one of these extensions was meant to be a mod, so it is a problem if it is not one.
const MOD_EXTENSIONS: &[&str] = &["pak", "zip"];
/// Kinds of archive that mods come in, and that a player must unpack.
const UNSUPPORTED_EXTENSIONS: &[&str] = &["rar", "7z", "tar", "gz", "tgz", "xz"];
/// Documents that are zip files inside, and downloads that are not finished.
const NON_MOD_EXTENSIONS: &[&str] =
    &["docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "part", "crdownload"];
/// What players and mod managers add to the name of a file or folder to switch it off.
const DISABLED_EXTENSIONS: &[&str] = &["disabled", "bak"];
/// The same, but only after `.pak` or `.zip`, as these can also end an ordinary name.
const DISABLED_ARCHIVE_EXTENSIONS: &[&str] = &["off", "old", "orig", "backup"];

/// The function that was given to [`Mount::arrange`].
pub(super) type Arrange = dyn FnMut(&mut Vec<String>) + Send;

impl Mount {
    /// Every folder, pack and zip file directly inside `folder`, each as one mod.
    ///
    /// Mods load in bytewise order of name, and the last wins. So `mod2` beats `mod10`, but `mod02`
    /// does not. [`arrange`](Self::arrange) sets another order. The folder need not exist, and each
    /// refresh lists it again.
    ///
    /// - Archives are recognised by their contents. Any other file, such as a read-me, is passed
    ///   over. If it is named like an archive, it is among the
    ///   [problems](crate::Resolver::problems).
    /// - A name that ends in `.disabled` or `.bak` is passed over.
    /// - If `frost.zip` holds nothing but a folder `frost`, as file managers make them, the mod is
    ///   what is inside that folder, unless the layers beneath have a top folder `frost` too.
    ///   [`marker`](Self::marker) replaces this guess with a rule.
    pub fn each_in(folder: impl AsRef<Path>) -> Self {
        Self::mods_in(folder.as_ref())
    }

    fn mods_in(folder: &Path) -> Self {
        let folder = sys::absolute(folder);
        let mut mount = Self::collection(Input::folder(&folder), move |loader, options| {
            add_mods(loader, &folder, options)
        });
        mount.options_mut().can_be_arranged = true;
        mount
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
        if !self.options.can_be_arranged {
            let message = "`arrange` orders a folder of mods, so it needs `Mount::each_in`";
            return self.rejected(Error::new(ErrorKind::InvalidInput, message.to_owned()));
        }
        self.options_mut().arrange = Some(Arc::new(Mutex::new(arrange)));
        self
    }
}

fn add_mods(loader: &mut Loader<'_>, folder: &Path, options: &MountOptions) -> Result<()> {
    if folder.is_file() {
        let why = "is a file, not a folder of mods; mount it with `Mount::path`";
        return Err(Error::about(ErrorKind::NotADirectory, folder, why));
    }
    let mut paths = sorted_items(folder)?;
    paths.retain(|path| !is_passed_over(path));
    if let Some(arrange) = &options.arrange {
        paths = arranged(paths, &mut *sys::lock(arrange), folder, &mut loader.problems);
    }
    let game_layers = loader.layers.len();
    for path in &paths {
        loader.attempt(&mut |loader| {
            let added = add_mod(loader, path, game_layers, options);
            added.or_else(|error| forgive_non_mod(error, path, &mut loader.problems))
        })?;
    }
    Ok(())
}

/// Whether an item's name alone shows that it is not to be loaded.
pub(super) fn is_passed_over(path: &Path) -> bool {
    let was_archive = has_extension(&path.with_extension(""), MOD_EXTENSIONS);
    is_clutter(path)
        || path.ends_with("__MACOSX")
        || has_extension(path, DISABLED_EXTENSIONS)
        || (has_extension(path, DISABLED_ARCHIVE_EXTENSIONS) && was_archive)
        || (has_extension(path, NON_MOD_EXTENSIONS) && !path.is_dir())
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
) -> Result<()> {
    let mut top = String::new();
    if path.is_dir() {
        add_readable_folder(loader, path, options)?;
    } else {
        // An installer that lies among the mods is not one, though it may hold an archive.
        let open = match has_extension(path, MOD_EXTENSIONS) {
            true => OpenArchive::pack_or_zip_with_prefix,
            false => OpenArchive::pack_or_zip,
        };
        let archive = loader.open_archive(path, open)?;
        if !options.removals && PatchRecord::of_layer(&archive.layer)?.is_some() {
            let why = "is a patch among the mods, where it removes nothing and is not checked \
                       against the game's version; move it to the folder of patches";
            loader.problems.push(archive.origin.error(ErrorKind::InvalidInput, why));
        }
        if options.marker.is_none() {
            top = wrapping_folder(&archive, path)?.unwrap_or_default();
        }
        if is_game_folder(loader, game_layers, options.placement.outer(top.clone()))? {
            top.clear();
        }
        let placement = options.placement.inside(&top);
        loader.add_archive(archive, &MountOptions { placement, ..options.clone() })?;
    }
    if let (None, Some(added)) = (&options.marker, loader.layers.last_mut()) {
        added.role = Role::UnmarkedMod { top };
    }
    Ok(())
}

/// The folder `frost`, if that is all that the zip file `frost.zip` holds.
fn wrapping_folder(archive: &OpenArchive, path: &Path) -> Result<Option<String>> {
    if archive.origin.kind() != OriginKind::ZipFile {
        return Ok(None);
    }
    let stem = name::fold_case(&path.file_stem().unwrap_or_default().to_string_lossy());
    Ok(match &archive.layer.children("")?[..] {
        [Row { name, kind: RowKind::Folder }] if name::fold_case(name) == stem => {
            Some(name.clone())
        }
        _ => None,
    })
}

fn is_game_folder(loader: &Loader<'_>, game_layers: usize, name: Option<String>) -> Result<bool> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(false) };
    for layer in &loader.layers[..game_layers] {
        if let Some(Node::Folder) = layer.find(Key::new(&name))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Turns the failure to open `path` into a problem, or into nothing, if it is not a mod at all.
/// A mod that is broken stays an error.
pub(super) fn forgive_non_mod(error: Error, path: &Path, problems: &mut Vec<Error>) -> Result<()> {
    let is_named_like_a_mod = has_extension(path, MOD_EXTENSIONS);
    let is_not_an_archive = matches!(error.kind(), ErrorKind::Foreign | ErrorKind::InvalidInput);
    if is_not_an_archive && has_extension(path, UNSUPPORTED_EXTENSIONS) {
        let why = "is a kind of archive that cannot be mounted; unpack it";
        problems.push(Error::about(ErrorKind::Foreign, path, why));
        return Ok(());
    }
    if is_not_an_archive {
        problems.extend(is_named_like_a_mod.then_some(error));
        return Ok(());
    }
    // A dangling link, or something that may not be read and does not look like a mod.
    let looks_like_a_mod = is_named_like_a_mod || (path.is_dir() && !path.ends_with("lost+found"));
    let is_forbidden = error.io_kind() == io::ErrorKind::PermissionDenied;
    if !is_exhaustion(&error) && (!path.exists() || (is_forbidden && !looks_like_a_mod)) {
        problems.push(error);
        return Ok(());
    }
    Err(error)
}
