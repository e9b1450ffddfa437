//! The functions that a host looks up by name.
//!
//! Only the Unicode forms are exported, which is enough for 64-bit Total Commander and for Double
//! Commander.
//!
//! # Safety
//!
//! Each function relies on the host to keep to the interface: a pointer is null or valid for the
//! length of the call, a string ends in a zero, a list ends in two, and a callback has the stated
//! type and stays loaded.

mod dialog;
mod handles;
mod records;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "unix.rs")]
mod system;
mod wide;

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::handles::Handle;
use self::records::{Extensions, HeaderData, NAME_CAPACITY, OpenRequest, ProgressCallback};
use crate::browse::{self, Browser};
use crate::edit::{self, AddRequest};
use crate::failure::{Code, Failure, Result};
use crate::progress::ReportProgress;

const SUCCESS: c_int = 0;

#[unsafe(no_mangle)]
extern "system" fn GetPackerCaps() -> c_int {
    const NEW: c_int = 1;
    const MODIFY: c_int = 2;
    const MULTIPLE: c_int = 4;
    const DELETE: c_int = 8;
    const BY_CONTENT: c_int = 64;
    const SEARCH_TEXT: c_int = 128;
    NEW | MODIFY | MULTIPLE | DELETE | BY_CONTENT | SEARCH_TEXT
}

#[unsafe(no_mangle)]
unsafe extern "system" fn CanYouHandleThisFileW(path: *const u16) -> c_int {
    let status = to_status(|| {
        // SAFETY: A string from the host.
        let path = unsafe { wide::path(path) };
        if browse::is_archive(&path) { Ok(()) } else { Err(Code::UnknownFormat.into()) }
    });
    (status == SUCCESS).into()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn OpenArchiveW(request: Option<&mut OpenRequest>) -> Handle {
    let Some(request) = request else { return 0 };
    let mut handle = 0;
    request.result = to_status(|| {
        // SAFETY: A string from the host.
        let browser = Browser::open(&unsafe { wide::path(request.path) })?;
        // Long names are refused now, as a host takes any later failure for the end of the archive.
        let mut names = browser.remaining().iter().map(|item| wide::from_name(&item.name));
        if names.any(|name| name.count() >= NAME_CAPACITY) {
            return Err(Code::BufferTooSmall.into());
        }
        handle = handles::open(browser);
        Ok(())
    });
    handle
}

#[unsafe(no_mangle)]
extern "system" fn ReadHeaderExW(
    handle: Handle,
    out: Option<&mut MaybeUninit<HeaderData>>,
) -> c_int {
    to_status(|| {
        let out = out.ok_or(Code::BufferTooSmall)?;
        handles::with(handle, |session| {
            let item = session.browser.advance().ok_or(Code::EndOfArchive)?;
            out.write(HeaderData::new(session.browser.path(), &item));
            Ok(())
        })
    })
}

/// The destination is `name` alone, or `name` in `folder`.
#[unsafe(no_mangle)]
unsafe extern "system" fn ProcessFileW(
    handle: Handle,
    operation: c_int,
    folder: *const u16,
    name: *const u16,
) -> c_int {
    const SKIP: c_int = 0;
    const TEST: c_int = 1;
    const EXTRACT: c_int = 2;
    to_status(|| {
        handles::with(handle, |session| {
            let report = |name: &str, bytes| dialog::report(session.progress, name, bytes);
            match operation {
                SKIP => Ok(()),
                TEST => session.browser.test(&report),
                EXTRACT => {
                    // SAFETY: Strings from the host.
                    let destination = unsafe { wide::path(folder).join(wide::path(name)) };
                    session.browser.extract(&destination, &report)
                }
                _ => Err(Code::NotSupported.into()),
            }
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn CloseArchive(handle: Handle) -> c_int {
    to_status(|| handles::close(handle))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn PackFilesW(
    pack: *const u16,
    into: *const u16,
    from: *const u16,
    list: *const u16,
    flags: c_int,
) -> c_int {
    const MOVE: c_int = 1;
    const SAVE_PATHS: c_int = 2;
    const ENCRYPT: c_int = 4;
    run_edit(|report| {
        if flags & ENCRYPT != 0 {
            return Err(Failure::new(Code::NotSupported, "a pack cannot be encrypted".into()));
        }
        // SAFETY: Three strings and a list from the host.
        let (pack, into, from, list) =
            unsafe { (wide::path(pack), wide::path(into), wide::path(from), wide::paths(list)) };
        let (keep_paths, remove_sources) = (flags & SAVE_PATHS != 0, flags & MOVE != 0);
        AddRequest { into, from, list, keep_paths, remove_sources }.apply(&pack, report)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn DeleteFilesW(pack: *const u16, list: *const u16) -> c_int {
    run_edit(|report| {
        // SAFETY: A string and a list from the host.
        let (pack, list) = unsafe { (wide::path(pack), wide::paths(list)) };
        edit::delete(&pack, &list, report)
    })
}

/// Sets the progress callback. If `handle` is not an open archive, it is for an add or a delete.
#[unsafe(no_mangle)]
unsafe extern "system" fn SetProcessDataProcW(handle: Handle, callback: Option<ProgressCallback>) {
    let set = handles::with(handle, |session| {
        session.progress = callback;
        Ok(())
    });
    if set.is_err() {
        handles::set_edit_progress(callback);
    }
}

/// The interface requires it, but a pack has only one volume.
#[unsafe(no_mangle)]
extern "system" fn SetChangeVolProcW(_: Handle, _: *const c_void) {}

#[unsafe(no_mangle)]
unsafe extern "system" fn ExtensionInitialize(extensions: Option<&Extensions>) {
    *lock(&dialog::MESSAGE_BOX) = extensions.and_then(|extensions| extensions.message_box);
}

/// Runs an add or a delete. If it fails, the host will name only the pack, so the reason is shown.
fn run_edit(work: impl FnOnce(ReportProgress<'_>) -> Result<()>) -> c_int {
    to_status(|| {
        let progress = handles::edit_progress();
        work(&|name, bytes| dialog::report(progress, name, bytes))
            .inspect_err(|failure| failure.reason.as_deref().map_or((), dialog::alert))
    })
}

/// Runs `work`, and gives its outcome as a number. A panic is caught so as not to end the host.
fn to_status(work: impl FnOnce() -> Result<()>) -> c_int {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => SUCCESS,
        Ok(Err(failure)) => failure.code as c_int,
        Err(_) => Code::BadArchive as c_int,
    }
}

/// Locks even after a panic, which leaves none of the plugin's state half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_the_session_lives_on() {
        let tree = test_support::Tree::new(&[("in/a", "")]);
        pak_core::Packer::new(tree.join("in")).write_to(tree.join("x.pak")).unwrap();
        let handle = handles::open(Browser::open(&tree.join("x.pak")).unwrap());

        let status = to_status(|| handles::with(handle, |_| panic!("a bug")));
        assert_eq!(status, Code::BadArchive as c_int);
        assert_eq!(ReadHeaderExW(handle, Some(&mut MaybeUninit::uninit())), SUCCESS);
        assert_eq!(CloseArchive(handle), SUCCESS);
    }
}
