//! Reading every file, one at a time.

use std::fmt;
use std::iter::{self, FusedIterator};

use pak_base::error::Result;

use super::{Asset, Resolver};

/// Every file with its contents, in bytewise order of name. See
/// [`EmbeddedPak::iter`](crate::EmbeddedPak::iter) and [`Resolver::iter`].
///
/// A file is read only when the iterator reaches it. If it cannot be read, its item is an error and
/// the next file follows. If the files cannot be listed, that error is the only item.
#[must_use = "no file is read until the iterator is used"]
pub struct Assets(pub(crate) Box<dyn FusedIterator<Item = Result<Asset>> + Send + Sync>);

impl Resolver {
    /// Every file that [`read`](Self::read) would find, with its name and contents, in bytewise order.
    ///
    /// The names are listed now, and each file is read when its turn comes. One that has been
    /// deleted by then is skipped.
    pub fn iter(&self) -> Assets {
        let stack = self.stack();
        Assets(match stack.files() {
            Ok(files) => Box::new(
                files.into_iter().filter_map(move |file| stack.read_listed(file.name).transpose()),
            ),
            Err(error) => Box::new(iter::once(Err(error))),
        })
    }
}

impl IntoIterator for &Resolver {
    type Item = Result<Asset>;
    type IntoIter = Assets;

    fn into_iter(self) -> Assets {
        self.iter()
    }
}

impl Iterator for Assets {
    type Item = Result<Asset>;

    fn next(&mut self) -> Option<Result<Asset>> {
        self.0.next()
    }
}

impl FusedIterator for Assets {}

impl fmt::Debug for Assets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Assets").finish_non_exhaustive()
    }
}
