//! The one place where a name becomes a path, or a path a name.

use std::path::{Path, PathBuf};

use super::{check, normalize};
use crate::error::{Error, ErrorKind, Result, quoted, quoted_path};

/// The path of the stored name `name` inside `folder`. It never leads out of `folder`, symbolic
/// links aside.
pub fn to_path(folder: &Path, name: &str) -> Result<PathBuf> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::new(ErrorKind::InvalidName, format!("the name {} {why}", quoted(name)))
    };
    check(name.as_bytes()).map_err(|fault| refuse(&fault))?;
    if !cfg!(windows) {
        return Ok(folder.join(name));
    }
    let mut path = folder.to_owned();
    for segment in name.split('/') {
        if let Some(why) = why_invalid_on_windows(segment) {
            return Err(refuse(&format_args!("cannot be a path on Windows: {why}")));
        }
        path.push(segment);
    }
    Ok(path)
}

/// The stored name that the relative `path` spells.
pub fn from_path(path: &Path) -> Result<String> {
    let why = match path.to_str() {
        None => "is not UTF-8; rename it",
        // Here it is part of a file's name, but a pack would take it for a separator.
        Some(name) if !cfg!(windows) && name.contains('\\') => {
            "holds a backslash; separate folders with `/`, or rename it"
        }
        Some(name) => return Ok(normalize(name)?.into_owned()),
    };
    let message = format!("{} cannot be a name in a pack: it {why}", quoted_path(path));
    Err(Error::new(ErrorKind::InvalidName, message))
}

/// Why Windows cannot give a file this name, if it cannot.
pub fn why_invalid_on_windows(segment: &str) -> Option<&'static str> {
    if segment.contains([':', '<', '>', '"', '|', '?', '*']) {
        Some("it holds one of : < > \" | ? *")
    } else if segment.ends_with(['.', ' ']) {
        Some("a segment ends in a dot or a space")
    } else if is_device(segment) {
        Some("it names a device")
    } else {
        None
    }
}

fn is_device(segment: &str) -> bool {
    let stem = segment.split_once('.').map_or(segment, |(stem, _)| stem);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    match stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT")) {
        Some(port) => matches!(port.as_bytes(), [b'0'..=b'9']) || matches!(port, "¹" | "²" | "³"),
        None => matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refuses_streams_devices_and_trimmed_ends() {
        for bad in ["c:", "a:b", "a.", "a ", "nul", "Con.txt", "aux .tar.gz", "COM1", "lpt²", "a?"]
        {
            assert!(why_invalid_on_windows(bad).is_some(), "{bad}");
        }
        for good in ["console", "com", "com10", ".nul", "a b.txt", "壁"] {
            assert_eq!(why_invalid_on_windows(good), None, "{good}");
        }
    }

    #[test]
    fn no_name_leads_out() {
        for bad in ["../a", "/a", "a/../..", "a\\..\\b", ""] {
            assert_eq!(to_path(Path::new("x"), bad).unwrap_err().kind(), ErrorKind::InvalidName);
        }
    }
}
