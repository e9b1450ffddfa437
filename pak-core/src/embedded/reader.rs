//! How an [`EmbeddedPak`] reaches a resolver.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use pak_base::error::Result;
use pak_base::name;
use pak_base::walk::Tree;

use super::{EmbeddedPak, SourceFolder};
use crate::resolve::{Asset, Assets, Resolver};

/// The functions that read through a resolver, as a debug build must to see its asset folder.
///
/// If `EmbeddedPak::read` called them by name, every program would link the resolver. As it is, only
/// a debug build's expansion mentions them, so the linker drops them from a release build.
#[derive(Debug)]
pub struct Reader {
    pub(crate) read: fn(&EmbeddedPak, &str) -> Result<Asset>,
    pub(crate) get: fn(&EmbeddedPak, &str) -> Option<Asset>,
    pub(crate) contains: fn(&EmbeddedPak, &str) -> bool,
    pub(crate) names: fn(&EmbeddedPak) -> Vec<String>,
    pub(crate) iter: fn(&EmbeddedPak) -> Assets,
    pub(crate) tree: fn(&SourceFolder) -> Tree,
    #[cfg(feature = "extract")]
    pub(crate) catalog: fn(&EmbeddedPak) -> std::sync::Arc<dyn crate::read::Catalog>,
}

impl Reader {
    /// Through a resolver.
    pub const LAYERED: Self = Self {
        read: |pak, name| pak.cached_resolver().read(name),
        get: |pak, name| or_panic(pak.cached_resolver().get(name)),
        contains: |pak, name| {
            name::normalize(name).is_ok_and(|name| or_panic(pak.cached_resolver().exists(&name)))
        },
        names: |pak| or_panic(pak.cached_resolver().files()),
        iter: |pak| pak.cached_resolver().iter(),
        tree: SourceFolder::find,
        #[cfg(feature = "extract")]
        catalog: |pak| pak.cached_resolver().stack(),
    };
}

/// A call that cannot return an error panics, so that a failure never looks like absence.
fn or_panic<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

/// The resolver of an [`EmbeddedPak`], which is made on first use.
///
/// A static is never dropped, but without `ManuallyDrop` the user's crate would still compile the
/// code to do it.
#[derive(Debug, Default)]
pub struct Cache(pub(super) ManuallyDrop<OnceLock<Resolver>>);

impl Cache {
    /// An empty cache.
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(OnceLock::new()))
    }
}
