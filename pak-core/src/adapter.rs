//! For servers, engine plugins and commands that are built on this library.
//!
//! A program that only reads its assets needs nothing here.
//!
//! | To | Use |
//! |---|---|
//! | send a file without copying or decompressing it | [`AssetReader::resident`], [`AssetReader::stored`] |
//! | find a precompressed copy of a file | [`AssetReader::open_beside`] |
//! | cache something about a file | [`AssetReader::version`], [`AssetReader::check_unchanged`] |
//! | open a file on an async runtime's thread | [`Resolver::open_without_blocking`] |
//! | show a name in a terminal | [`Printable`] |

#[doc(inline)]
pub use pak_base::error::Printable;

#[doc(inline)]
pub use crate::read::Version;
#[cfg(doc)]
use crate::resolve::{AssetReader, Resolver};
