//! Reading through an [`EmbeddedPak`] with no set-up.

use std::fmt;
use std::path::Path;

use super::stack::not_a_file;
use super::{Asset, Resolver, ResolverBuilder};
use crate::embedded::{EmbeddedPak, Parts};
use crate::layer::Origin;
use crate::read::Pak;
use pak_base::error::{Error, Result, Searched};
use pak_base::format::Place;
use pak_base::name;

impl EmbeddedPak {
    /// Reads a file. In a release build that is the embedded bytes, with no copy and no
    /// allocation. A debug build looks in the source folder first.
    ///
    /// Names are taken as [`Resolver`] takes them.
    pub fn read(&self, name: &str) -> Result<Asset> {
        if let Some(source) = self.parts().source {
            return (source.reader.read)(self, name);
        }
        let pak = self.pak();
        // A stored name is a valid one, so only a miss calls for a look at it.
        match pak.table().locate(name) {
            Some(Place::File(file)) => {
                Ok(Asset::embedded(pak.entry(file), self.parts().origin(pak)))
            }
            None if name::is_plain(name.as_bytes()) => Err(Error::not_embedded(name, self.parts())),
            _ => self.read_tidied(name),
        }
    }

    fn read_tidied(&self, typed: &str) -> Result<Asset> {
        let (pak, name) = (self.pak(), self.parts().alphabet.tidy(typed)?);
        match pak.table().locate(&name) {
            Some(Place::File(file)) => {
                Ok(Asset::embedded(pak.entry(file), self.parts().origin(pak)))
            }
            None if !name.is_empty() => Err(Error::not_embedded(&name, self.parts())),
            _ => Err(not_a_file(&name, &self.parts().origin(pak))),
        }
    }

    pub(crate) fn read_layered(&self, name: &str) -> Result<Asset> {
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

impl Parts {
    #[inline]
    fn origin(&self, pak: Pak<'static>) -> Origin {
        Origin::embedded(self.label, pak.as_bytes())
    }
}

impl Searched for Parts {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(pak) = self.compiled_in() else { return Ok(()) };
        let files: Vec<_> = pak.files().map(|file| file.name()).collect();
        write!(out, " in {}{}", self.origin(pak), self.alphabet.suggestion(name, &files))
    }
}

fn build_without_io(builder: ResolverBuilder) -> Resolver {
    builder.build().expect("only pack files and snapshots can fail, and the macro checks patterns")
}
