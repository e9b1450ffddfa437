//! Byte ranges (RFC 9110, section 14).

use std::ops::Range;

use http::header::RANGE;
use http::{HeaderMap, HeaderValue};
use http_range_header::{RangeUnsatisfiableError, parse_range_header};

use crate::variant::{Piece, Variant};

/// What to send of a file. Ranges are within it, and not empty.
pub(crate) enum Selection {
    Whole,
    One(Range<u64>),
    Several(Vec<Range<u64>>),
    Unsatisfiable,
}

/// A server may always ignore `Range`. This does so when it is malformed or in another unit, and
/// when the parser finds its ranges too many or too much overlapped to be worth sending.
pub(crate) fn select(request: &HeaderMap, size: u64) -> Selection {
    let Some(Ok(header)) = request.get(RANGE).map(HeaderValue::to_str) else {
        return Selection::Whole;
    };
    let mut ranges: Vec<_> = match parse_range_header(header).and_then(|all| all.validate(size)) {
        Ok(ranges) => ranges.iter().map(|range| *range.start()..range.end() + 1).collect(),
        Err(RangeUnsatisfiableError::Unsatisfiable) => return Selection::Unsatisfiable,
        Err(_) => return Selection::Whole,
    };
    match ranges.len() {
        // The end of an empty file is satisfiable, but no `Content-Range` can describe it.
        0 => Selection::Whole,
        1 => Selection::One(ranges.remove(0)),
        _ => Selection::Several(ranges),
    }
}

/// The media type and the pieces of a `multipart/byteranges` body.
pub(crate) fn multipart(
    ranges: &[Range<u64>],
    variant: &Variant,
    media_type: &HeaderValue,
) -> (HeaderValue, Vec<Piece>) {
    let media_type = String::from_utf8_lossy(media_type.as_bytes());
    // The boundary must not occur in the file, and a file cannot hold its own hash.
    let boundary = String::from_utf8_lossy(variant.fingerprint.tag.as_bytes()).replace('"', "");
    let (mut pieces, size) = (Vec::new(), variant.len());
    for range in ranges {
        let (first, last) = (range.start, range.end - 1);
        let heading = format!(
            "\r\n--{boundary}\r\nContent-Type: {media_type}\r\n\
             Content-Range: bytes {first}-{last}/{size}\r\n\r\n"
        );
        pieces.push(Piece::Bytes(heading.into()));
        pieces.extend(variant.pieces(range));
    }
    pieces.push(Piece::Bytes(format!("\r\n--{boundary}--\r\n").into()));
    let multipart = format!("multipart/byteranges; boundary={boundary}");
    (multipart.try_into().expect("the boundary came from a header"), pieces)
}
