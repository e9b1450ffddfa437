//! The host's text: UTF-16 on every system, with that system's separators.

use std::path::{MAIN_SEPARATOR, PathBuf};
use std::slice;

use super::system;

/// The units before the first zero. Null counts as empty.
///
/// # Safety
///
/// `text` is null, or points to zero-terminated units that stay as they are for `'a`.
unsafe fn units<'a>(text: *const u16) -> &'a [u16] {
    if text.is_null() {
        return &[];
    }
    // SAFETY: Nothing after the terminator is read.
    unsafe { slice::from_raw_parts(text, (0..).take_while(|&at| *text.add(at) != 0).count()) }
}

/// # Safety
///
/// `text` is null or zero-terminated.
pub(super) unsafe fn path(text: *const u16) -> PathBuf {
    // SAFETY: As the caller promises.
    system::path(unsafe { units(text) })
}

/// # Safety
///
/// `list` is null, or zero-terminated strings in a row, of which the last is empty.
pub(super) unsafe fn paths(mut list: *const u16) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    // SAFETY: Each string that is not empty has another after its terminator.
    unsafe {
        while let text @ [_, ..] = units(list) {
            paths.push(system::path(text));
            list = list.add(text.len() + 1);
        }
    }
    paths
}

/// A stored name as the host writes it, without a terminator.
pub(super) fn from_name(name: &str) -> impl Iterator<Item = u16> {
    name.encode_utf16().map(|unit| if unit == b'/'.into() { MAIN_SEPARATOR as u16 } else { unit })
}
