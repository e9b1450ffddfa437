//! The commonest read, of an embedded file that nothing overrides, with one hash and no lock.
//!
//! It gives the answers that [`Stack`] would. It checks the name only after a miss, since a stored
//! name is a valid one.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Stack;
use crate::layer::TableLayer;
use crate::read::{Entry, Pak};
use pak_base::format::Place;
use pak_base::format::index::{Builder, EMBEDDED_SEED, hash};

/// The filter has a bit for each value of a hash's top 16 bits.
const BITS: usize = 1 << 16;

pub(super) struct Shortcut {
    pub pak: Pak<'static>,
    pub label: &'static str,
    /// Set for each name that a higher layer has or once had. A bit too many only costs time.
    contested: [AtomicU64; BITS / 64],
}

pub(super) enum Answer {
    Hit(Entry<'static>),
    /// No layer has the name as it is typed.
    Miss,
    /// The name is a folder, or may be overridden.
    Undecided,
}

impl Shortcut {
    /// For a `stack` whose lowest layer is `pak`.
    pub fn new(pak: Pak<'static>, label: &'static str, stack: &Stack) -> Self {
        let shortcut = Self { pak, label, contested: [const { AtomicU64::new(0) }; BITS / 64] };
        shortcut.contest(stack);
        shortcut
    }

    /// Leaves to `stack` the names in its higher layers, which must all be tables.
    pub fn contest(&self, stack: &Stack) {
        let above = stack.layers.iter().rev().skip(1).filter_map(|layer| layer.as_table());
        for table in above.map(TableLayer::table) {
            let mut names = Builder::new(EMBEDDED_SEED);
            for descriptor in table.iter() {
                names.push(descriptor.name_bytes(), descriptor.is_dir());
                // The filter would be nearly full, and a forged pack can imply billions of folders.
                if names.hashes().len() > BITS {
                    self.contested.iter().for_each(|word| word.store(!0, Ordering::Relaxed));
                    return;
                }
            }
            for &hash in names.hashes() {
                let (word, bit) = self.bit(hash);
                word.fetch_or(bit, Ordering::Relaxed);
            }
        }
    }

    #[inline(always)]
    pub fn look(&self, name: &str) -> Answer {
        let hash = hash(name.as_bytes(), EMBEDDED_SEED);
        let (word, bit) = self.bit(hash);
        if word.load(Ordering::Relaxed) & bit != 0 {
            return Answer::Undecided;
        }
        match self.pak.table().locate_hashed(name, hash) {
            Some(Place::File(file)) => Answer::Hit(self.pak.entry(file)),
            Some(Place::Folder) => Answer::Undecided,
            None => Answer::Miss,
        }
    }

    #[inline]
    fn bit(&self, hash: u64) -> (&AtomicU64, u64) {
        let at = (hash >> (u64::BITS - BITS.ilog2())) as usize;
        (&self.contested[at / 64], 1 << (at % 64))
    }
}
