//! The name rules: what an archive may store, and what a typed name means.

mod alphabet;
#[cfg(feature = "std")]
mod near;
#[cfg(feature = "std")]
mod path;
mod pattern;
#[cfg(feature = "std")]
mod typed;
#[cfg(feature = "std")]
mod unicode;
mod wildcard;

use core::fmt;

pub use alphabet::Alphabet;
pub use pattern::Glob;
pub use pattern::PatternError;

with_std! {
    pub use near::{nearest, suggestion};
    pub use path::{from_path, to_path, why_invalid_on_windows};
    pub use pattern::Pattern;
    pub use typed::{folders_above, join, join_name, new_folder_ends, normalize};
    pub use unicode::{comparable, fold_case, nfc};
}

/// The longest name, in bytes.
pub const MAX_LEN: usize = 1024;

/// A way in which a name breaks the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is over [`MAX_LEN`] bytes.
    TooLong,
    /// Its bytes are not UTF-8.
    NotUtf8,
    /// It has an ASCII control character.
    Control,
    /// It has a `\`.
    Backslash,
    /// It is empty, or has a `/` at an end or beside another.
    EmptySegment,
    /// A segment is `.` or `..`.
    DotSegment,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TooLong => "is longer than 1024 bytes",
            Self::NotUtf8 => "is not UTF-8",
            Self::Control => "holds a control character",
            Self::Backslash => "holds a backslash",
            Self::EmptySegment => "is empty or has an empty segment",
            Self::DotSegment => "has a `.` or `..` segment",
        })
    }
}

/// Checks that an archive may store `name`.
pub fn check(name: &[u8]) -> Result<(), Fault> {
    if is_plain(name) { Ok(()) } else { check_fully(name) }
}

fn check_fully(name: &[u8]) -> Result<(), Fault> {
    if name.len() > MAX_LEN {
        return Err(Fault::TooLong);
    }
    core::str::from_utf8(name).map_err(|_| Fault::NotUtf8)?;
    name.split(|&byte| byte == b'/').try_for_each(|segment| match segment {
        b"" => Err(Fault::EmptySegment),
        b"." | b".." => Err(Fault::DotSegment),
        _ if segment.contains(&b'\\') => Err(Fault::Backslash),
        _ if segment.iter().any(u8::is_ascii_control) => Err(Fault::Control),
        _ => Ok(()),
    })
}

/// The last segment of a stored name.
pub fn base(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The segments of a name as people type it.
pub fn segments(typed: &str) -> impl Iterator<Item = &str> {
    typed.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | "."))
}

/// Whether `name` is certainly valid and already in its stored form: printable ASCII with no
/// backslash, and no segment that is empty or starts with a dot.
///
/// Every lookup passes through here, so it works in blocks that the compiler can vectorise.
pub fn is_plain(name: &[u8]) -> bool {
    if matches!(name, [] | [b'/' | b'.', ..] | [.., ..b' ' | b'/' | b'\\' | 0x7f..]) {
        return false;
    }
    let Some(last) = name.last_chunk() else {
        let mut padded = [b'a'; BLOCK + 1];
        padded[..name.len()].copy_from_slice(name);
        return is_plain_block(&padded);
    };
    let mut rest = name;
    while let Some(block) = rest.first_chunk() {
        if !is_plain_block(block) {
            return false;
        }
        rest = &rest[BLOCK..];
    }
    is_plain_block(last) && name.len() <= MAX_LEN
}

const BLOCK: usize = 16;

/// Checks each byte but the last, which is there only to show what follows a `/` before it.
#[inline(always)]
fn is_plain_block(bytes: &[u8; BLOCK + 1]) -> bool {
    let (mut flags, mut at) = ([0; BLOCK], 0);
    while at < BLOCK {
        let (byte, next) = (bytes[at], bytes[at + 1]);
        // As signed numbers, bytes beyond ASCII are negative, so one comparison finds them too.
        let is_unusual = ((byte as i8) < b' ' as i8) | (byte == 0x7f) | (byte == b'\\');
        let starts_odd_segment = (byte == b'/') & ((next == b'/') | (next == b'.'));
        flags[at] = (is_unusual | starts_odd_segment) as u8;
        at += 1;
    }
    u128::from_ne_bytes(flags) == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_has_its_fault() {
        assert_eq!(check(b""), Err(Fault::EmptySegment));
        assert_eq!(check(b"/a"), Err(Fault::EmptySegment));
        assert_eq!(check(b"a/"), Err(Fault::EmptySegment));
        assert_eq!(check(b"a/../b"), Err(Fault::DotSegment));
        assert_eq!(check(b"a\\b"), Err(Fault::Backslash));
        assert_eq!(check(b"a\x7f"), Err(Fault::Control));
        assert_eq!(check(b"a\xff"), Err(Fault::NotUtf8));
        assert_eq!(check(&[b'a'; 1025]), Err(Fault::TooLong));
        assert_eq!(check(&[b'a'; 1024]), Ok(()));
        assert_eq!(check(".well-known/é ...".as_bytes()), Ok(()));
    }

    #[test]
    fn the_block_test_means_what_it_says() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let byte = |_| match rng.u8(..48) {
                0 => rng.u8(..),
                1..=3 => b'/',
                4..=5 => b'.',
                _ => b'a',
            };
            let name: Vec<u8> = (0..50).map(byte).collect();
            let name = &name[..rng.usize(..=50)];
            let expected = name.is_ascii()
                && check_fully(name).is_ok()
                && !name.split(|&byte| byte == b'/').any(|segment| segment[0] == b'.');
            assert_eq!(is_plain(name), expected, "{name:?}");
        }
    }
}
