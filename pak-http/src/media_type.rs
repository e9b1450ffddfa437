//! The `Content-Type` of a name.

use http::HeaderValue;

/// Text is declared to be UTF-8, or a browser would guess at a legacy encoding.
pub(crate) fn of(name: &str) -> HeaderValue {
    let base = name.rsplit_once('/').map_or(name, |(_, base)| base);
    let extension = base.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_one_of = |list: &[&str]| list.iter().any(|one| extension.eq_ignore_ascii_case(one));

    // `mime_guess` lacks some of these, and has types for the rest that are out of date.
    let media_type = if is_one_of(&["js", "mjs", "cjs"]) {
        "text/javascript; charset=utf-8"
    } else if is_one_of(&["map"]) {
        "application/json"
    } else if is_one_of(&["woff"]) {
        "font/woff"
    } else if is_one_of(&["otf"]) {
        "font/otf"
    } else if is_one_of(&["xml"]) {
        // An XML file declares its own encoding.
        "application/xml"
    } else {
        mime_guess::from_ext(extension).first_raw().unwrap_or("application/octet-stream")
    };

    if media_type.starts_with("text/") && !media_type.contains(';') {
        [media_type, "; charset=utf-8"].concat().try_into().expect("a media type is ASCII")
    } else {
        HeaderValue::from_static(media_type)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_type_follows_the_last_extension_in_any_case() {
        let cases = [
            ("index.html", "text/html; charset=utf-8"),
            ("a/STYLE.CSS", "text/css; charset=utf-8"),
            ("app.min.js", "text/javascript; charset=utf-8"),
            ("app.MJS", "text/javascript; charset=utf-8"),
            ("app.js.map", "application/json"),
            ("app.js.gz", "application/gzip"),
            ("app.wasm", "application/wasm"),
            ("app.webmanifest", "application/manifest+json"),
            ("logo.svg", "image/svg+xml"),
            ("sans.woff", "font/woff"),
            ("sans.woff2", "font/woff2"),
            ("feed.xml", "application/xml"),
            ("html", "application/octet-stream"),
            ("pages.html/LICENSE", "application/octet-stream"),
        ];
        for (name, expected) in cases {
            assert_eq!(super::of(name), expected, "{name}");
        }
    }
}
