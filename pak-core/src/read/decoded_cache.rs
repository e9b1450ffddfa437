//! Decoded files that are kept until the program ends, so that an [`Entry`] can lend them.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use pak_base::format::MAX_ALIGN;
use pak_base::sys::lock;

use super::{AlignedBuffer, Entry, MemoryFile};

/// The key is the address of the stored bytes. Only an embedded archive has compressed entries, so
/// the address is never reused for other bytes.
static CACHE: Mutex<BTreeMap<usize, &OnceLock<AlignedBuffer>>> = Mutex::new(BTreeMap::new());

/// The original bytes of `entry`, which is compressed.
pub(super) fn original(entry: Entry<'_>) -> &'static [u8] {
    let address = entry.stored().as_ptr().addr();
    // The lock is not held while decoding, so only threads that want the same file wait.
    let slot = *lock(&CACHE).entry(address).or_insert_with(|| Box::leak(Box::default()));
    let decode = || {
        // The stored bytes have the alignment that the archive promises, so the copy takes theirs.
        let align = 1 << (address | MAX_ALIGN).trailing_zeros();
        let mut contents = MemoryFile::borrowed(entry).decoded(entry);
        contents.load(align).unwrap_or_else(|error| panic!("{error}"))
    };
    slot.get_or_init(decode).bytes()
}
