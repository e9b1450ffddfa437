//! Attaching a pack to a built program. `read/fused.rs` has the layout.

use std::fs::{self, File, Permissions};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use pak_base::error::{Context, Error, ErrorKind, Result, quoted_path};
use pak_base::format::Header;
use pak_base::progress::{Meter, Progress};
use pak_base::sys;
use pak_base::walk::Warning;
use pak_base::write::Store;

use crate::durable;
use crate::listener::Listener;
use crate::packer::{Packer, replace};
use crate::read::{
    Attachment, CHUNK, PakFile, Program, ProgramFormat, SEPARATOR, Storage, Trailer,
};

/// Makes a *fused program*: a copy of a built program with a pack attached to its end. The program
/// reads that pack through [`Mount::fused`](crate::Mount::fused).
///
/// This takes no compiler, works on a program for any system, and is not bound by the linker's
/// limit of 2 GiB. Strip the program before fusing, and sign it afterwards.
///
/// ```no_run
/// # use pak_core as bstpak;
/// use bstpak::{Fuser, Packer};
///
/// Fuser::with_folder("target/release/game", Packer::new("assets"))
///     .on_warning(|warning| eprintln!("warning: {warning}"))
///     .write_to("dist/game")?;
/// # Ok::<(), bstpak::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is fused until `write_to` is called"]
pub struct Fuser<'a> {
    program: PathBuf,
    assets: Assets<'a>,
    listener: Listener<'a>,
}

