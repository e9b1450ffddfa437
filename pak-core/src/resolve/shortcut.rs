//! The commonest read, of an embedded file that nothing overrides, without the general machinery.
//!
//! It gives the answers that [`Stack`](super::Stack) would, in half the time: it builds no
//! intermediate result, and checks the name only after a miss, since a stored name is a valid one.

use crate::format::{Place, Table};
use crate::name;
use crate::read::{Entry, Pak};

pub(super) enum Shortcut {
    Hit(Entry<'static>),
    Miss,
    /// The name needs tidying, is a folder, or is overridden.
    Undecided,
}

/// Looks for `name` in `pak`, under layers that hold exactly the names in the tables `above`.
#[inline(always)]
pub(super) fn look<'a>(
    above: impl Iterator<Item = Table<'a>>,
    pak: Pak<'static>,
    name: &str,
) -> Shortcut {
    for table in above {
        if table.locate(name).is_some() {
            return Shortcut::Undecided;
        }
    }
    match pak.table().locate(name) {
        Some(Place::File(file)) => Shortcut::Hit(pak.entry(file)),
        None if name::is_plain(name.as_bytes()) => Shortcut::Miss,
        _ => Shortcut::Undecided,
    }
}
