//! What the first bytes of a file say about it.

/// How many bytes these functions need.
pub(crate) const LENGTH: u64 = 256;

/// The largest window that HTTP's `zstd` coding allows (RFC 9659).
const MAX_ZSTD_WINDOW: u64 = 8 << 20;

pub(crate) fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

pub(crate) fn is_gzip(start: &[u8]) -> bool {
    matches!(start, [0x1f, 0x8b, ..])
}

/// Whether this is zstd that needs a larger window than browsers allow.
pub(crate) fn has_huge_window(start: &[u8]) -> bool {
    zstd_window(start).is_some_and(|window| window > MAX_ZSTD_WINDOW)
}

/// The window size in the header of the first frame that holds data (RFC 8878, section 3.1).
fn zstd_window(bytes: &[u8]) -> Option<u64> {
    const SINGLE_SEGMENT: u8 = 1 << 5;

    match bytes {
        // A skippable frame, such as `pzstd` starts with.
        [0x50..=0x5f, 0x2a, 0x4d, 0x18, rest @ ..] => {
            let (length, rest) = rest.split_first_chunk()?;
            zstd_window(rest.get(u32::from_le_bytes(*length) as usize..)?)
        }
        [0x28, 0xb5, 0x2f, 0xfd, flags, window, ..] if flags & SINGLE_SEGMENT == 0 => {
            let base = 1 << (10 + (window >> 3));
            Some(base + base / 8 * u64::from(window & 7))
        }
        // The window of a single segment is its whole content, whose size follows a dictionary ID.
        [0x28, 0xb5, 0x2f, 0xfd, flags, rest @ ..] => {
            let id_length = [0, 1, 2, 4][usize::from(flags & 3)];
            let field = rest.get(id_length..)?.get(..1 << (flags >> 6))?;
            let size = field.iter().rfold(0, |size, &byte| size << 8 | u64::from(byte));
            Some(if field.len() == 2 { size + 256 } else { size })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_window_is_read_from_each_kind_of_header() {
        let cases: [(&[u8], Option<u64>); 10] = [
            (b"\x28\xb5\x2f\xfd\x00\x00", Some(1024)),
            (b"\x28\xb5\x2f\xfd\x04\x68", Some(8 << 20)),
            (b"\x28\xb5\x2f\xfd\x04\x69", Some(9 << 20)),
            (b"\x28\xb5\x2f\xfd\x00\xff", Some(15 << 38)),
            (b"\x28\xb5\x2f\xfd\x20\x07", Some(7)),
            (b"\x28\xb5\x2f\xfd\x61\xaa\x01\x00", Some(257)),
            (b"\x28\xb5\x2f\xfd\xa4\x01\x00\x80\x00", Some((8 << 20) + 1)),
            (b"\x50\x2a\x4d\x18\x02\0\0\0ab\x28\xb5\x2f\xfd\x00\x88", Some(128 << 20)),
            (b"\x50\x2a\x4d\x18\xff\xff\xff\xff", None),
            (b"\x28\xb5\x2f\xfd\xe3\x00", None),
        ];
        for (header, window) in cases {
            assert_eq!(super::zstd_window(header), window, "{header:x?}");
        }
    }
}
