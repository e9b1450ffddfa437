//! Embed a folder of assets in your executable, and let files on disk override them.
//!
//! [`include_pak!`] packs a folder when the crate is compiled. A file is then read by its *name*,
//! which is its path inside that folder:
//!
//! ```
//! use bstpak::{EmbeddedPak, include_pak};
//!
//! // The folder `assets`, beside Cargo.toml.
//! static ASSETS: EmbeddedPak = include_pak!("assets");
//!
//! fn main() -> bstpak::Result<()> {
//!     let hello = ASSETS.read("hello.txt")?;
//!     print!("{}", hello.as_str()?);
//!     Ok(())
//! }
//! ```
//!
//! A release build holds every file, and lends you the bytes without copying them. A debug build
//! reads the folder first, so you see an edit without compiling again.
//!
//! To let users replace files, read through a [`Resolver`]. It looks for each name in a stack of
//! *layers*, and the highest layer that has the name answers:
//!
//! ```
//! # static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
//! let assets = ASSETS.with_overrides(bstpak::exe_dir()?.join("overrides"));
//! let hello = assets.read("hello.txt")?;
//! println!("{} bytes from {}", hello.len(), hello.origin());
//! # Ok::<(), bstpak::Error>(())
//! ```
//!
//! A layer can also be a zip file, or a *pack*, which is a folder stored as one `.pak` file. The
//! README in the repository leads to a manual that covers each of these tasks:
//!
//! | To | Use |
//! |---|---|
//! | embed a folder | [`include_pak!`], [`EmbeddedPak`] |
//! | check a name at compile time | [`asset!`] |
//! | make a test of each fixture | [`test_each!`] |
//! | add override folders, packs, patches and mods | [`Resolver`], [`Mount`] |
//! | get a real path for a file, or find one by its kind | [`ResourceManager`] |
//! | see exactly what was compiled in, also in `no_std` | [`Pak`] |
//! | make and read packs | [`Packer`], [`PakFile`] |
//! | attach a pack to a built program | [`Fuser`] |
//! | write a server or an engine plugin | the [`adapter`] module |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | everything that needs files or an allocator |
//! | `zip` | zip files as a [`Mount`] |
//! | `deflate`, `zstd` | packing and reading files that are compressed with that [`Codec`] |
//! | `edit` | `Editor`, which changes packs in place and writes patches; a lock, so that two writers of one pack take turns |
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
#[cfg(feature = "mods")]
pub use pak_core::Conflict;
#[cfg(feature = "packs")]
pub use pak_core::PakFile;
#[cfg(any(feature = "packs", feature = "extract"))]
pub use pak_core::Progress;
#[cfg(all(feature = "extract", feature = "packs"))]
pub use pak_core::UnportableName;
#[cfg(feature = "std")]
pub use pak_core::{
    Asset, AssetReader, Assets, DirEntry, Error, Metadata, Mount, Origin, OriginKind, Pattern,
    Resolver, ResolverBuilder, Result, Source, adapter, exe_dir, join_name,
};
#[cfg(feature = "watch")]
pub use pak_core::{Change, ChangeKind, Watcher};
#[cfg(feature = "resources")]
pub use pak_core::{Clash, ResourceFile, ResourceKind, ResourceManager};
#[cfg(feature = "edit")]
pub use pak_core::{Difference, DifferenceKind, Editor, Fuser, Listing, Packer, TreeId, Warning};
#[cfg(feature = "extract")]
pub use pak_core::{Extractor, InstallReport};

#[doc(hidden)]
pub mod __private {
    pub use pak_core::__private::*;
    pub use pak_macros::{__asset, __include_debug, __include_pak, __include_release, __test_each};
}

