//! Decoded files that are kept for good, so that an [`Entry`] can lend them.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use pak_base::format::MAX_ALIGN;
use pak_base::sys::lock;

use super::{AlignedBuffer, Contents, Entry, Slice};

/// By the address of the stored bytes. Only an embedded archive has compressed entries, so no other
/// bytes ever have that address.
static KEPT: Mutex<BTreeMap<usize, &OnceLock<AlignedBuffer>>> = Mutex::new(BTreeMap::new());

/// The original bytes of `entry`, which is compressed.
pub(super) fn original(entry: Entry<'_>) -> &'static [u8] {
    let address = entry.stored().as_ptr().addr();
    // The lock is not held while decoding, so only those who want this very file wait.
    let slot = *lock(&KEPT).entry(address).or_insert_with(|| Box::leak(Box::default()));
    let decode = || {
        // The stored bytes are at least as aligned as the archive promises.
        let align = 1 << (address | MAX_ALIGN).trailing_zeros();
        let mut contents = Slice::borrowed(entry).decoded().expect("it is compressed");
        contents.load(align).unwrap_or_else(|error| panic!("{error}"))
    };
    slot.get_or_init(decode).bytes()
}
