//! Attaching a pack to a built program. `packs/fused.rs` has the layout.

use std::fmt;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{Context, Error, ErrorKind, Result, quoted_path};
use pak_base::progress::{Meter, Progress};
use pak_base::write::Store;
use pak_base::{sys, walk};

use super::replace::replace;
use super::{Packer, durable};
use crate::packs::{Attachment, PakFile, Program, ProgramFormat, SEPARATOR, Storage, Trailer};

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
#[must_use = "nothing is fused until `write_to` is called"]
pub struct Fuser<'a> {
    program: PathBuf,
    assets: Assets<'a>,
    on_warning: Box<dyn FnMut(&Warning) + Send + 'a>,
}

impl fmt::Debug for Fuser<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { program, assets, .. } = self;
        out.debug_struct("Fuser").field("program", program).field("assets", assets).finish()
    }
}

/// What [`Fuser::on_warning`] reports. It displays as one line, which says what to do.
#[derive(Clone, Debug)]
pub struct Warning(String);

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Debug)]
enum Assets<'a> {
    Folder(Box<Packer<'a>>),
    Pack(PathBuf, Meter<'a>),
}

impl<'a> Fuser<'a> {
    /// Attaches the folder of `packer`, which is packed straight into the output.
    pub fn with_folder(program: impl AsRef<Path>, packer: Packer<'a>) -> Self {
        Self::new(program.as_ref(), Assets::Folder(Box::new(packer)))
    }

    /// Attaches a copy of the pack at the path `pack`, which may also be another fused program. Its
    /// table is checked, but not its files; [`PakFile::verify`] does that.
    pub fn with_pack(program: impl AsRef<Path>, pack: impl AsRef<Path>) -> Self {
        Self::new(program.as_ref(), Assets::Pack(pack.as_ref().to_owned(), Meter::default()))
    }

    fn new(program: &Path, assets: Assets<'a>) -> Self {
        Self { program: program.to_owned(), assets, on_warning: Box::new(|_| {}) }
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

    /// Tells `callback` if the output is a macOS program, which cannot be signed, or is too
    /// large for Windows.
    pub fn on_warning(self, callback: impl FnMut(&Warning) + Send + 'a) -> Self {
        Self { on_warning: Box::new(callback), ..self }
    }

    /// Writes the fused program to `path`, with the program's permissions, and creates any missing
    /// folders above it. If the program is fused already, the new pack takes the place of the old.
    ///
    /// `path` is replaced in one step, so after a failure it is as it was. It may be the program
    /// itself. It is an error if `path` is any file other than a program, or if the program has a
    /// Windows signature, which fusing would make invalid.
    ///
    /// An output that replaces a file is synced to the disk first, so that a power cut cannot lose
    /// both. A new output is left for the system to write, as a linker's is.
    pub fn write_to(self, path: impl AsRef<Path>) -> Result<()> {
        self.run(path.as_ref())
    }

    fn run(mut self, path: &Path) -> Result<()> {
        let format = BareProgram::open(&self.program)?.format;
        check_replaceable(path)?;
        let size = match &mut self.assets {
            Assets::Folder(packer) => {
                let mut write = packer.prepare(path)?;
                fuse(&self.program, path, &mut |store| write(store))?
            }
            Assets::Pack(pack, meter) => {
                // A mistake in the pack is reported before any folder is created.
                // What looks like a file may be a link to the asset folder.
                PakFile::open(&pack)
                    .or_else(|error| walk::refuse_text_link(pack).and(Err(error)))?;
                fuse(&self.program, path, &mut |store| copy_pack(pack, store, path, meter))?
            }
        };
        if let Some(caveat) = caveat(format, size) {
            (self.on_warning)(&Warning(format!("{} {caveat}", quoted_path(path))));
        }
        Ok(())
    }
}

/// A program that may be fused, without any pack that it already has.
struct BareProgram {
    file: Arc<File>,
    format: ProgramFormat,
    size: u64,
}

impl BareProgram {
    fn open(path: &Path) -> Result<Self> {
        let file = Arc::new(sys::open_regular(path)?);
        let storage = Storage::file(Arc::clone(&file), path)?;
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
        Ok(Self { format: program.format, file, size })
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
    write_pack: &mut dyn FnMut(&mut PackStore<'_>) -> Result<()>,
) -> Result<u64> {
    let permissions = fs::metadata(program).context("read", program)?.permissions();
    if let Some(folder) = sys::absolute(path).parent() {
        fs::create_dir_all(folder).context("create", folder)?;
    }
    let mut size = 0;
    replace(path, &mut |mut file| {
        // It is open only in here, since Windows may refuse to replace a file that is open.
        let bare = BareProgram::open(program)?;
        copy((&bare.file, program), 0..bare.size, (file, path), &mut Meter::default())?;
        file.write_all(SEPARATOR).context("write", path)?;

        let trailer = Trailer::new(bare.size);
        write_pack(&mut PackStore { file, start: trailer.pack_offset })?;
        size = finish(file, trailer, permissions.clone()).context("write", path)?;
        if path.exists() {
            durable::sync(&mut { file }, file).context("write", path)?;
        }
        Ok(())
    })?;
    Ok(size)
}

/// Ends `file` with its trailer, sets its permissions, and returns its size.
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
    file.stream_position()
}

fn copy_pack(
    from: &Path,
    store: &mut PackStore<'_>,
    to: &Path,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let file = sys::open_regular(from)?;
    let pack = PakFile::from_file(file.try_clone().context("open", from)?, from)?;
    store.file.seek(SeekFrom::Start(store.start)).context("write", to)?;
    copy((&file, from), pack.offset()..pack.offset() + pack.size(), (store.file, to), meter)?;
    // An edit since the pack was opened changes nothing that was copied, except for the header.
    store.write_all_at(&pack.header().encode(), 0).context("write", to)
}

/// Copies a range of one file to the present position in another. Each comes with its path.
fn copy(
    (mut source, from): (&File, &Path),
    range: Range<u64>,
    (mut output, to): (&File, &Path),
    meter: &mut Meter<'_>,
) -> Result<()> {
    const STEP: u64 = 1 << 20;

    source.seek(SeekFrom::Start(range.start)).context("read", from)?;
    meter.start(range.end - range.start);
    for offset in range.clone().step_by(STEP as usize) {
        let wanted = STEP.min(range.end - offset);
        // On Linux the kernel does the copying, and may share the blocks instead.
        let copied = io::copy(&mut source.take(wanted), &mut output);
        if copied.context(&format!("copy {} to", quoted_path(from)), to)? < wanted {
            return Err(Error::about(
                ErrorKind::Truncated,
                from,
                "was truncated while it was open",
            ));
        }
        meter.advance(&from.to_string_lossy(), wanted)?;
    }
    Ok(())
}

/// What the user should know about a fused program of this format and size.
fn caveat(format: ProgramFormat, size: u64) -> Option<&'static str> {
    match format {
        ProgramFormat::MachO { .. } | ProgramFormat::UniversalMachO => Some(
            "is a macOS program with a pack attached, so it cannot be signed or notarized; \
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