#[derive(Debug)]
enum Assets<'a> {
    Folder(Box<Packer<'a>>),
    Pack(PakFile, Meter<'a>),
}

impl<'a> Fuser<'a> {
    /// Attaches the folder of `packer`, which is packed straight into the output.
    pub fn with_folder(program: impl AsRef<Path>, packer: Packer<'a>) -> Self {
        Self::new(program.as_ref(), Assets::Folder(Box::new(packer)))
    }

    /// Attaches a copy of `pack`. Its files are not checked; [`PakFile::verify`] does that.
    pub fn with_pack(program: impl AsRef<Path>, pack: PakFile) -> Self {
        Self::new(program.as_ref(), Assets::Pack(pack, Meter::default()))
    }

    fn new(program: &Path, assets: Assets<'a>) -> Self {
        Self { program: program.to_owned(), assets, listener: Listener::default() }
    }

    /// Reports progress through the assets to `callback`, which may cancel.
    pub fn on_progress(
        self,
        callback: impl FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        let assets = match self.assets {
            Assets::Folder(packer) => Assets::Folder(Box::new(packer.on_progress(callback))),
            Assets::Pack(pack, _) => Assets::Pack(pack, Meter::new(callback)),
        };
        Self { assets, ..self }
    }

    /// Tells `callback` if the output is a macOS program, which can no longer be signed, or is too
    /// large for Windows. Warnings about a folder's files go to [`Packer::on_warning`].
    pub fn on_warning(self, callback: impl FnMut(&Warning) + Send + 'a) -> Self {
        Self { listener: Listener::new(callback), ..self }
    }

    /// Writes the fused program to `path`, with the program's permissions, and creates any missing
    /// folders above it. If the program is fused already, the new pack takes the place of the old.
    ///
    /// `path` is replaced in one step, so after a failure it is as it was. It may be the program
    /// itself. It is an error if `path` is any file other than a program, or if the program has a
    /// Windows signature, which fusing would make invalid.
    pub fn write_to(self, path: impl AsRef<Path>) -> Result<()> {
        self.run(path.as_ref())
    }

    fn run(mut self, path: &Path) -> Result<()> {
        let format = BareProgram::open(&self.program)?.format;
        check_replaceable(path)?;
        let size = match &mut self.assets {
            Assets::Folder(packer) => fuse(&self.program, path, &mut packer.prepare(path)?),
            Assets::Pack(pack, meter) => {
                fuse(&self.program, path, &mut |store| copy_pack(pack, store, path, meter))
            }
        }?;
        if let Some(caveat) = caveat(format, size) {
            self.listener.warn(format!("{} {caveat}", quoted_path(path)));
        }
        Ok(())
    }
}

/// A program that may be fused, without any pack that it already has.
struct BareProgram {
    storage: Storage,
    format: ProgramFormat,
    size: u64,
}

impl BareProgram {
    fn open(path: &Path) -> Result<Self> {
        let storage = Storage::open_unpooled(path)?;
        let refuse = |kind, why| Err(Error::about(kind, path, why));
        let Some(program) = Program::recognize(&storage)? else {
            let why = "is not a program for Linux, Windows or macOS, so nothing can be fused to it";
            return refuse(ErrorKind::InvalidInput, why);
        };
        if program.signature_offset()?.is_some() {
            let why = "is signed, and fusing would make its signature invalid; fuse the unsigned \
                       program first, and then sign the result";
            return refuse(ErrorKind::InvalidInput, why);
        }
        program.require_whole()?;
        let size = match Attachment::of(&program, &storage)? {
            Attachment::None => storage.size(),
            Attachment::Pack { trailer, .. } => trailer.program_size,
            Attachment::Broken { program_size, error } => program_size.ok_or(error)?,
        };
        Ok(Self { format: program.format, storage, size })
    }
}

/// A slip in the arguments must not put a program in the place of the pack, or of an asset.
fn check_replaceable(path: &Path) -> Result<()> {
    let existing = match Storage::open_unpooled(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    if existing.size() == 0 || Program::recognize(&existing)?.is_some() {
        return Ok(());
    }
    let why = "exists and is not a program; choose another name, or delete it first";
    Err(Error::about(ErrorKind::AlreadyExists, path, why))
}

/// Replaces `path` with `program` and the pack that `write_pack` writes. Returns the size of that.
fn fuse(
    program: &Path,
    path: &Path,
    write_pack: &mut dyn FnMut(&mut dyn Store) -> Result<()>,
) -> Result<u64> {
    let permissions = fs::metadata(program).context("read", program)?.permissions();
    if let Some(folder) = sys::absolute(path).parent() {
        fs::create_dir_all(folder).context("create", folder)?;
    }
    let mut size = 0;
    replace(path, &mut |mut file| {
        // It is open only in here, since Windows may refuse to replace a file that is open.
        let BareProgram { storage, size: program_size, .. } = BareProgram::open(program)?;
        copy(&storage, 0..program_size, &mut |chunk| file.write_all(chunk).context("write", path))?;
        file.write_all(SEPARATOR).context("write", path)?;

        let trailer = Trailer::new(program_size);
        write_pack(&mut PackStore { file, start: trailer.pack_offset })?;
        size = finish(file, trailer, permissions.clone()).context("write", path)?;
        Ok(())
    })?;
    Ok(size)
}

/// Ends `file` with its trailer, syncs it, and returns its size.
fn finish(mut file: &File, trailer: Trailer, permissions: Permissions) -> io::Result<u64> {
    file.seek(SeekFrom::End(0))?;
    file.write_all(&trailer.encode())?;
    // The copy may have another owner, so like `cp` this leaves out the set-user-ID bit and its kind.
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        Permissions::from_mode(permissions.mode() & 0o777)
    };
    file.set_permissions(permissions)?;
    durable::sync(&mut { file }, file)?;
    file.stream_position()
}

fn copy_pack(
    pack: &PakFile,
    store: &mut dyn Store,
    path: &Path,
    meter: &mut Meter<'_>,
) -> Result<()> {
    // An edit since the pack was opened rewrites the header on disk, and nothing else that is copied.
    store.write_all_at(&pack.header().encode(), 0).context("write", path)?;
    let (name, mut written) = (pack.path().to_string_lossy(), Header::SIZE as u64);
    meter.start(pack.size() - written);
    copy(pack.storage(), pack.offset() + written..pack.offset() + pack.size(), &mut |chunk| {
        store.write_all_at(chunk, written).context("write", path)?;
        written += chunk.len() as u64;
        meter.advance(&name, chunk.len() as u64)
    })
}

/// Hands a range of `storage` to `sink` in chunks.
fn copy(
    storage: &Storage,
    range: Range<u64>,
    sink: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut chunk = Vec::new();
    for offset in range.clone().step_by(CHUNK) {
        chunk.resize((range.end - offset).min(CHUNK as u64) as usize, 0);
        storage.read_exact_at(&mut chunk, offset)?;
        sink(&chunk)?;
    }
    Ok(())
}

/// What the user should know about a fused program of this format and size.
fn caveat(format: ProgramFormat, size: u64) -> Option<&'static str> {
    match format {
        ProgramFormat::MachO { .. } | ProgramFormat::UniversalMachO => Some(
            "is a macOS program with a pack attached, so it can no longer be signed or notarized; \
             to distribute it, put the pack in the app's `Contents/Resources` instead",
        ),
        ProgramFormat::Pe { .. } if size > u32::MAX.into() => Some(
            "is 4 GiB or larger, and Windows does not start such a program; ship some of the \
             assets as a pack beside it",
        ),
        _ => None,
    }
}

/// The part of a file from `start` on, to which a pack is written as to a file of its own.
struct PackStore<'a> {
    file: &'a File,
    start: u64,
}

impl Store for PackStore<'_> {
    fn read_exact_at(&mut self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.file.read_exact_at(buffer, self.start + offset)
    }

    fn write_all_at(&mut self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.file.write_all_at(bytes, self.start + offset)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.truncate(self.start + length)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_has_a_largest_program() {
        let (windows, linux) =
            (ProgramFormat::Pe { coff: 0 }, ProgramFormat::Elf { is_64_bit: true });
        assert!(caveat(windows, 4 << 30).unwrap().contains("4 GiB"));
        assert_eq!((caveat(windows, (4 << 30) - 1), caveat(linux, 4 << 30)), (None, None));
    }
}
