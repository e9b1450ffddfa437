//! Response bodies: bytes that are in memory are sent without copying, and files a block at a time.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use tokio::task::JoinHandle;

use crate::fingerprint::{BLOCK, Fingerprint};
use crate::pool::{self, MAX_JOB_BYTES};
use crate::variant::{File, Piece};

/// The body of a response from [`ServePak`](crate::ServePak). The default is empty.
///
/// Its length is known, though not stated for a 304 or a HEAD. If a file changes or fails while
/// it is being sent, the body ends with an error, so that the client does not mistake a part
/// for the whole. Every byte before the error matches the `ETag`.
#[derive(Default)]
pub struct ResponseBody {
    pieces: VecDeque<Piece>,
    file: FileState,
    remaining: u64,
    is_omitted: bool,
}

/// The file from which a [`Piece::File`] is read.
#[derive(Default)]
enum FileState {
    #[default]
    None,
    Idle(Box<CheckedFile>),
    Reading(JoinHandle<io::Result<(Box<CheckedFile>, Bytes)>>),
}

impl ResponseBody {
    /// No body, as for a 304 or a HEAD. It states no length, which a router would otherwise send
    /// as `Content-Length: 0` (against RFC 9110, section 8.6).
    pub(crate) fn omitted() -> Self {
        Self { is_omitted: true, ..Self::default() }
    }

    pub(crate) fn of_text(text: &'static str) -> Self {
        Self::of_pieces(vec![Piece::Bytes(text.into())])
    }

    pub(crate) fn new(pieces: Vec<Piece>, file: File, fingerprint: Arc<Fingerprint>) -> Self {
        let mut body = Self::of_pieces(pieces);
        if body.pieces.iter().any(|piece| matches!(piece, Piece::File(_))) {
            body.file = FileState::Idle(Box::new(CheckedFile { file, fingerprint }));
        }
        body
    }

    /// A body with no file, so every piece must be a [`Piece::Bytes`].
    fn of_pieces(mut pieces: Vec<Piece>) -> Self {
        pieces.retain(|piece| piece.len() > 0);
        let remaining = pieces.iter().map(Piece::len).sum();
        Self { pieces: pieces.into(), remaining, ..Self::default() }
    }

    /// A copy of a body that has no file. The two share their bytes.
    pub(crate) fn share(&self) -> Self {
        debug_assert!(matches!(self.file, FileState::None));
        Self { pieces: self.pieces.clone(), file: FileState::None, ..*self }
    }

    pub(crate) fn len(&self) -> u64 {
        self.remaining
    }

    fn poll_bytes(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Option<Bytes>>> {
        loop {
            if let FileState::Reading(task) = &mut self.file {
                let (file, bytes) = ready!(Pin::new(task).poll(context))??;
                self.file = FileState::Idle(file);
                return Poll::Ready(Ok(Some(bytes)));
            }
            match self.pieces.pop_front() {
                None => return Poll::Ready(Ok(None)),
                Some(Piece::Bytes(bytes)) => return Poll::Ready(Ok(Some(bytes))),
                Some(Piece::File(range)) => self.start_reading(range),
            }
        }
    }

    /// Starts to read the part of `range` that lies in its first block, and queues the rest.
    fn start_reading(&mut self, range: Range<u64>) {
        let end = range.end.min((range.start + 1).next_multiple_of(BLOCK));
        if end < range.end {
            self.pieces.push_front(Piece::File(end..range.end));
        }
        let FileState::Idle(file) = std::mem::take(&mut self.file) else {
            unreachable!("only a body with a file has pieces of one")
        };
        self.file = FileState::Reading(tokio::spawn(file.read(range.start..end)));
    }
}

/// A file whose blocks are checked against its fingerprint as they are read.
struct CheckedFile {
    file: File,
    fingerprint: Arc<Fingerprint>,
}

impl CheckedFile {
    /// Reads `range`, which lies within one block, on the pool.
    async fn read(mut self: Box<Self>, range: Range<u64>) -> io::Result<(Box<Self>, Bytes)> {
        // Seeking in a compressed file decodes all that it skips, so a long way takes several jobs.
        while self.file.is_compressed()
            && self.file.stream_position()? + MAX_JOB_BYTES <= range.start
        {
            self = pool::run(move || {
                io::copy(&mut self.file.by_ref().take(MAX_JOB_BYTES), &mut io::sink())?;
                Ok(self)
            })
            .await?;
        }
        pool::run(move || {
            let start = range.start - range.start % BLOCK;
            let block = self.fingerprint.read_block(&mut self.file, start)?;
            Ok((self, block.slice((range.start - start) as usize..(range.end - start) as usize)))
        })
        .await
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
