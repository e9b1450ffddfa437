//! A private field can take one of these traits away, and so break users' programs.

use std::panic::{RefUnwindSafe, UnwindSafe};

use pak_core::*;

fn movable<T: Send + Unpin>() {}
fn shareable<T: Send + Sync + Unpin>() {}
fn plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(_: Option<T>) {}

#[test]
fn public_types_keep_their_auto_traits() {
    movable::<(Editor<'_>, Extractor<'_>, Packer<'_>)>();
    shareable::<(Assets, Watcher, ResourceManager, ResourceFile)>();
    plain::<(EmbeddedPak, Pak<'_>, PakFile, Descriptor<'_>, Entry<'_>, Files<'_>)>(None);
    plain::<(Child<'_>, Children<'_>, Progress<'_>, Change, Clash, Conflict, DirEntry)>(None);
    plain::<(Resolver, ResolverBuilder, Asset, AssetReader, Metadata, Origin)>(None);
    plain::<(Mount, Pattern, adapter::Version)>(None);
    plain::<(Listing, Difference, TreeId)>(None);
    plain::<(Error, FormatError, PatternError)>(None);
    plain(None::<Pak<'_>>.map(|pak| (pak.descriptors(), pak.glob("*"))));
    plain(None::<&PakFile>.map(|pack| (pack.descriptors(), pack.files())));
}
