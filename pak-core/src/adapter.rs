//! For authors of servers, engine plugins and commands that are built on this library.
//!
//! A program that only reads its assets needs nothing here. So the methods below are left off the
//! pages of [`Resolver`] and [`AssetReader`], but they are as stable as the rest.
//!
//! # Sending a file without copying or decompressing it
//!
//! - `AssetReader::resident(&self) -> Option<&'static [u8]>` gives the whole file if it is embedded
//!   and not compressed, so that it need not be read at all.
//! - `AssetReader::stored(&self) -> Option<(Codec, AssetReader)>` gives, for a compressed file, its
//!   [`Codec`] and a new reader of the compressed bytes. This needs no codec's feature, and those
//!   bytes have no CRC of their own. A deflate stream becomes a gzip file if you put a gzip header
//!   before it, and the original's CRC-32 and size after it.
//! - `AssetReader::is_compressed(&self) -> bool` tells whether the file is decoded as it is read,
//!   which makes seeking slow. It is true of a zip's Deflate64 file too, for which `stored` gives
//!   `None`, since no `Codec` names that method.
//! - `AssetReader::open_beside(&self, name) -> Result<Option<AssetReader>>` opens another file of
//!   the same layer, whatever higher layers hold. Use it to find `app.js.br` beside the `app.js`
//!   that answered. It gives `None` if that layer has no such file.
//! - `AssetReader::modified_on_disk(&self) -> Option<SystemTime>` gives a loose file's time, to tell
//!   whether such a copy is out of date. Unlike `Metadata::modified`, it does so for the source
//!   folder that a debug build reads too. It is `None` for a file in an archive.
//!
//! # Caching something about a file
//!
//! - `AssetReader::version(&self) -> Option<Version>` gives a key for the file's contents; see
//!   [`Version`]. It is `None` while the file on disk has changed so recently that another edit
//!   could leave it with the same times.
//! - `AssetReader::check_unchanged(&mut self) -> Result<()>` fails if the bytes have been
//!   overwritten on disk since the file was opened, so that what was read may be a mixture.
//!   Replacing a file by renaming does no harm, and nor does editing a pack.
//!
//! # Answering without blocking
//!
//! - `Resolver::open_without_blocking(&self, name, is_absent) -> Option<Result<AssetReader>>` gives
//!   what `open` would, or `None` if finding that out might wait for a disk. It searches only the
//!   archives' tables, and asks for the times of a pack that is already open. It passes over a live
//!   folder if your `is_absent(path)` says that nothing is at the file's path there.
//! - `Resolver::generation(&self) -> u64` changes with each refresh. Read it before a lookup whose
//!   answer you will keep.
//! - `Resolver::override_paths(&self, name) -> Option<Vec<PathBuf>>` gives the paths at which a loose
//!   file would change what `open` gives for that name, and touches no disk. While nothing is at any
//!   of them and the generation is the same, `open` gives the same file in memory or the same error.
//!   It is `None` if that cannot be promised, as for a file on disk or from a [`Source`].
//!
//! ```
//! # use pak_core as bstpak;
//! use std::io::Read;
//! use bstpak::{Mount, Resolver};
//!
//! let assets = Resolver::builder().mount(Mount::files([("a.css", "p {}")])).build()?;
//! let (mut file, mut text) = (assets.open("a.css")?, String::new());
//! file.read_to_string(&mut text)?;
//! file.check_unchanged()?;
//! assert_eq!(file.version(), assets.open("a.css")?.version());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Printing a name
//!
//! A name comes from whoever made the archive. Show it in a terminal through [`Printable`].
//!
//! [`Resolver`]: crate::Resolver
//! [`AssetReader`]: crate::AssetReader
//! [`Codec`]: crate::Codec
//! [`Source`]: crate::Source

#[doc(inline)]
pub use pak_base::error::Printable;

#[doc(inline)]
pub use crate::read::Version;
