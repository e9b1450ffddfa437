//! The interface as Double Commander has it on Unix.

use std::path::PathBuf;

use crate::listing::Listed;

pub(super) fn path(units: &[u16]) -> PathBuf {
    String::from_utf16_lossy(units).into()
}

/// Unix seconds, within what fits.
pub(super) fn time(unix_seconds: i64) -> u32 {
    unix_seconds.clamp(0, u32::MAX.into()) as u32
}

/// An `st_mode`.
pub(super) fn attributes(item: &Listed) -> u32 {
    match item {
        Listed { is_dir: true, .. } => 0o040_755,
        Listed { is_executable: true, .. } => 0o100_755,
        Listed { .. } => 0o100_644,
    }
}

/// For a host that lends no message box. The system has none either.
pub(super) fn alert(caption: &str, text: &str) {
    eprintln!("{caption}: {text}");
}
