//! Versioned URLs, such as `css/site.css?v=0123456789abcdef`.

use std::fmt::Write;

use http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Everything but slashes and the unreserved characters of RFC 3986. What is left means nothing
/// special in a URL, in HTML, in CSS or in a JavaScript string.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A version is written as this many lower-case hexadecimal digits.
const DIGITS: usize = 16;

pub(crate) fn versioned(name: &str, version: u64) -> String {
    let mut url = String::with_capacity(name.len() + "?v=".len() + DIGITS);
    url.extend(utf8_percent_encode(name, ENCODED));
    write!(url, "?v={version:0DIGITS$x}").expect("a string takes any text");
    url
}

/// The first `v` of the query, if it is spelled as [`versioned`] would spell it.
pub(crate) fn version_in(uri: &Uri) -> Option<u64> {
    let digits = uri.query()?.split('&').find_map(|pair| pair.strip_prefix("v="))?;
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let is_ours = digits.len() == DIGITS && digits.bytes().all(is_digit);
    u64::from_str_radix(digits, 16).ok().filter(|_| is_ours)
}
