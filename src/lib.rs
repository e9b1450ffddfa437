//! Embed a folder in your executable, and let loose files and packs override it.
//!
//! ```
//! use bstpak::{EmbeddedPak, asset, include_pak};
//!
//! static ASSETS: EmbeddedPak = include_pak!("assets");
//!
//! # fn main() -> bstpak::Result<()> {
//! // Release: the embedded bytes, not copied. Debug: the file in assets/ first.
//! let wall = ASSETS.read(asset!(ASSETS, "textures/wall.tga"))?;
//!
//! // A folder of loose overrides first, then the embedded archive.
//! let assets = ASSETS.with_overrides(bstpak::exe_dir()?.join("mods"));
//! let wall = assets.read("textures/wall.tga")?;
//! println!("{} bytes from {}", wall.len(), wall.origin());
//! # Ok(())
//! # }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | embed a folder | [`include_pak!`], [`asset!`], [`EmbeddedPak`] |
//! | make a test of each fixture | [`test_each!`] |
//! | add override folders and pack files | [`Resolver`] |
//! | get real paths, and resources by kind | [`ResourceManager`] |
//! | see exactly what was compiled in, also in `no_std` | [`Pak`] |
//! | make and read pack files | [`Packer`], [`PakFile`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | everything that needs files or an allocator |
//! | `zip` | zip files as a [`Mount`] |
//! | `deflate`, `zstd` | packing and reading files that are compressed with that [`Codec`] |
//! | `edit` | `Editor`, which changes pack files in place, and the lock by which writers take turns |
//! | `extract` | `Extractor` and `extract_to`, which write an archive's files to disk |
//! | `watch` | `Resolver::watch`, which reports changed assets for hot reload |

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]

#[cfg(all(doctest, feature = "deflate", feature = "edit", feature = "extract", feature = "watch"))]
mod manual;

#[doc(inline)]
pub use pak_core::*;

// Named again for rustdoc, which marks an item with its feature only if the `cfg` is on the `use`
// that names it. For the same reason pak-core repeats a module's `cfg` on some of its `impl`s.
#[cfg(feature = "edit")]
pub use pak_core::Editor;
#[cfg(feature = "std")]
pub use pak_core::{
    Asset, AssetReader, Clash, DirEntry, Error, Metadata, Mount, Origin, OriginKind, Packer,
    PakFile, Pattern, Printable, Progress, Resolver, ResolverBuilder, ResourceFile, ResourceKind,
    ResourceManager, Result, Source, Version, Warning, exe_dir, join_name,
};
#[cfg(feature = "watch")]
pub use pak_core::{Change, ChangeKind, Watcher};
#[cfg(feature = "extract")]
pub use pak_core::{Extractor, UnportableName};

#[doc(hidden)]
pub mod __private {
    pub use pak_core::__private::*;
    pub use pak_macros::{__asset, __include_debug, __include_pak, __include_release, __test_each};
}

/// Embeds a folder, as an [`EmbeddedPak`].
///
/// ```
/// use bstpak::{EmbeddedPak, include_pak};
///
/// static ASSETS: EmbeddedPak = include_pak!("assets");
/// static ART: EmbeddedPak = include_pak!("assets", include = ["*.tga"], align = 64);
/// # assert_eq!(ART.pak().files().count(), 1);
/// ```
///
/// Adding, editing, renaming or deleting a file rebuilds the crate, with no `build.rs`.
///
/// | Argument | Meaning |
/// |---|---|
/// | the path | Relative to the crate's `Cargo.toml`. `$VAR` and `${VAR}` expand, and `$$` is `$`. |
/// | `include = [..]` | Packs only what these patterns cover. One that covers nothing is an error. |
/// | `exclude = [..]` | Leaves out what these patterns cover. |
/// | `keep = [..]` | Packs what would be skipped as clutter, refused as `.env` is, or warned about. |
/// | `prefix = "a/b"` | Puts every name in that folder. Patterns go by the names without it. |
/// | `align = N` | Aligns every file's address to a power of two up to 4096. The default is 16. |
/// | `optional = true` | A missing folder, an empty one despite `include`, or an unset or empty variable gives an empty archive. |
/// | `mtime = true` | Records modification times, clamped to `SOURCE_DATE_EPOCH` if it is set. |
/// | `compress = "deflate"` | Or `"zstd"`. Compresses each file, with the feature of that name. |
/// | `level = N` | One of that codec's [levels](Codec::levels). |
/// | `store = [..]` | Leaves what these patterns cover uncompressed. |
/// | `debug = "overlay"` | The default. A debug build embeds, and reads the source folder first. |
/// | `debug = "loose"` | A debug build embeds nothing, so an asset edit rebuilds nothing. |
/// | `debug = "embedded"` | The source folder is never read. |
/// | `allow_loose_release = true` | No warning when an optimised build with debug assertions is loose. |
/// | `track = "files"` | Where the folder cannot be tracked, its present files will do: no warning, and no compiling every time. The default is `"folder"`. |
///
/// Patterns are gitignore-style, as in [`Pak::glob`]. A debug build is one with
/// `debug_assertions`, for a target that has files. Any other build embeds everything, and holds
/// no path of the build machine.
///
/// # Debug builds
///
/// The source folder is read under the same patterns as the archive, so a file that release would
/// lack is missing in debug too. A loose file has no `crc32()`. With `"overlay"`, a file deleted
/// since the build is still found in the archive. With `"loose"`, `pak()` panics rather than look
/// empty, and [`asset!`] knows the names as of the last time that the `static` was compiled.
///
/// # Warnings
///
/// They are not lints, so `deny(warnings)` leaves them warnings, and a downloaded crate shows none.
/// `cargo check` opens no asset, so it finds only what a name gives away.
///
/// # Rebuilds
///
/// - A changed variable in the path rebuilds, and so does a change to an excluded file.
/// - Cargo compares dates. It cannot see a changed executable bit, or an older file or folder put
///   in place of one that it knows. `touch` the folder afterwards.
/// - Only files are tracked, with a warning, if the path has white space other than plain spaces or
///   is on another drive than the workspace, or if the target folder cannot be written. If the
///   folder holds or links to the target folder, that goes only for the folders on the way there.
/// - Cargo forgets a symbolic link that ends inside the package, and cannot watch a missing folder.
///   The folder above is watched instead. If that holds the target folder or over 10,000 items,
///   every build compiles the crate.
/// - A project that was *copied* with its dates and its target folder reads the original's source
///   folder in debug, until it is next compiled. On a Windows host, so does one that was moved, and
///   LTO may then need a `cargo clean`.
/// - Cargo's unstable `-Z checksum-freshness` has no checksum for a folder, so with it every build
///   compiles the crate.
///
/// # Reproducible builds
///
/// The same tree and options give the same archive, whatever the folder, clock, umask or order of
/// creation. Windows has no executable bit to read, and git drops empty folders.
///
/// Two checkouts give identical release executables if each has its target folder inside the
/// workspace, or both use the same one. Otherwise the staged archive's absolute path goes into a
/// hash that names local symbols, as it does for a downloaded crate that embeds over 16 MiB.
/// `BSTPAK_PORTABLE=1` removes the difference: it embeds the same bytes in plain Rust, and needs
/// about twelve times the archive's size in memory.
///
/// # Without Cargo
///
/// Set `CARGO_MANIFEST_DIR`, declare the folder as an input, and say `track = "files"`. An rlib
/// stands alone. That takes the plain Rust way, unless `-C embed-bitcode=no` rules out LTO.
#[macro_export]
macro_rules! include_pak {
    ($($arguments:tt)*) => {
        $crate::__private::__include_pak!([$crate::__private] [$crate::__private] $($arguments)*)
    };
}

