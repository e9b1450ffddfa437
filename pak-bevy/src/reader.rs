//! Bevy's reading traits, over a resolver.
//!
//! The calls block. That is acceptable because Bevy makes them on the threads that it keeps for
//! I/O, and reading an embedded file only copies memory.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};

use bevy_asset::AssetPath;
use bevy_asset::io::{
    AssetReader, AssetReaderError, PathStream, Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE,
    SeekableReader, StackFuture,
};
use futures_lite::{AsyncRead, AsyncSeek, stream};
use pak_core::{ErrorKind, Resolver};

use crate::asset_of_meta_file;

/// Bevy does not check `UnapprovedPathMode` when a loader calls `read_asset_bytes`, so reading
/// such paths from the disk here would let a mod's file name any file of the player's.
const NO_OUTSIDE_FILES: &str = "pak-bevy reads nothing outside its resolver, whatever \
    `UnapprovedPathMode` says, so that a mod cannot either; to load other files, register a second \
    asset source, as the documentation of `pak_bevy` shows";

#[derive(Clone)]
pub struct PakReader(pub Resolver);

impl AssetReader for PakReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        with_name(path, |name| self.0.open(name)).map(File)
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let path = path.with_added_extension("meta");
        with_name(&path, |name| self.0.open(name)).map(File).map_err(|error| match error {
            // Bevy goes on to read the asset only after a plain `NotFound`.
            AssetReaderError::Io(cause) if cause.kind() == io::ErrorKind::NotFound => {
                AssetReaderError::NotFound(path)
            }
            other => other,
        })
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        let assets = with_name(path, |name| self.0.read_dir(name))?
            .into_iter()
            .filter(|entry| !entry.bare_name().starts_with('.'))
            .filter(|entry| asset_of_meta_file(entry.name()).is_none())
            .map(|entry| PathBuf::from(entry.name()));
        Ok(Box::new(stream::iter(assets)))
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        with_name(path, |name| Ok(name.is_empty() || self.0.metadata(name)?.is_dir()))
    }
}

/// Calls `lookup` with the resolver's name for `path`, and converts any error to Bevy's type.
fn with_name<T>(
    path: &Path,
    lookup: impl FnOnce(&str) -> pak_core::Result<T>,
) -> Result<T, AssetReaderError> {
    let text = path.to_str().ok_or_else(|| AssetReaderError::NotFound(path.to_owned()))?;
    // Loaders join a file's folder to the paths that they find in it, so `..` must be resolved.
    let name = pak_core::join_name("", text);
    name.and_then(|name| lookup(&name)).map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::InvalidName if leads_outside(path) => {
            let message = format!("{error}; {NO_OUTSIDE_FILES}");
            io::Error::new(io::ErrorKind::NotFound, message).into()
        }
        ErrorKind::NotFound => AssetReaderError::NotFound(path.to_owned()),
        _ => io::Error::from(error).into(),
    })
}

/// Whether Bevy's own reader would look for `path` outside its `assets` folder.
fn leads_outside(path: &Path) -> bool {
    AssetPath::from_path(path).is_unapproved()
}

struct File(pak_core::AssetReader);

impl AsyncRead for File {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready(self.0.read(buffer))
    }
}

impl AsyncSeek for File {
    fn poll_seek(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        to: SeekFrom,
    ) -> Poll<io::Result<u64>> {
        Poll::Ready(self.0.seek(to))
    }
}

impl Reader for File {
    fn read_to_end<'a>(
        &'a mut self,
        buffer: &'a mut Vec<u8>,
    ) -> StackFuture<'a, io::Result<usize>, STACK_FUTURE_SIZE> {
        StackFuture::from(async { self.0.read_to_end(buffer) })
    }

    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Ok(self)
    }
}
