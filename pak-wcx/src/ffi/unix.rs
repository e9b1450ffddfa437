//! The interface as Double Commander has it on Unix.

use std::path::PathBuf;

use crate::listing::Item;

pub(super) fn path(units: &[u16]) -> PathBuf {
    String::from_utf16_lossy(units).into()
}

/// Unix seconds, clamped to 32 bits.
pub(super) fn time(unix_seconds: i64) -> u32 {
    unix_seconds.clamp(0, u32::MAX.into()) as u32
}

/// An `st_mode`.
pub(super) fn attributes(item: &Item) -> u32 {
    match item {
        Item { is_dir: true, .. } => 0o040_755,
        Item { is_executable: true, .. } => 0o100_755,
        Item { .. } => 0o100_644,
    }
}

/// Used if the host offers no message box. Unix has none of its own, so this prints.
pub(super) fn alert(caption: &str, text: &str) {
    eprintln!("{caption}: {text}");
}
