//! Finds out whether some crate has turned on rust-embed's `compression`.
//!
//! That feature adds a required method to `RustEmbed`, and Cargo does not tell one crate about
//! another's features. But the whole build shares one copy of the derive macro, so this has it
//! implement a copy of the trait, and checks whether it wrote that method.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(rust_embed_compression)");
    #[cfg(feature = "rust-embed")]
    if <probe::Derived as probe::RustEmbed>::compressed("").is_none() {
        println!("cargo::rustc-cfg=rust_embed_compression");
    }
}

#[cfg(feature = "rust-embed")]
#[allow(unused, reason = "it is here to be derived, not used")]
mod probe {
    pub use rust_embed::{EmbeddedFile, utils};

    #[derive(rust_embed::Embed)]
    #[crate_path = "self"]
    #[folder = "no such folder"]
    #[allow_missing = true]
    #[metadata_only = true]
    pub struct Derived;

    pub struct EmbeddedCompressedFile;

    /// rust-embed's own type has only one of these variants, and in a build script it may not be
    /// the one that the derive macro uses.
    pub enum Filenames {
        Embedded(std::slice::Iter<'static, &'static str>),
        Dynamic(Box<dyn Iterator<Item = std::borrow::Cow<'static, str>>>),
    }

    pub trait RustEmbed {
        /// This default returns `Some`. A derived method returns `None`, as the folder is missing.
        fn compressed(_: &str) -> Option<EmbeddedCompressedFile> {
            Some(EmbeddedCompressedFile)
        }
        fn get(name: &str) -> Option<EmbeddedFile>;
        fn iter() -> Filenames;
    }
}
