//! Making checksums right, so that the fuzzer gets past them.

/// Corrects the CRCs of every header in `bytes`, and of its table where that is in range.
pub fn reseal(bytes: &mut [u8]) {
    // Backwards, since an archive's table may hold a later header.
    for start in (0..bytes.len().saturating_sub(31)).rev() {
        let archive = &mut bytes[start..];
        if !archive.starts_with(b"BSTPAK") {
            continue;
        }
        if let Some(crc) = table(archive).map(crc32fast::hash) {
            archive[24..28].copy_from_slice(&crc.to_le_bytes());
        }
        let crc = crc32fast::hash(&archive[..28]);
        archive[28..32].copy_from_slice(&crc.to_le_bytes());
    }
}

fn table(archive: &[u8]) -> Option<&[u8]> {
    let number =
        |field: &[u8]| field.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let length = number(&archive[16..24]);
    archive.get(length.checked_sub(number(&archive[6..10]) * number(&archive[12..14]))?..length)
}
