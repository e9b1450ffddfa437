//! The `Content-Type` of a name.

use std::borrow::Cow;

use http::HeaderValue;

/// The `Content-Type` that [`ServePak`](crate::ServePak) sends for a name, unless told otherwise.
///
/// It follows the last extension, in any case, and an unknown one is `application/octet-stream`.
/// Text is declared to be UTF-8, or a browser would guess at a legacy encoding.
///
/// ```
/// assert_eq!(pak_http::content_type("css/site.css"), "text/css; charset=utf-8");
/// ```
pub fn content_type(name: &str) -> Cow<'static, str> {
    let extension = extension(name);
    if extension.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return content_type(&name.to_ascii_lowercase());
    }
    if let Some(media_type) = listed(extension) {
        return media_type.into();
    }
    match mime_guess::from_ext(extension).first_raw() {
        Some(text) if text.starts_with("text/") => format!("{text}; charset=utf-8").into(),
        other => other.unwrap_or("application/octet-stream").into(),
    }
}

/// What follows the last dot of the name's last component, or nothing if it has no dot.
pub(crate) fn extension(name: &str) -> &str {
    match name.bytes().rposition(|byte| matches!(byte, b'.' | b'/')) {
        Some(at) => name[at..].strip_prefix('.').unwrap_or_default(),
        None => "",
    }
}

pub(crate) fn header(name: &str) -> HeaderValue {
    match content_type(name) {
        Cow::Borrowed(media_type) => HeaderValue::from_static(media_type),
        Cow::Owned(media_type) => media_type.try_into().expect("a media type is ASCII"),
    }
}

/// The commonest types, ready to send, and then IANA's types for what browsers, players and 3D
/// viewers load, where `mime_guess` has none or another.
fn listed(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" | "mjs" | "cjs" => "text/javascript; charset=utf-8",

        "map" => "application/json",
        // An XML file declares its own encoding, and not every browser applies a style sheet that
        // comes as `application/xslt+xml`.
        "xml" | "xsl" | "xslt" => "application/xml",
        "cbor" => "application/cbor",
        "mvt" => "application/vnd.mapbox-vector-tile",
        "sql" => "application/sql",
        "sqlite" | "sqlite3" => "application/vnd.sqlite3",
        "toml" => "application/toml",
        "vcf" => "text/vcard; charset=utf-8",
        "yaml" | "yml" => "application/yaml",
        "zst" => "application/zstd",

        "otf" => "font/otf",
        "woff" => "font/woff",
        "ico" | "cur" => "image/vnd.microsoft.icon",

        "m4a" | "m4b" | "m4p" => "audio/mp4",
        "m4v" => "video/mp4",
        "m4s" => "video/iso.segment",
        "mka" => "audio/matroska",
        "mkv" => "video/matroska",
        "ts" | "mts" | "m2ts" => "video/mp2t",
        "m3u8" => "application/vnd.apple.mpegurl",
        "ttml" => "application/ttml+xml",

        "3mf" => "model/3mf",
        "ktx2" => "image/ktx2",
        "mtl" => "model/mtl",
        "obj" => "model/obj",
        "step" | "stp" => "model/step",
        "stl" => "model/stl",
        "usda" => "model/vnd.usda",
        "usdz" => "model/vnd.usdz+zip",
        "wgsl" => "text/wgsl; charset=utf-8",
        "wrl" => "model/vrml",
        "x3db" => "model/x3d+fastinfoset",
        "x3dv" => "model/x3d-vrml",
        _ => return None,
    })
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
            ("song.M4A", "audio/mp4"),
            ("song.flac", "audio/flac"),
            ("live.m3u8", "application/vnd.apple.mpegurl"),
            ("live-1.ts", "video/mp2t"),
            ("film.mpd", "application/dash+xml"),
            ("film.vtt", "text/vtt; charset=utf-8"),
            ("ship.glb", "model/gltf-binary"),
            ("ship.obj", "model/obj"),
            ("ship.stl", "model/stl"),
            ("ship.usdz", "model/vnd.usdz+zip"),
            ("html", "application/octet-stream"),
            ("pages.html/LICENSE", "application/octet-stream"),
        ];
        for (name, expected) in cases {
            assert_eq!(super::content_type(name), expected, "{name}");
        }
    }
}
