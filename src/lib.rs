//! Embed a folder of assets in your executable, and let files on disk override them.
//!
//! Most programs need two items. [`include_pak!`] embeds a folder when the crate is compiled, and
//! the [`EmbeddedPak`] that it gives reads each file by its *name*, which is its path in that folder:
//!
//! ```
//! use bstpak::{EmbeddedPak, include_pak};
//!
//! // The folder `assets`, beside Cargo.toml.
//! static ASSETS: EmbeddedPak = include_pak!("assets");
//!
//! fn main() -> bstpak::Result<()> {
//!     print!("{}", ASSETS.read_text("hello.txt")?);
//!     for file in ASSETS.iter() {
//!         let file = file?;
//!         println!("{} has {} bytes", file.name(), file.len());
//!     }
//!     Ok(())
//! }
//! ```
//!
//! A release build holds every file, and lends you the bytes without copying them. A debug build
//! reads the folder instead, so a running program sees your edits.
//!
//! To let users replace files, add one line. The [`Resolver`] that it gives has the same reading
//! calls, and looks in the folder before it looks at the embedded files:
//!
//! ```
//! # static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
//! let assets = ASSETS.with_overrides(bstpak::exe_dir()?.join("overrides"));
//! print!("{}", assets.read_text("hello.txt")?);
//! # Ok::<(), bstpak::Error>(())
//! ```
//!
//! [`asset!`] checks a name at compile time, and [`test_each!`] makes a test of each file in a
//! folder. The README in the repository leads to the manual.
//!
//! # Features
//!
//! All of the above needs no feature. Turn on the others with, say,
//! `cargo add bstpak --features extract`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `extract` | `extract_to` and `extractor`, which write files to disk or install them for the user to edit |
//! | `deflate`, `zstd` | files that are compressed with that [`Codec`] |
//! | `watch` | `Resolver::watch`, which reports changed files for hot reload |
//! | `resources` | `ResourceManager`, which gives a file a real path, and finding a file by its name alone |
//! | `packs` | reading *packs*, each of which is a folder stored as one file: `PakFile`, and `Mount::path`, `pack`, `archive` and `fused` |
//! | `zip` | `packs`, and mounting zip files in the same way |
//! | `mods` | `packs`, and folders of mods and patches: `Mount::each_in`, `patches_in`, `marker`, `arrange` and `removals`, and `Resolver::conflicts` |
//! | `edit` | `packs`, and writing packs and patches: `Packer`, `Editor`, `Fuser` and `Listing` |
//! | `std` (default) | everything that needs files or an allocator; without it, read through [`EmbeddedPak::pak`] |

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
/// print!("{}", ASSETS.read_text("hello.txt")?);
/// assert_eq!(ART.names().collect::<Vec<_>>(), ["textures/wall.tga"]);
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
/// [`Pak::glob`]. A pattern that matches a folder matches everything in it.
///
/// | Argument | Meaning |
/// |---|---|
/// | the path | The asset folder, relative to the crate's `Cargo.toml`. `$VAR` and `${VAR}` are replaced by environment variables, and `$$` by `$`. |
/// | `include = [..]` | Embed only what these patterns match. |
/// | `exclude = [..]` | Leave out what these patterns match. It wins over `include` and `keep`. |
/// | `keep = [..]` | Embed what these patterns match, even if it would be skipped (as `.git` is) or refused (as `.env` is). |
/// | `prefix = "a/b"` | Put every name in that folder. Patterns are matched against the names without it. |
/// | `align = N` | Align every file's address to `N`, a power of two up to 4096. The default is 16. |
/// | `optional = "debug"` | Let a debug build do without the folder, because another tool builds it. An unset or empty variable in the path counts as a missing folder. |
/// | `optional = true` | Let every build do without the folder, or without any file in it. |
/// | `mtime = true` | Record modification times. If `SOURCE_DATE_EPOCH` is set, none is later than that. |
/// | `compress = "deflate"` | Compress each file. The other codec is `"zstd"`. Each needs the feature of its name. |
/// | `level = N` | Compress at one of that codec's [levels](Codec::levels). |
/// | `store = [..]` | Leave what these patterns match uncompressed. |
/// | `debug = "overlay"` | The default. A debug build reads the asset folder, and embeds a copy for when the folder is absent. |
/// | `debug = "loose"` | A debug build reads the asset folder and embeds nothing, so editing an asset rebuilds nothing. [`EmbeddedPak::pak`] then panics. |
/// | `debug = "embedded"` | A debug build reads only what it embeds, as a release does. |
/// | `track = "files"` | Have Cargo watch the files that exist now, so that an added file does not rebuild the crate. The compiler then reads each file, which is slower for a large folder. The default is `"folder"`. |
///
/// # Debug and release
///
/// A build is a *release* if it has no debug assertions, or is in Cargo's `release` profile, or has
/// an `opt-level` above 1 in any profile but `dev` and `test`. A release embeds everything, and
/// holds no path of the build machine. So does every build for a target without files, such as wasm.
///
/// Any other build is a *debug build*. It reads the asset folder under the same patterns as the
/// release, and a file that is read from there has no `crc32()`. If the workspace has been copied or
/// moved, the program reads the folder of the workspace that it is in or, failing that, of the one
/// in which Cargo runs it.
///
/// # Errors
///
/// These stop the build:
///
/// - A secret such as `.env` or a private key, a Git LFS pointer, or a symbolic link that git wrote
///   as text, unless `keep` or `exclude` matches it. `cargo check` and a debug build with
///   `debug = "loose"` open no asset, so they find only what a name gives away. Other builds search
///   for keys in files of up to 16 KiB, or 1 MiB for `.pem` and the like, but not in common media
///   files, web pages, scripts, style sheets, Markdown or Rust code.
/// - A missing folder, unless it is `optional`.
/// - A folder that is missing or has only placeholders (`.gitkeep`, `.keep`, `.gitignore` and empty
///   dotfiles), in a release or in a crate that Cargo has packaged or downloaded, unless it has
///   `optional = true`. `cargo check` and rustdoc go ahead.
/// - An `include` pattern that matches nothing, unless an `optional` folder has no files yet.
/// - An `exclude` pattern that leaves in a file only because its wildcard does not match `/`, as
///   `js/*.map` does with `js/vendor/a.map`. Write `js/**/*.map` to leave that file out, or
///   `/js/*.map` to embed it.
/// - A link loop, a dangling link, an unreadable item, a pipe or a device, a name that an archive
///   cannot hold, or two names that are equal under Unicode NFC.
/// - An archive of 2 GiB or more, which is also the linker's limit for all of a program's archives
///   together. On AArch64 it is 4 GiB, except for Apple's systems and Windows.
///
/// The macro's warnings are not lints, so `deny(warnings)` does not make them errors.
///
/// # Rebuilds
///
/// A change to a variable in the path also rebuilds the crate, and so does a change to an excluded
/// file. A crate from a registry or from git is compiled once, since its files never change.
///
/// In these cases Cargo cannot watch the folder. Every build then compiles the crate, and a warning
/// says why:
///
/// - The folder holds the target folder, or a link that leads there.
/// - The folder is missing, or its path goes through a symbolic link to another folder of the
///   package. Cargo watches the folder above instead, unless that holds the target folder or more
///   than 10,000 items.
/// - Its path from the workspace contains white space other than plain spaces, ends in a space, or
///   leads to another drive.
/// - The macro cannot write to the target folder.
/// - Cargo runs with `-Z checksum-freshness`, which has no checksum for a folder.
///
/// Cargo itself misses two changes, as it does for `include_bytes!`:
///
/// - It compares dates, so it misses a changed executable bit, and an older file or folder that is
///   put in place of one that it knows. `touch` the asset folder afterwards.
/// - It remembers a folder outside the package by its absolute path. So after a project is copied
///   with its dates and its target folder, the copy watches the original's folder until the crate is
///   next compiled. `cargo clean -p` the package once.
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
/// On Windows, link-time optimisation may likewise need a `cargo clean` after the project has moved.
///
/// Setting `BSTPAK_PORTABLE=1` removes the path. The same bytes are then embedded in plain Rust, for
/// which the compiler needs about twelve times the archive's size in memory.
///
/// # Without Cargo
///
/// Set `CARGO_MANIFEST_DIR`, declare the asset folder as an input to your build system, and add
/// `track = "files"`. Add `debug = "embedded"` too, or a debug build will look for the folder where
/// it was compiled, which may be a sandbox.
///
/// An rlib needs no other file when it is linked. To ensure that, its archive is embedded in plain
/// Rust, unless `-C embed-bitcode=no` rules out link-time optimisation.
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
///
/// In a debug build with `debug = "loose"`, a change to the folder compiles nothing, so this knows
/// the names that the folder had when the archive's crate was last compiled.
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
/// The function is not itself a test, so `#[ignore]` and `#[should_panic]` do nothing on it. Write
/// such an attribute inside the macro, where it goes on each test.
///
/// | Argument | Meaning |
/// |---|---|
/// | `#[..]` before the name | Puts that attribute on each test: `test_each!(#[should_panic] rejects, "tests/invalid")`. |
/// | `async` before the name | Awaits the function. Name the runtime too: `test_each!(#[tokio::test] async fetches, "tests/cases")`. |
/// | `cases = [..]` | Makes tests only for the files that these patterns match. The default is every file. |
/// | `folders = [..]` | Makes a test for each folder that a pattern matches, such as `"/*"`. The function's first argument is then the folder's name, a `&'static str`. It cannot be combined with `cases`. |
/// | `ignore = [..]` | Marks these cases `#[ignore]`, so that they run only under `--ignored`. |
/// | `fails = [..]` | Marks these cases as known failures. Each passes while it panics or returns an error, and fails once it succeeds. Where a panic aborts, as on wasm, the function must return an error. |
/// | any option of [`include_pak!`] | As there, except that the files are embedded whatever `debug` says, and keys and `.env` files need no `keep`. |
///
/// The macro adds `#[test]` itself, unless the function is async or an attribute's name is `test`,
/// as in `#[test_log::test]`. An `Err` from the function becomes a panic, so a bare
/// `#[should_panic]` accepts it.
///
/// # Names of tests
///
/// The tests are in a module named after the function. A test's name is its case's name, without any
/// `prefix`, with ASCII letters in lower case and `_` for each character that an identifier cannot
/// hold.
///
/// | Case | Test |
/// |---|---|
/// | `nested/A b.in` | `nested_a_b_in` |
/// | `01.txt` | `_01_txt` |
/// | `fn` | `fn_` |
/// | `a-b` and `a.b` | `a_b` and `a_b_2` |
///
/// # Errors
///
/// A pattern that matches no case does not compile. Nor does a folder with no file, unless it is
/// `optional` and missing.
#[macro_export]
macro_rules! test_each {
    ($($arguments:tt)*) => {
        #[cfg(test)]
        $crate::__private::__test_each!([$crate::__private] $($arguments)*);
    };
}
