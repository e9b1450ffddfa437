//! Response bodies: embedded bytes where they lie, and other files a chunk at a time.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use pak_core::AssetReader;
use tokio::task::JoinHandle;

use crate::pool;

/// Each chunk costs a trip to the blocking pool, and each slow client holds a few.
pub(crate) const CHUNK: u64 = 128 * 1024;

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
/// Its length is known, though not stated for a 304 or a HEAD. If a file is cut short or fails
/// while it is being sent, the body ends with an error, so that the client cannot take what it got
/// for the whole.
#[derive(Default)]
pub struct ResponseBody {
    pieces: VecDeque<Piece>,
    source: Source,
    remaining: u64,
    is_omitted: bool,
}

/// Where the bytes of a [`Piece::File`] come from.
#[derive(Default)]
enum Source {
    #[default]
    None,
    Idle(Box<AssetReader>),
    Reading(JoinHandle<io::Result<(Box<AssetReader>, Bytes)>>),
}

impl ResponseBody {
    /// No body, as for a 304 or a HEAD. It states no length, which a router would otherwise send
    /// as `Content-Length: 0` (against RFC 9110, section 8.6).
    pub(crate) fn omitted() -> Self {
        Self { is_omitted: true, ..Self::default() }
    }

    pub(crate) fn of_bytes(bytes: Bytes) -> Self {
        Self::of_pieces(Source::None, [Piece::Bytes(bytes)])
    }

    pub(crate) fn new(file: AssetReader, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let Some(embedded) = file.resident() else {
            return Self::of_pieces(Source::Idle(Box::new(file)), pieces);
        };
        let in_place = pieces.into_iter().map(|piece| match piece {
            Piece::File(at) => Piece::Bytes(embedded[at.start as usize..at.end as usize].into()),
            bytes => bytes,
        });
        Self::of_pieces(Source::None, in_place)
    }

    fn of_pieces(source: Source, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let pieces: VecDeque<_> = pieces.into_iter().filter(|piece| piece.len() > 0).collect();
        Self { remaining: pieces.iter().map(Piece::len).sum(), pieces, source, is_omitted: false }
    }

    pub(crate) fn len(&self) -> u64 {
        self.remaining
    }

    /// The whole body, if it is in memory and in one piece.
    pub(crate) fn as_bytes(&self) -> Option<&Bytes> {
        match self.pieces.front() {
            Some(Piece::Bytes(bytes)) if bytes.len() as u64 == self.remaining => Some(bytes),
            _ => None,
        }
    }

    /// Reads the first chunk now, blocking. A small file then needs no second trip to the pool.
    pub(crate) fn read_ahead(&mut self) -> io::Result<()> {
        if let Source::Idle(file) = &mut self.source {
            if let Some(range) = take_chunk(&mut self.pieces) {
                self.pieces.push_front(Piece::Bytes(read(file, range)?));
            }
        }
        Ok(())
    }

    fn poll_bytes(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Option<Bytes>>> {
        loop {
            if let Source::Reading(task) = &mut self.source {
                let (file, bytes) = ready!(Pin::new(task).poll(context))??;
                self.source = Source::Idle(file);
                return Poll::Ready(Ok(Some(bytes)));
            }
            let Some(range) = take_chunk(&mut self.pieces) else {
                return Poll::Ready(Ok(match self.pieces.pop_front() {
                    Some(Piece::Bytes(bytes)) => Some(bytes),
                    _ => None,
                }));
            };
            let Source::Idle(mut file) = std::mem::take(&mut self.source) else {
                unreachable!("only a body with a file has pieces of one")
            };
            self.source = Source::Reading(pool::run(move || {
                read(&mut file, range).map(|bytes| (file, bytes))
            }));
        }
    }
}

/// Takes up to a chunk off the front, if a piece of the file is there.
fn take_chunk(pieces: &mut VecDeque<Piece>) -> Option<Range<u64>> {
    let Some(Piece::File(range)) = pieces.front_mut() else { return None };
    let chunk = range.start..range.end.min(range.start + CHUNK);
    range.start = chunk.end;
    if range.is_empty() {
        pieces.pop_front();
    }
    Some(chunk)
}

fn read(file: &mut AssetReader, range: Range<u64>) -> io::Result<Bytes> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => {
            let layer = file.metadata().origin();
            io::Error::new(
                cause.kind(),
                format!("a file in {layer} shrank while it was being sent"),
            )
        }
        _ => cause,
    })?;
    Ok(bytes.into())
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
