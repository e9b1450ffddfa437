//! Finding the running executable.

use std::path::PathBuf;

use crate::error::{Context, Error, ErrorKind, Result};

/// The folder that holds the running executable.
///
/// Paths built on it keep their meaning however the program is started: from any folder, through
/// a link, or on Linux through the dynamic loader, as in `ld-linux-x86-64.so.2 ./game`. In that
/// last case, a call from a shared library gives the library's folder.
pub fn exe_dir() -> Result<PathBuf> {
    let mut path = RunningExe::find()?.path;
    // macOS reports the link through which the program was started.
    if path.is_symlink() {
        path = path.canonicalize().context("follow", &path)?;
    }
    path.pop();
    Ok(path)
}

/// The executable of this process.
#[derive(Debug)]
pub struct RunningExe {
    /// Its path.
    pub path: PathBuf,
    /// A link that leads to its file whatever happens to that path, if the system has one.
    pub link: Option<&'static str>,
}

impl RunningExe {
    /// Asks the system. An error never has the kind `NotFound`, which callers take for "absent".
    pub fn find() -> Result<Self> {
        let path = std::env::current_exe().map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot find the running executable: {cause}"))
        })?;
        #[cfg(target_os = "linux")]
        if let Some(path) = linux::program_behind_loader().filter(|program| *program != path) {
            return Ok(Self { path, link: None });
        }
        let has_link = cfg!(any(target_os = "linux", target_os = "android"));
        Ok(Self { path, link: has_link.then_some("/proc/self/exe") })
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    use std::path::PathBuf;

    /// After `ld.so ./game`, the kernel takes the loader for the executable. The program is then
    /// the file that holds this code. That is true of a static program too, which looks the same.
    pub fn program_behind_loader() -> Option<PathBuf> {
        if kernel_added_a_loader()? {
            return None;
        }
        let address = (program_behind_loader as fn() -> _) as usize;
        let maps = fs::read("/proc/self/maps").ok()?;
        maps.split(|&byte| byte == b'\n').find_map(|line| file_mapped_at(address, line))
    }

    /// Whether the kernel started the executable in the usual way, together with its loader.
    fn kernel_added_a_loader() -> Option<bool> {
        /// The key of the loader's address, among pairs of words. The address is 0 if there is none.
        const AT_BASE: usize = 7;

        let auxv = fs::read("/proc/self/auxv").ok()?;
        let (pairs, _) = auxv.as_chunks().0.as_chunks();
        let [_, address] = pairs.iter().find(|[key, _]| usize::from_ne_bytes(*key) == AT_BASE)?;
        Some(usize::from_ne_bytes(*address) != 0)
    }

    /// The path in a `line` such as `1000-3000 r-xp 0000 fe:00 42 /bin/game`, if it maps `address`.
    fn file_mapped_at(address: usize, line: &[u8]) -> Option<PathBuf> {
        let (fields, path) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
        let mut numbers = fields.split(|byte| b"- ".contains(byte));
        let mut next = || usize::from_str_radix(str::from_utf8(numbers.next()?).ok()?, 16).ok();
        (next()?..next()?).contains(&address).then(|| OsStr::from_bytes(path).into())
    }
}
