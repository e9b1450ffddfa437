//! From a name as people type it to the name that is stored.

use std::borrow::Cow;

use super::{Alphabet, Fault, MAX_LEN, check, check_fully, is_plain, nfc, segments};
use crate::error::{Error, ErrorKind, Result, quoted};

/// Decomposed text and doubled separators make a typed name longer than its stored form.
const MAX_TYPED_LEN: usize = 4 * MAX_LEN;

/// The stored form of `typed`. The empty name is the root folder.
#[inline]
pub fn normalize(typed: &str) -> Result<Cow<'_, str>> {
    if is_plain(typed.as_bytes()) { Ok(Cow::Borrowed(typed)) } else { normalize_slowly(typed) }
}

fn normalize_slowly(typed: &str) -> Result<Cow<'_, str>> {
    let trimmed = typed.trim_start_matches("./").trim_matches('/');
    if typed.len() <= MAX_TYPED_LEN && check(trimmed.as_bytes()).is_ok() && nfc(trimmed) == trimmed
    {
        return Ok(Cow::Borrowed(trimmed));
    }
    Alphabet::UNICODE.normalize(typed).map(Cow::Owned)
}

impl Alphabet {
    /// [`normalize`], for a name to be looked up among names of this alphabet.
    pub fn normalize(self, typed: &str) -> Result<String> {
        let name = self.normalize_unchecked(typed).ok_or_else(|| invalid(typed, Fault::TooLong))?;
        match check_fully(&name) {
            Err(fault) if !name.is_empty() => Err(invalid(typed, fault)),
            _ => Ok(String::from_utf8_lossy(&name).into_owned()),
        }
    }

    /// The same without checking the result, since an invalid name is in no archive anyway.
    /// `None` if it is far too long.
    #[inline]
    pub fn normalize_unchecked(self, typed: &str) -> Option<Vec<u8>> {
        let mut name = (typed.len() <= MAX_TYPED_LEN).then(|| tidy_separators(typed))?;
        if let Some(compose) = self.compose {
            compose(&mut name);
        }
        Some(name)
    }
}

/// `typed` with one `/` between segments, and without those that are `.`. The three characters
/// whose form NFC is ASCII get that form, so that an ASCII archive needs no Unicode tables.
///
/// It is a loop over bytes because every program links it, and `split` and `join` take 5 KiB.
#[inline]
fn tidy_separators(typed: &str) -> Vec<u8> {
    let (mut name, mut rest) = (Vec::with_capacity(typed.len()), typed.as_bytes());
    loop {
        let starts_segment = matches!(name.last(), None | Some(b'/'));
        let (byte, after) = match rest {
            [] => break,
            [b'/' | b'\\', ..] | [b'.'] | [b'.', b'/' | b'\\', ..] if starts_segment => {
                rest = &rest[1..];
                continue;
            }
            [b'\\', after @ ..] => (b'/', after),
            // U+037E, U+1FEF and U+212A.
            [0xcd, 0xbe, after @ ..] => (b';', after),
            [0xe1, 0xbf, 0xaf, after @ ..] => (b'`', after),
            [0xe2, 0x84, 0xaa, after @ ..] => (b'K', after),
            [byte, after @ ..] => (*byte, after),
        };
        name.push(byte);
        rest = after;
    }
    name.truncate(name.strip_suffix(b"/").unwrap_or(&name).len());
    name
}

/// The error for a typed name with this fault.
fn invalid(typed: &str, fault: Fault) -> Error {
    let message = match fault {
        Fault::TooLong => {
            let start = (40..44).find_map(|end| typed.get(..end)).unwrap_or(typed);
            format!("the name that starts {} {fault}", quoted(start))
        }
        Fault::DotSegment => {
            format!("the name {} holds `..`; write it out from the top folder", quoted(typed))
        }
        _ => format!("the name {} {fault}", quoted(typed)),
    };
    Error::new(ErrorKind::InvalidName, message)
}

/// The name that `reference` means in the file `from`, such as a map's `../tiles/a.png`.
///
/// It is relative to that file's folder, or to the top if it starts with a separator. Going above
/// the top is an error. Nothing is percent-decoded, so decode a URI first.
///
/// ```
/// # use pak_base::name as bstpak;
/// assert_eq!(bstpak::join_name("maps/town.tmx", "../tiles/a.png")?, "tiles/a.png");
/// assert!(bstpak::join_name("town.tmx", "../a.png").is_err());
/// # Ok::<(), pak_base::error::Error>(())
/// ```
pub fn join_name(from: &str, reference: &str) -> Result<String> {
    let from = normalize(from)?;
    if reference.len() > MAX_TYPED_LEN {
        return Err(invalid(reference, Fault::TooLong));
    }
    let folder = from.rsplit_once('/').filter(|_| !reference.starts_with(['/', '\\']));
    let mut path: Vec<_> = segments(folder.map_or("", |(folder, _)| folder)).collect();
    for segment in segments(reference) {
        if segment != ".." {
            path.push(segment);
        } else if path.pop().is_none() {
            let (reference, from) = (quoted(reference), quoted(&from));
            let message = format!("{reference} in {from} leads above the top folder");
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
    }
    normalize(&path.join("/")).map(Cow::into_owned)
}

/// Where each folder that holds `name`, and not `previous`, ends in `name`. Over names in a table's
/// order, in which a folder's are neighbours, this gives each implied folder once.
pub fn new_folder_ends(previous: &[u8], name: &[u8]) -> impl Iterator<Item = usize> {
    let common = name.iter().zip(previous).take_while(|(a, b)| a == b).count();
    (common..name.len()).filter(move |&end| name[end] == b'/')
}

/// The folders that hold a stored name, outermost first.
pub fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// The name of `segment` inside `folder`, either of which may be empty.
pub fn join(folder: &str, segment: &str) -> String {
    let mut name = String::with_capacity(folder.len() + 1 + segment.len());
    name.push_str(folder);
    if !folder.is_empty() && !segment.is_empty() {
        name.push('/');
    }
    name.push_str(segment);
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidying_gives_ascii_exactly_where_the_unicode_tables_do() {
        for character in '\0'..=char::MAX {
            let text = format!("-{character}");
            let (short, full) = (tidy_separators(&text), nfc(&text));
            let agree = short == full.as_bytes() || !(short.is_ascii() || full.is_ascii());
            assert!(agree || matches!(character, '/' | '\\'), "{character:?}");
        }
    }

    #[test]
    fn tidying_joins_the_segments() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let pieces =
                (0..rng.usize(..9)).map(|_| *rng.choice(&["a", "é", ".", "/", "\\"]).unwrap());
            let typed: String = pieces.collect();
            assert_eq!(
                tidy_separators(&typed),
                segments(&typed).collect::<Vec<_>>().join("/").as_bytes()
            );
        }
    }
}
