//! The host's records. Only the fields that every host has are declared, and without padding:
//! hosts differ in what follows, which is never touched.

use std::ffi::{c_char, c_int};
use std::path::Path;

use super::{system, wide};
use crate::listing::Item;

/// The length of a name field in UTF-16 units, with its final zero.
pub(super) const NAME_CAPACITY: usize = 1024;

/// `tOpenArchiveDataW`.
#[repr(C, packed)]
pub(super) struct OpenRequest {
    pub path: *const u16,
    mode: c_int,
    pub result: c_int,
}

/// `tHeaderDataExW`.
#[repr(C, packed)]
pub(super) struct HeaderData {
    archive: [u16; NAME_CAPACITY],
    name: [u16; NAME_CAPACITY],
    flags: c_int,
    packed_size: Size,
    size: Size,
    host_os: c_int,
    crc32: u32,
    time: u32,
    version: c_int,
    method: c_int,
    attributes: u32,
    /// The comment's fields and `Reserved`, which must be zero. A 64-bit host that pads its record
    /// has them four bytes later, so this ends within the record either way.
    unused: [u8; UNUSED_LEN],
}

const UNUSED_LEN: usize = size_of::<*const c_char>() + 3 * size_of::<c_int>() + 1024;

#[derive(Clone, Copy)]
#[repr(C)]
struct Size {
    low: u32,
    high: u32,
}

impl HeaderData {
    pub fn new(archive: &Path, item: &Item) -> Self {
        let split = |size: u64| Size { low: size as u32, high: (size >> 32) as u32 };
        Self {
            archive: field(archive.to_string_lossy().encode_utf16()),
            name: field(wide::from_name(&item.name)),
            flags: 0,
            packed_size: split(item.stored_size),
            size: split(item.size),
            host_os: 0,
            crc32: item.crc32,
            time: system::time(item.mtime.unwrap_or_default()),
            version: 0,
            method: 0,
            attributes: system::attributes(item),
            unused: [0; UNUSED_LEN],
        }
    }
}

fn field(text: impl Iterator<Item = u16>) -> [u16; NAME_CAPACITY] {
    let mut field = [0; NAME_CAPACITY];
    field[..NAME_CAPACITY - 1].iter_mut().zip(text).for_each(|(slot, unit)| *slot = unit);
    field
}

/// `tExtensionStartupInfo`, which only Double Commander sends.
#[repr(C, packed)]
pub(super) struct Extensions {
    size: u32,
    folders: [[c_char; 16384]; 2],
    input_box: usize,
    pub message_box: Option<MessageBox>,
}

/// Takes UTF-8 text, a caption and `MB_*` flags.
pub(super) type MessageBox =
    unsafe extern "system" fn(*const c_char, *const c_char, c_int) -> c_int;

/// `tProcessDataProcW`. Takes a name and a count of bytes, and returns zero to cancel.
pub(super) type ProgressCallback = unsafe extern "system" fn(*mut u16, c_int) -> c_int;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_over_4_gib_is_split_in_two() {
        let item = Item { size: (5 << 32) + 7, ..Item::default() };
        let Size { low, high } = HeaderData::new(Path::new(""), &item).size;
        assert_eq!((high, low), (5, 7));
    }
}
