//! The links that take a stamp's place. Cargo looks at a link's own date too, so it is backdated.

use std::path::Path;
use std::{fs, io};

pub(super) fn to_folder(folder: &Path, at: &Path) -> io::Result<()> {
    os::link_folder(folder, at)?;
    os::backdate(at)
}

/// A real folder with the link inside it. There Cargo follows the link afresh on each scan, and
/// passes over a dangling one, which it would otherwise take for a deleted file for ever.
pub(super) fn to_path(folder: &Path, exists: bool, at: &Path) -> io::Result<()> {
    fs::create_dir(at)?;
    // A dangling link keeps today's date, so that even an old folder is noticed when it appears.
    let make = if exists { to_folder } else { os::link_folder };
    make(folder, &at.join("link"))?;
    os::backdate(at)
}

/// A link to something small that lies outside the project and changes with `compiler` alone.
pub(super) fn to_outside(compiler: &Path, at: &Path) -> io::Result<()> {
    // A junction can only point at a folder.
    let target = if cfg!(windows) { compiler.parent().unwrap_or(compiler) } else { compiler };
    to_folder(target, at)
}

#[cfg(unix)]
mod os {
    use std::ffi::{CString, c_char, c_int};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    pub fn link_folder(folder: &Path, at: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(folder, at)
    }

    /// Dates `path` itself, and never what it links to.
    ///
    /// The standard library cannot. The crates that can bring in `libc`, which would add a quarter
    /// to every user's first build.
    #[allow(unsafe_code)]
    pub fn backdate(path: &Path) -> io::Result<()> {
        unsafe extern "C" {
            fn lutimes(path: *const c_char, times: *const [u64; 4]) -> c_int;
        }
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: `path` ends in a NUL. `lutimes` reads two `timeval`s, each at most two 64-bit
        // fields on every Unix, and zeros mean 1970 whatever their layout.
        match unsafe { lutimes(path.as_ptr(), &[0; 4]) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[cfg(windows)]
mod os {
    use std::fs::OpenOptions;
    use std::io;
    use std::os::windows::fs::{OpenOptionsExt, symlink_dir};
    use std::path::Path;

    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

    /// A symbolic link needs a privilege that a junction does not.
    pub fn link_folder(folder: &Path, at: &Path) -> io::Result<()> {
        symlink_dir(folder, at).or_else(|_| junction::create(folder, at))
    }

    /// Dates `path` itself, and never what it links to.
    pub fn backdate(path: &Path) -> io::Result<()> {
        OpenOptions::new()
            .access_mode(FILE_WRITE_ATTRIBUTES)
            .custom_flags(FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)?
            .set_modified(crate::staging::long_ago())
    }
}
