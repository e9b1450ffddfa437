//! Reading through an [`EmbeddedPak`] with no set-up.

use std::path::Path;

use super::shortcut::{self, Shortcut};
use super::{Asset, Resolver, ResolverBuilder};
use crate::embedded::EmbeddedPak;
use crate::error::{Error, Result};
use crate::layer::Origin;

impl EmbeddedPak {
    /// Reads a file. In a release build that is the embedded bytes, with no copy and no
    /// allocation. A debug build looks in the source folder first.
    ///
    /// Names are taken as [`Resolver`] takes them.
    pub fn read(&self, name: &str) -> Result<Asset> {
        if let (None, Some(pak)) = (self.parts().source, self.compiled_in()) {
            match shortcut::look([].into_iter(), pak, name) {
                Shortcut::Hit(entry) => {
                    let origin = Origin::embedded(self.parts().label, pak.as_bytes());
                    return Ok(Asset::embedded(entry, origin));
                }
                Shortcut::Miss => {
                    return Err(Error::missing(name, self.cached_resolver().detached_stack()));
                }
                Shortcut::Undecided => {}
            }
        }
        self.cached_resolver().read(name)
    }

    /// The resolver behind [`read`](Self::read), for streaming, metadata and listings.
    pub fn resolver(&self) -> Resolver {
        self.cached_resolver().clone()
    }

    /// A resolver that asks the loose files in `folder`, which need not exist, before these.
    pub fn with_overrides(&self, folder: impl AsRef<Path>) -> Resolver {
        build_without_io(Resolver::builder().dir(folder).embedded(self))
    }

    fn cached_resolver(&self) -> &'static Resolver {
        let cache = (self.parts().cache)();
        cache.resolver.get_or_init(|| build_without_io(Resolver::builder().embedded(self)))
    }
}

fn build_without_io(builder: ResolverBuilder) -> Resolver {
    builder.build().expect("only pack files and snapshots can fail, and the macro checks patterns")
}
