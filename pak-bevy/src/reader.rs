//! Bevy's reading traits, over a resolver.
//!
//! Calls block. Bevy makes them on the threads that it keeps for I/O, and an embedded file is
//! only ever a copy away.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};

use bevy_asset::io::{
    AssetReader, AssetReaderError, PathStream, Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE,
    SeekableReader, StackFuture,
};
use futures_lite::{AsyncRead, AsyncSeek, stream};
use pak_core::{ErrorKind, Resolver};

use crate::described_by;

#[derive(Clone)]
pub struct PakReader(pub Resolver);

impl AssetReader for PakReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        ask(path, |name| self.0.open(name)).map(File)
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        ask(&path.with_added_extension("meta"), |name| self.0.open(name)).map(File)
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        let assets = ask(path, |name| self.0.read_dir(name))?
            .into_iter()
            .filter(|entry| !entry.bare_name().starts_with('.'))
            .filter(|entry| described_by(entry.name()).is_none())
            .map(|entry| PathBuf::from(entry.name()));
        Ok(Box::new(stream::iter(assets)))
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        ask(path, |name| Ok(name.is_empty() || self.0.metadata(name)?.is_dir()))
    }
}

/// Puts a question about `path` to the resolver, and gives any error in Bevy's terms.
fn ask<T>(
    path: &Path,
    question: impl FnOnce(&str) -> pak_core::Result<T>,
) -> Result<T, AssetReaderError> {
    let not_found = || AssetReaderError::NotFound(path.to_owned());
    // Loaders join a file's folder to the paths that they find in it, `..` and all.
    let name = pak_core::join_name("", path.to_str().ok_or_else(not_found)?);
    name.and_then(|name| question(&name)).map_err(|error| match error.kind() {
        ErrorKind::NotFound => not_found(),
        _ => io::Error::from(error).into(),
    })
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
