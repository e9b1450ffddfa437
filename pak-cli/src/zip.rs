//! A zip file. It is read through `Mount::path`, so the command shows what a game would see.

use std::path::Path;

use pak_core::{Listing, Metadata, Mount, Resolver};

use crate::output;

pub struct Zip {
    pub resolver: Resolver,
    pub listing: Listing,
}

impl Zip {
    /// Opens a file that is known to be no pack, and warns of each entry that a mount leaves out.
    pub fn open(path: &Path) -> pak_core::Result<Self> {
        let resolver = Resolver::builder().mount(Mount::path(path)).build()?;
        resolver.problems().iter().for_each(output::warn);
        Ok(Self { listing: Listing::new(&resolver)?, resolver })
    }

    /// Its files, without the empty folders.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Metadata)> {
        self.listing.iter().filter(|(_, metadata)| !metadata.is_dir())
    }
}
