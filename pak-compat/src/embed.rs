//! Implements rust-embed's trait for a resolver.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Read};
use std::sync::{PoisonError, RwLock};
use std::time::SystemTime;

use pak_core::adapter::Version;
use pak_core::{AssetReader, EmbeddedPak, ErrorKind, Resolver};
use rust_embed::EmbeddedFile;
use sha2::{Digest, Sha256};

/// Declares a type that implements `RustEmbed`, over an [`EmbeddedPak`] or a [`Resolver`].
///
/// ```
/// # use bstpak::{EmbeddedPak, include_pak};
/// static TEMPLATES: EmbeddedPak = include_pak!("templates");
///
/// pak_compat::rust_embed!(pub struct Templates = TEMPLATES);
/// pak_compat::rust_embed!(pub struct Themed = TEMPLATES.with_overrides("theme"));
///
/// assert_eq!(*Templates::get("hello.hbs").unwrap().data, *b"Hello, {{name}}!\n");
/// assert!(Themed::iter().eq(["hello.hbs"]));
/// ```
///
/// The expression is evaluated on first use. The type is `Clone`, `Copy`, `Debug` and `Default`,
/// and has `get` and `iter` of its own, as a derived one does.
///
/// | Part of the `EmbeddedFile` | Value |
/// |---|---|
/// | `data` | borrowed, if it is embedded and not compressed |
/// | `sha256_hash()` | computed on first use, and again when the file changes |
/// | `last_modified()` | known for an override, and for an archive with `mtime = true` |
/// | `created()`, `compressed()` | `None` |
/// | `mimetype()` | the same as rust-embed's |
///
/// The metadata is built with the same hidden constructor as rust-embed's derive macro uses, which a
/// later rust-embed could change.
///
/// # Panics
///
/// The trait has no way to report an error, and a failure must not pass for a missing file. So
/// `get` and `iter` panic if, say, an override cannot be read or a pack file is damaged.
#[cfg_attr(docsrs, doc(cfg(feature = "rust-embed")))]
#[macro_export]
macro_rules! rust_embed {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident = $source:expr $(;)?) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name;

        const _: () = {
            use ::std::{borrow::Cow, iter::Iterator, option::Option, sync::LazyLock};
            use $crate::__private::ToAdapter as _;

            // Items are not hygienic, so a plainer name could shadow one that `$source` mentions.
            static __ADAPTER: LazyLock<$crate::__private::Adapter> =
                LazyLock::new(|| $source.to_adapter());

            impl $name {
                /// The file of this name, if there is one.
                pub fn get(name: &str) -> Option<$crate::__private::rust_embed::EmbeddedFile> {
                    __ADAPTER.get(name)
                }

                /// The name of every file.
                pub fn iter() -> impl Iterator<Item = Cow<'static, str>> + 'static {
                    __ADAPTER.names()
                }
            }

            impl $crate::__private::rust_embed::RustEmbed for $name {
                fn get(name: &str) -> Option<$crate::__private::rust_embed::EmbeddedFile> {
                    Self::get(name)
                }

                fn iter() -> impl Iterator<Item = Cow<'static, str>> + 'static {
                    Self::iter()
                }

                $crate::__compressed_method!();
            }
        };
    };
}

/// The method that rust-embed's `compression` feature adds to the trait. It always returns `None`,
/// because the result could only hold include-flate's type. rust-embed's own debug builds return
/// `None` too, so callers expect it.
#[cfg(rust_embed_compression)]
#[doc(hidden)]
#[macro_export]
macro_rules! __compressed_method {
    () => {
        fn compressed(_: &str) -> Option<$crate::__private::rust_embed::EmbeddedCompressedFile> {
            Option::None
        }
    };
}

#[cfg(not(rust_embed_compression))]
#[doc(hidden)]
#[macro_export]
macro_rules! __compressed_method {
    () => {};
}

/// A type that `rust_embed!` accepts after the `=`.
pub trait ToAdapter {
    /// An adapter that reads the files of this archive or resolver.
    fn to_adapter(&self) -> Adapter;
}

impl ToAdapter for Resolver {
    fn to_adapter(&self) -> Adapter {
        Adapter { resolver: self.clone(), hashes: RwLock::default() }
    }
}

impl ToAdapter for EmbeddedPak {
    fn to_adapter(&self) -> Adapter {
        self.resolver().to_adapter()
    }
}

/// The state behind a type that `rust_embed!` declares.
#[derive(Debug)]
pub struct Adapter {
    resolver: Resolver,
    /// The SHA-256 hash of each version of a file that has been read.
    hashes: RwLock<HashMap<Version, [u8; 32]>>,
}

impl Adapter {
    /// `RustEmbed::get`.
    pub fn get(&self, name: &str) -> Option<EmbeddedFile> {
        let mut file = match self.resolver.open(name) {
            Err(error) if counts_as_absent(error.kind()) => return None,
            opened => or_panic(opened),
        };
        // A file that was written moments ago has no version yet. If this were asked after reading,
        // older contents could be remembered under the version of newer ones.
        let version = file.version();
        let data = or_panic(read_contents(&mut file));
        let hash = self.hash(&data, version.filter(|_| file.check_unchanged().is_ok()));
        let modified = file.metadata().modified().and_then(unix_seconds);
        // This hidden macro is the only way to make a `Metadata`. It ignores its last argument
        // unless rust-embed's `mime-guess` feature is on.
        let metadata =
            rust_embed::utils::__rust_embed_metadata!(hash, modified, None, media_type(name));
        Some(EmbeddedFile { data, metadata })
    }

    /// `RustEmbed::iter`.
    pub fn names(&self) -> impl Iterator<Item = Cow<'static, str>> + use<> {
        or_panic(self.resolver.files()).into_iter().map(Cow::Owned)
    }

    fn hash(&self, data: &[u8], version: Option<Version>) -> [u8; 32] {
        let digest = || Sha256::digest(data).into();
        let Some(version) = version else { return digest() };
        if let Some(hash) = self.hashes.read().unwrap_or_else(PoisonError::into_inner).get(&version)
        {
            return *hash;
        }
        let hash = digest();
        self.hashes.write().unwrap_or_else(PoisonError::into_inner).insert(version, hash);
        hash
    }
}

/// Whether the error comes from the name alone. A name may be sent by a web client, who must not be
/// able to cause a panic, so these errors mean "no such file".
fn counts_as_absent(kind: ErrorKind) -> bool {
    use ErrorKind::{Ambiguous, Escape, InvalidInput, InvalidName, IsADirectory, NotFound};
    matches!(kind, NotFound | InvalidName | IsADirectory | Escape | Ambiguous | InvalidInput)
}

fn or_panic<T>(result: Result<T, impl Display>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

fn read_contents(file: &mut AssetReader) -> io::Result<Cow<'static, [u8]>> {
    if let Some(bytes) = file.resident() {
        return Ok(Cow::Borrowed(bytes));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Cow::Owned(bytes))
}

fn unix_seconds(time: SystemTime) -> Option<u64> {
    Some(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs())
}

#[allow(dead_code, reason = "only rust-embed's `mime-guess` has a use for it")]
fn media_type(name: &str) -> &'static str {
    mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream")
}