/// Embeds a folder in the program, as an [`EmbeddedPak`].
///
/// ```
/// use bstpak::{EmbeddedPak, include_pak};
///
/// // Everything in `assets/`, which is beside Cargo.toml.
/// static ASSETS: EmbeddedPak = include_pak!("assets");
/// // Only the images, each at an address that is a multiple of 64.
/// static ART: EmbeddedPak = include_pak!("assets", include = ["*.tga"], align = 64);
///
/// # fn main() -> bstpak::Result<()> {
/// print!("{}", ASSETS.read("hello.txt")?.as_str()?);
/// assert_eq!(ART.pak().files().count(), 1);
/// # Ok(())
/// # }
/// ```
///
/// Adding, editing, renaming or deleting a file in that *asset folder* rebuilds the crate, with no
/// `build.rs`.
///
/// # Arguments
///
/// The path comes first, and then any options, in any order. Patterns work as in `.gitignore`; see
/// [`Pak::glob`].
///
/// | Argument | Meaning |
/// |---|---|
/// | the path | The asset folder, relative to the crate's `Cargo.toml`. `$VAR` and `${VAR}` are replaced by environment variables, and `$$` by `$`. |
/// | `include = [..]` | Pack only what these patterns cover. A pattern that covers nothing is an error. |
/// | `exclude = [..]` | Leave out what these patterns cover. It wins over `include` and `keep`. |
/// | `keep = [..]` | Pack what these patterns cover, even if it would be skipped (as `.git` is), refused (as `.env` is) or warned about. |
/// | `prefix = "a/b"` | Put every name in that folder. Patterns are matched against the names without it. |
/// | `align = N` | Align every file's address to `N`, a power of two up to 4096. The default is 16. |
/// | `optional = "debug"` | For a folder that another tool builds. If it is missing or has only dotfiles such as `.gitkeep`, a release build fails, and says to build it first. Debug builds, `cargo check` and rustdoc go ahead. |
/// | `optional = true` | In any build, a missing folder or an unset or empty variable gives an empty archive. `include` may then cover nothing in a folder that has only dotfiles. |
/// | `mtime = true` | Record modification times. If `SOURCE_DATE_EPOCH` is set, none is later than that. |
/// | `compress = "deflate"` | Compress each file. The other codec is `"zstd"`. Each needs the feature of its name. |
/// | `level = N` | Compress at one of that codec's [levels](Codec::levels). |
/// | `store = [..]` | Leave what these patterns cover uncompressed. |
/// | `debug = "overlay"` | The default. A debug build embeds the files, but reads the asset folder first. |
/// | `debug = "loose"` | A debug build embeds nothing, so editing an asset rebuilds nothing. |
/// | `debug = "embedded"` | A debug build never reads the asset folder. |
/// | `allow_loose_release = true` | Do not warn when an optimised build embeds nothing, because it has debug assertions and `debug = "loose"`. |
/// | `track = "files"` | Where the folder itself cannot be watched, watch only the files that exist now. Do not warn that added ones are missed, and do not compile on every build to catch them. The default is `"folder"`. |
///
/// # Debug builds
///
/// A debug build is one with `debug_assertions`, for a target that has files. Any other build embeds
/// everything, and holds no path of the build machine.
///
/// A debug build reads the asset folder under the same patterns as the archive, so a file that the
/// release would lack is missing in debug too. A file that is read from there has no `crc32()`.
///
/// - With `"overlay"`, a file that was deleted since the build is still found in the archive.
/// - With `"loose"`, `pak()` panics, since an empty archive would mislead. [`asset!`] knows the
///   names that the folder had when the `static` was last compiled.
///
/// # Warnings
///
/// The macro warns about likely mistakes, such as embedding a private key. These warnings are not
/// lints, so `deny(warnings)` does not make them errors. A crate from a registry or from git shows
/// none. `cargo check` opens no asset, so it warns only about what it can tell from names.
///
/// # Rebuilds
///
/// A change to a variable in the path also rebuilds the crate, and so does a change to an excluded
/// file. These are the limits:
///
/// - Cargo compares dates. It cannot see a changed executable bit, or an older file or folder that
///   is put in place of one that it knows. `touch` the asset folder afterwards.
/// - An added file goes unnoticed if the way from the workspace to the asset folder has white space
///   other than plain spaces or leads to another drive, or if the target folder cannot be written.
///   If the asset folder holds or links to the target folder, that is true of the folders on the
///   way there. In each case a warning gives the remedy.
/// - Cargo cannot watch a missing folder, or a symbolic link to somewhere inside the package, so it
///   watches the folder above. If that holds the target folder or over 10,000 items, every build
///   compiles the crate.
/// - Under `-Z checksum-freshness` every build compiles the crate, because a folder has no checksum.
///   Use `track = "files"` with `cargo::rerun-if-changed=assets` in a build script, or
///   `debug = "loose"`.
/// - If a project is *copied* with its dates and its target folder, the copy's debug build reads the
///   original's asset folder until it is next compiled. On a Windows host that is also true of a
///   project that is moved, and link-time optimisation may then need a `cargo clean`.
/// - The `.d` file that Cargo writes names the folder and not its files, so make and Ninja would
///   miss an edit. Have them run Cargo on every build.
///
/// # Reproducible builds
///
/// The same files and options give the same archive, whatever their location, the clock, the umask
/// or the order in which they were created. Two things can differ between checkouts: Windows has no
/// executable bit, and git drops empty folders.
///
/// The macro writes the archive to the target folder, and has the assembler include it by its path.
/// That path goes into a hash that names local symbols. It is relative if the target folder is inside
/// the workspace, so two such checkouts give identical release executables, as do two that share one
/// target folder. It is absolute for an archive of over 16 MiB in a downloaded crate, or in a library
/// built with `-C linker-plugin-lto`. Such a library must be linked while its target folder exists.
///
/// Setting `BSTPAK_PORTABLE=1` removes the path. The same bytes are then embedded in plain Rust, for
/// which the compiler needs about twelve times the archive's size in memory.
///
/// # Without Cargo
///
/// Set `CARGO_MANIFEST_DIR`, declare the asset folder as an input to your build system, and add
/// `track = "files"`. An rlib needs no other file when it is linked. To ensure that, its archive is
/// embedded in plain Rust, unless `-C embed-bitcode=no` rules out link-time optimisation.
#[macro_export]
macro_rules! include_pak {
    ($($arguments:tt)*) => {
        $crate::__private::__include_pak!([$crate::__private] $($arguments)*)
    };
}

/// Checks at compile time that an [`EmbeddedPak`] has a file with this name.
///
/// It evaluates to the name, as a `&'static str` in the form that the archive stores, so it can be
/// passed to anything that takes a name.
///
/// ```
/// # use bstpak::{EmbeddedPak, asset, include_pak};
/// static ASSETS: EmbeddedPak = include_pak!("assets");
///
/// const WALL: &str = asset!(ASSETS, "./textures/wall.tga");
/// assert_eq!(WALL, "textures/wall.tga");
/// ```
///
/// The first argument must be a `static` or a `const`, and the second a string literal. A name that
/// is misspelled, has the wrong case, is excluded or is that of a folder does not compile:
///
/// ```compile_fail,E0080
/// # use bstpak::{EmbeddedPak, asset, include_pak};
/// # static ASSETS: EmbeddedPak = include_pak!("assets");
/// const WALL: &str = asset!(ASSETS, "textures/wal.tga");
/// ```
#[macro_export]
macro_rules! asset {
    ($($arguments:tt)*) => {
        $crate::__private::__asset!([$crate::__private] $($arguments)*)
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
        $crate::__private::__test_each!([$crate::__private] $($arguments)*);
    };
}
