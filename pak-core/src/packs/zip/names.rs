//! The names in a zip file, which each tool writes in its own way.

use std::borrow::Cow;

use pak_base::{name, walk};
use rawzip::ZipFileHeaderRecord;
use rawzip::extra_fields::ExtraFieldId;

/// What the bytes from 128 to 255 stand for in the code page of MS-DOS, which is zip's default.
const CODE_PAGE_437: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// The entry's name as text.
///
/// Finder and Info-ZIP write UTF-8 without setting the flag that says so, and a name in code page
/// 437 is hardly ever valid UTF-8. So the bytes decide, and the flag is not consulted.
pub(super) fn decode<'a>(entry: &'a ZipFileHeaderRecord<'_>) -> Cow<'a, str> {
    let bytes = entry.file_path().as_bytes();
    let from_437 = || bytes.iter().map(|&byte| from_437(byte)).collect();
    unicode_name(entry).map_or_else(from_437, Cow::Borrowed)
}

/// Whether the name has a backslash that could as well be the second byte of a character. That
/// happens in Shift-JIS, GBK and Big5, and a zip file does not say which code page it uses.
pub(super) fn has_ambiguous_backslash(entry: &ZipFileHeaderRecord<'_>) -> bool {
    entry.file_path().as_bytes().windows(2).any(|pair| matches!(pair, [0x81..=0xfe, b'\\']))
        && unicode_name(entry).is_none()
}

/// The entry's name, unless it is only recorded in a legacy code page.
fn unicode_name<'a>(entry: &'a ZipFileHeaderRecord<'_>) -> Option<&'a str> {
    let bytes = entry.file_path().as_bytes();
    unicode_field(entry, bytes).or_else(|| std::str::from_utf8(bytes).ok())
}

/// The name that WinZip, WinRAR and others record beside one in the local code page. It counts only
/// if its checksum shows that the entry has not been renamed since.
fn unicode_field<'a>(entry: &'a ZipFileHeaderRecord<'_>, legacy: &[u8]) -> Option<&'a str> {
    let (_, field) =
        entry.extra_fields().find(|(id, _)| *id == ExtraFieldId::INFO_ZIP_UNICODE_PATH)?;
    let text = field.strip_prefix(&[1])?.strip_prefix(&crc32fast::hash(legacy).to_le_bytes())?;
    std::str::from_utf8(text).ok().filter(|text| !text.is_empty())
}

fn from_437(byte: u8) -> char {
    let high = byte.checked_sub(128).and_then(|index| CODE_PAGE_437.chars().nth(index.into()));
    high.unwrap_or(byte.into())
}

/// Whether a name is absolute, has a drive or holds `..`. Some tools write `/` alone, for the top.
pub(super) fn leaves_the_archive(text: &str) -> bool {
    match text.as_bytes() {
        [b'/' | b'\\', _, ..] => true,
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => true,
        _ => name::segments(text).any(|segment| segment == ".."),
    }
}

/// Whether any part of a name is clutter, such as `.git` or the `__MACOSX` folder that Finder adds.
pub(super) fn is_clutter(text: &str) -> bool {
    name::segments(text)
        .any(|segment| segment == "__MACOSX" || walk::is_clutter(segment.as_bytes()))
}

/// The length and checksum of a name's bytes, by which the two copies in a zip file are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint {
    pub len: usize,
    crc: u32,
}

impl Fingerprint {
    pub fn of(name: &[u8]) -> Self {
        // Some tools mend the separators in the central directory, and not in the local header.
        let mut crc = crc32fast::Hasher::new();
        for segment in name.split(|byte| b"/\\".contains(byte)) {
            crc.update(segment);
            crc.update(b"/");
        }
        Self { len: name.len(), crc: crc.finalize() }
    }
}
