//! The interface as both hosts have it on Windows.

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr;

use super::dialog::ERROR_ICON;
use crate::listing::Item;

// A `FILETIME` is a little-endian count of ticks since 1601.
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn FileTimeToLocalFileTime(utc: &u64, local: &mut u64) -> i32;
    safe fn FileTimeToDosDateTime(local: &u64, date: &mut u16, time: &mut u16) -> i32;
}

#[link(name = "user32")]
unsafe extern "system" {
    fn MessageBoxW(owner: *mut c_void, text: *const u16, caption: *const u16, flags: u32) -> i32;
}

pub(super) fn path(units: &[u16]) -> PathBuf {
    OsString::from_wide(units).into()
}

/// Local MS-DOS date and time, clamped to the years that it can hold.
pub(super) fn time(unix_seconds: i64) -> u32 {
    // 1980-01-02 and 2100-12-30, which are within the interface's years in every time zone.
    const RANGE: (i64, i64) = (315_619_200, 4_133_808_000);
    const SECONDS_FROM_1601_TO_1970: u64 = 11_644_473_600;
    const TICKS_PER_SECOND: u64 = 10_000_000;

    let seconds = unix_seconds.clamp(RANGE.0, RANGE.1) as u64 + SECONDS_FROM_1601_TO_1970;
    let (mut local, mut date, mut time) = (0, 0, 0);
    FileTimeToLocalFileTime(&(seconds * TICKS_PER_SECOND), &mut local);
    FileTimeToDosDateTime(&local, &mut date, &mut time);
    (u32::from(date) << 16) | u32::from(time)
}

/// `FILE_ATTRIBUTE_DIRECTORY` or `FILE_ATTRIBUTE_ARCHIVE`.
pub(super) fn attributes(item: &Item) -> u32 {
    if item.is_dir { 0x10 } else { 0x20 }
}

/// Used if the host offers no message box.
pub(super) fn alert(caption: &str, text: &str) {
    /// Disables the host's windows, to which the plugin has no handle.
    const TASK_MODAL: u32 = 0x2000;

    let [caption, text] =
        [caption, text].map(|text| text.encode_utf16().chain([0]).collect::<Vec<_>>());
    let flags = ERROR_ICON as u32 | TASK_MODAL;
    // SAFETY: Both strings are terminated, and outlive the call.
    unsafe { MessageBoxW(ptr::null_mut(), text.as_ptr(), caption.as_ptr(), flags) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn years_stay_within_those_of_the_interface() {
        let year = |seconds| 1980 + (time(seconds) >> 25);
        assert_eq!((year(i64::MIN), year(i64::MAX)), (1980, 2100));
    }
}
