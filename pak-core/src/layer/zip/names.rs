//! From the name in a zip file, as each tool writes it, to a stored name.

use std::borrow::Cow;

use pak_base::{name, walk};
use rawzip::ZipFileHeaderRecord;
use rawzip::extra_fields::ExtraFieldId;

/// The characters of the bytes from 128 on.
const CODE_PAGE_437: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// The entry's name as text.
///
/// Finder and Info-ZIP write UTF-8 without setting the flag that says so, and a name in code page
/// 437 is hardly ever valid UTF-8. So the bytes decide, and the flag is not consulted.
pub(super) fn decode<'a>(entry: &'a ZipFileHeaderRecord<'_>) -> Cow<'a, str> {
    let bytes = entry.file_path().as_bytes();
    let text = unicode_field(entry, bytes).or_else(|| std::str::from_utf8(bytes).ok());
    text.map_or_else(|| bytes.iter().map(|&byte| from_437(byte)).collect(), Cow::Borrowed)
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

/// Whether it is absolute, has a drive or holds `..`. Some tools write `/` alone, for the top.
pub(super) fn leaves_the_archive(text: &str) -> bool {
    match text.as_bytes() {
        [b'/' | b'\\', _, ..] => true,
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => true,
        _ => name::segments(text).any(|segment| segment == ".."),
    }
}

/// Whether it is, or lies in, what a loose folder would not show, or Finder's store of metadata.
pub(super) fn is_clutter(text: &str) -> bool {
    name::segments(text)
        .any(|segment| segment == "__MACOSX" || walk::is_clutter(segment.as_bytes()))
}
