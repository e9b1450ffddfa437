//! Response bodies: embedded bytes where they lie, and other files a block at a time.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use pak_core::AssetReader;
use tokio::task::JoinHandle;

use crate::fingerprint::{BLOCK, Fingerprint, TURN};
use crate::pool;

/// A stretch of a body.
pub(crate) enum Piece {
    Bytes(Bytes),
    File(Range<u64>),
}

impl Piece {
    fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(range) => range.end - range.start,
        }
    }
}

/// The body of a response from [`ServePak`](crate::ServePak). The default is empty.
///
/// Its length is known, though not stated for a 304 or a HEAD. If a file changes or fails while
/// it is being sent, the body ends with an error, so that the client cannot take what it got for
/// the whole. Every byte before the error is of the version that the `ETag` names.
#[derive(Default)]
pub struct ResponseBody {
    pieces: VecDeque<Piece>,
    supply: Supply,
    remaining: u64,
    is_omitted: bool,
}

/// Where the bytes of a [`Piece::File`] come from.
#[derive(Default)]
enum Supply {
    #[default]
    None,
    Idle(Box<TaggedFile>),
    Reading(JoinHandle<io::Result<(Box<TaggedFile>, Bytes)>>),
}

impl ResponseBody {
    /// No body, as for a 304 or a HEAD. It states no length, which a router would otherwise send
    /// as `Content-Length: 0` (against RFC 9110, section 8.6).
    pub(crate) fn omitted() -> Self {
        Self { is_omitted: true, ..Self::default() }
    }

    pub(crate) fn of_bytes(all: impl IntoIterator<Item = Bytes>) -> Self {
        Self::of_pieces(Supply::None, all.into_iter().map(Piece::Bytes))
    }

    pub(crate) fn new(
        file: AssetReader,
        fingerprint: Arc<Fingerprint>,
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Self {
        let Some(embedded) = file.resident() else {
            let file = TaggedFile { is_decoded: file.stored().is_some(), file, fingerprint };
            return Self::of_pieces(Supply::Idle(Box::new(file)), pieces);
        };
        let in_place = pieces.into_iter().map(|piece| match piece {
            Piece::File(at) => Piece::Bytes(embedded[at.start as usize..at.end as usize].into()),
            bytes => bytes,
        });
        Self::of_pieces(Supply::None, in_place)
    }

    fn of_pieces(supply: Supply, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let pieces: VecDeque<_> = pieces.into_iter().filter(|piece| piece.len() > 0).collect();
        Self { remaining: pieces.iter().map(Piece::len).sum(), pieces, supply, is_omitted: false }
    }

    pub(crate) fn len(&self) -> u64 {
        self.remaining
    }

    /// The whole body, if it is in memory.
    pub(crate) fn to_bytes(&self) -> Option<Box<[Bytes]>> {
        let bytes = self.pieces.iter().map(|piece| match piece {
            Piece::Bytes(bytes) => Some(bytes.clone()),
            Piece::File(_) => None,
        });
        bytes.collect()
    }

    /// Reads the first block now, blocking. A small file then needs no second trip to the pool.
    pub(crate) fn read_ahead(&mut self) -> io::Result<()> {
        let Supply::Idle(file) = &mut self.supply else { return Ok(()) };
        let is_far = |piece: &Piece| matches!(piece, Piece::File(at) if at.start >= TURN);
        if file.is_decoded && self.pieces.iter().any(is_far) {
            return Ok(());
        }
        let first = (0..self.pieces.len()).find_map(|at| Some((at, cut(&mut self.pieces, at)?)));
        if let Some((at, range)) = first {
            self.pieces.insert(at, Piece::Bytes(file.read(range)?));
        }
        Ok(())
    }

    fn poll_bytes(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Option<Bytes>>> {
        loop {
            if let Supply::Reading(task) = &mut self.supply {
                let (file, bytes) = ready!(Pin::new(task).poll(context))??;
                self.supply = Supply::Idle(file);
                return Poll::Ready(Ok(Some(bytes)));
            }
            let Some(range) = cut(&mut self.pieces, 0) else {
                return Poll::Ready(Ok(match self.pieces.pop_front() {
                    Some(Piece::Bytes(bytes)) => Some(bytes),
                    _ => None,
                }));
            };
            let Supply::Idle(file) = std::mem::take(&mut self.supply) else {
                unreachable!("only a body with a file has pieces of one")
            };
            self.supply = Supply::Reading(tokio::spawn(file.fetch(range)));
        }
    }
}

/// Takes off what lies in the first block of this piece, if it is a piece of the file.
fn cut(pieces: &mut VecDeque<Piece>, at: usize) -> Option<Range<u64>> {
    let Some(Piece::File(range)) = pieces.get_mut(at) else { return None };
    let first = range.start..range.end.min((range.start + 1).next_multiple_of(BLOCK));
    range.start = first.end;
    if range.is_empty() {
        pieces.remove(at);
    }
    Some(first)
}

/// A file that gives out only the bytes that it was tagged for.
struct TaggedFile {
    file: AssetReader,
    fingerprint: Arc<Fingerprint>,
    /// Whether seeking in it takes as long as reading.
    is_decoded: bool,
}

impl TaggedFile {
    /// [`read`](Self::read) in the pool, decoding up to a far range one turn at a time.
    async fn fetch(mut self: Box<Self>, range: Range<u64>) -> io::Result<(Box<Self>, Bytes)> {
        while self.is_decoded && self.file.stream_position()? + TURN <= range.start {
            let skip =
                move || io::copy(&mut self.file.by_ref().take(TURN), &mut io::sink()).map(|_| self);
            self = pool::run(skip).await?;
        }
        pool::run(move || self.read(range).map(|bytes| (self, bytes))).await
    }

    /// `range` lies within one block, all of which must be read to be checked.
    fn read(&mut self, range: Range<u64>) -> io::Result<Bytes> {
        let start = range.start - range.start % BLOCK;
        let mut block = vec![0; BLOCK.min(self.file.metadata().size() - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        let (kind, mishap) = match self.file.read_exact(&mut block) {
            Ok(()) if self.fingerprint.vouches_for(start, &block) => {
                let wanted = (range.start - start) as usize..(range.end - start) as usize;
                return Ok(Bytes::from(block).slice(wanted));
            }
            Ok(()) => (io::ErrorKind::InvalidData, "was overwritten"),
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => (cause.kind(), "shrank"),
            Err(cause) => return Err(cause),
        };
        let layer = self.file.metadata().origin();
        Err(io::Error::new(kind, format!("a file in {layer} {mishap} while it was being sent")))
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let next = ready!(self.poll_bytes(context)).transpose();
        match &next {
            Some(Ok(bytes)) => self.remaining -= bytes.len() as u64,
            Some(Err(cause)) => {
                tracing::error!("{cause}");
                *self = Self::default();
            }
            None => {}
        }
        Poll::Ready(next.map(|bytes| bytes.map(Frame::data)))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining == 0
    }

    fn size_hint(&self) -> SizeHint {
        if self.is_omitted { SizeHint::new() } else { SizeHint::with_exact(self.remaining) }
    }
}

impl fmt::Debug for ResponseBody {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ResponseBody").field("remaining", &self.remaining).finish_non_exhaustive()
    }
}
