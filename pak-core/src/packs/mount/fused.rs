//! Mounts of a pack that is already open, and of the pack attached to the running program.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::{self, RunningExe};

use super::archive::OpenArchive;
use crate::mount::Mount;
use crate::packs::{PakFile, Program, Storage};

#[cfg(feature = "packs")]
impl Mount {
    /// The pack that `pak fuse` or a [`Fuser`](crate::Fuser) attached to the running program.
    ///
    /// The first build of a resolver with this mount opens the program's file, which then stays
    /// open. So an updater may replace the file, and the program goes on reading its own assets.
    /// Build the resolver at the start of `main`. If the file has been replaced before that:
    ///
    /// - On Linux the program still gets its own assets. If it was started through the dynamic
    ///   loader and its file has been deleted, it gets an error.
    /// - On Windows it gets an error that says to start it again. The replacement goes unnoticed
    ///   if the new file is running too, is on a network share, or may not be written by this user.
    /// - Elsewhere it gets the new version's assets.
    ///
    /// # Errors
    ///
    /// Building the resolver fails if there is no pack, as under `cargo run`, unless the mount is
    /// [`optional`](Self::optional). It fails either way if the pack was cut off, or if a tool such
    /// as `patchelf` has changed the program since it was fused. On Linux, it needs `/proc`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use pak_core as bstpak;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder()
    ///     .mount(Mount::fused().optional(true))
    ///     .mount(Mount::dir(bstpak::exe_dir()?.join("mods")))
    ///     .build()?;
    /// # Ok::<(), bstpak::Error>(())
    /// ```
    pub fn fused() -> Self {
        static ARCHIVE: OnceLock<OpenArchive> = OnceLock::new();

        Self::new(None, |loader, options| {
            let archive = get_or_open(&ARCHIVE, || own_pack().map(OpenArchive::from))?;
            loader.add_archive(archive, options)
        })
    }

    /// A pack that is already open, such as one whose signature has just been checked, or one that
    /// [`PakFile::find_in`] found.
    ///
    /// Unlike [`path`](Self::path), it stays this very pack: a refresh does not look at its path
    /// again, and a watcher does not watch it.
    pub fn pack(pack: PakFile) -> Self {
        let archive = OpenArchive::from(pack);
        Self::new(None, move |loader, options| loader.add_archive(archive.clone(), options))
    }
}

fn own_pack() -> Result<PakFile> {
    // The file is kept even if it has no pack, or a refresh could find a later version's.
    static FILE: OnceLock<Storage> = OnceLock::new();

    let storage = get_or_open(&FILE, open_running_program)?;
    if let Some(pack) = PakFile::attached_to(&storage)? {
        return Ok(pack);
    }
    if let Some(program) = Program::recognize(&storage)? {
        program.require_whole()?;
    }
    // This kind is what `Mount::optional` takes for "absent".
    let why = "has no pack attached; attach one with `pak fuse`, after any `strip`, which drops it";
    Err(Error::about(ErrorKind::NotFound, storage.path(), why))
}

/// The value in `cell`, which `open` makes the first time. A failure is not remembered.
fn get_or_open<T: Clone>(cell: &OnceLock<T>, open: fn() -> Result<T>) -> Result<T> {
    let value = cell.get().cloned().map_or_else(open, Ok)?;
    Ok(cell.get_or_init(|| value).clone())
}

fn open_running_program() -> Result<Storage> {
    let RunningExe { path, link } = RunningExe::find()?;
    // The kind is not `NotFound`: the program may well have a pack.
    let replaced = || {
        let why = "was replaced or removed after it was started; start it again";
        Error::about(ErrorKind::Io, &path, why)
    };
    let file = match File::open(link.map_or(&*path, Path::new)) {
        Ok(_) if is_another_file(&path) => return Err(replaced()),
        Ok(file) => file,
        Err(cause) if sys::is_absent(&cause) => return Err(replaced()),
        Err(cause) => return Err(Error::io("open", &path, &cause)),
    };
    Storage::file(Arc::new(file), &path)
}

/// Whether the file at the running program's `path` is certainly not the one that is running.
///
/// Windows lets an updater rename a running program and put another in its place. But it lets
/// nobody open a running program for writing, unless that is on a network share.
#[cfg(windows)]
fn is_another_file(path: &Path) -> bool {
    let is_local = path
        .canonicalize()
        .is_ok_and(|real| !real.as_os_str().as_encoded_bytes().starts_with(br"\\?\UNC\"));
    is_local && File::options().write(true).open(path).is_ok()
}

#[cfg(not(windows))]
fn is_another_file(_path: &Path) -> bool {
    false
}