/// A name that is checked at compile time to be a file of an [`EmbeddedPak`]. It is a
/// `&'static str`, in its stored form.
///
/// ```
/// # use bstpak::{EmbeddedPak, asset, include_pak};
/// static ASSETS: EmbeddedPak = include_pak!("assets");
///
/// const WALL: &str = asset!(ASSETS, "./textures/wall.tga");
/// assert_eq!(WALL, "textures/wall.tga");
/// ```
///
/// The archive must be a `static` or a `const`. A typo does not compile:
///
/// ```compile_fail,E0080
/// # use bstpak::{EmbeddedPak, asset, include_pak};
/// # static ASSETS: EmbeddedPak = include_pak!("assets");
/// const WALL: &str = asset!(ASSETS, "textures/wal.tga");
/// ```
#[macro_export]
macro_rules! asset {
    ($($arguments:tt)*) => {
        $crate::__private::__asset!([$crate::__private] [$crate::__private] $($arguments)*)
    };
}

/// Makes a `#[test]` for each file in a folder. Adding a file adds a test.
///
/// ```
/// use bstpak::{Entry, Pak};
///
/// bstpak::test_each!(ends_its_line, "assets", cases = ["*.txt"]);
///
/// fn ends_its_line(case: Entry<'static>, _fixtures: Pak<'static>) {
///     assert!(case.bytes().ends_with(b"\n"));
/// }
/// ```
///
/// The function is given the *case*, which is the file under test, and the whole folder, in which
/// it can find related files such as the expected output. It may return a `Result`. Put the macro
/// and the function in a module, not in a function. Outside `cfg(test)` the macro expands to nothing.
///
/// **`#[ignore]` and `#[should_panic]` do nothing on the function**, and the compiler does not say
/// so. The function is not itself a test. Use `ignore` or `fails`, or write the attribute inside the
/// macro, where it goes on each test.
///
/// | Argument | Meaning |
/// |---|---|
/// | `#[..]` before the name | Puts that attribute on each test: `test_each!(#[should_panic] rejects, "tests/invalid")`. |
/// | `async` before the name | Awaits the function. Name the runtime too: `test_each!(#[tokio::test] async fetches, "tests/cases")`. |
/// | `cases = [..]` | Makes tests only for the files that these patterns cover. The default is every file. |
/// | `folders = [..]` | Makes a test for each folder that a pattern matches, such as `"/*"`. The function's first argument is then the folder's name, a `&'static str`. |
/// | `ignore = [..]` | Marks these cases `#[ignore]`, so that they run only under `--ignored`. |
/// | `fails = [..]` | Marks these cases as known failures. Each passes while it panics or returns an error, and fails once it no longer does. |
/// | any option of [`include_pak!`] | As there, except that the files are embedded whatever `debug` says. |
///
/// A pattern that covers no case is an error. So is a folder with no file, unless it is `optional`
/// and missing.
///
/// The tests are in a module named after the function, so `nested/A.in` becomes
/// `ends_its_line::nested_a_in`. Where cases would share a name, the later ones get `_2`, `_3` and
/// so on. A failing test prints the path of its case.
#[macro_export]
macro_rules! test_each {
    ($($arguments:tt)*) => {
        #[cfg(test)]
        $crate::__private::__test_each!([$crate::__private] [$crate::__private] $($arguments)*);
    };
}
