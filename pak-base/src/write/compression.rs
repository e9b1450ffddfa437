//! Which files are compressed, and how.

use super::Settings;
use crate::codec::Codec;
use crate::error::{Error, ErrorKind, Result};
use crate::name::Pattern;

/// The `compress`, `level` and `store` options, once checked.
#[derive(Clone, Debug)]
pub struct Compression {
    /// One that is available.
    pub codec: Codec,
    /// One of the codec's own.
    pub level: u32,
    /// What these cover is left as it is.
    pub store: Vec<Pattern>,
}

impl Compression {
    /// `None` if `settings` ask for none.
    pub fn new(settings: &Settings) -> Result<Option<Self>> {
        let invalid = |message| Err(Error::new(ErrorKind::InvalidInput, message));
        let Some(codec) = settings.compress else {
            if settings.level.is_none() && settings.store.is_empty() {
                return Ok(None);
            }
            let option = if settings.level.is_some() { "level" } else { "store" };
            return invalid(format!("`{option}` means nothing without `compress`; choose a codec"));
        };
        if !codec.is_available() {
            return Err(Error::new(ErrorKind::Unsupported, Self::missing_feature(codec)));
        }
        let level = settings.level.unwrap_or(codec.default_level());
        if !codec.levels().contains(&level) {
            let (least, most) = codec.levels().into_inner();
            return invalid(format!("{codec}'s level must be from {least} to {most}, not {level}"));
        }
        let mut store = Vec::new();
        for pattern in &settings.store {
            store.push(Pattern::new(pattern)?);
        }
        Ok(Some(Self { codec, level, store }))
    }

    /// What to tell someone who asks for `codec` without its feature.
    pub fn missing_feature(codec: Codec) -> String {
        format!(
            "compressing with {codec} takes bstpak's `{codec}` feature, which needs `std`; add \
             `features = [\"{codec}\"]` to the dependency in Cargo.toml"
        )
    }

    /// Whether it is worth trying to compress the file `name`, of `size` bytes.
    pub fn tries(&self, name: &str, size: u64) -> bool {
        size > 0
            && !is_compressed_format(name)
            && !self.store.iter().any(|pattern| pattern.covers(name))
    }
}

/// Goes by the extension, so that such a file need not even be opened. Formats that are only
/// sometimes compressed, such as PDF, KTX2 and glTF, are not here.
#[rustfmt::skip]
fn is_compressed_format(name: &str) -> bool {
    let Some((_, extension)) = name.rsplit_once('.') else { return false };
    matches!(
        extension.to_ascii_lowercase().as_bytes(),
        b"avif" | b"gif" | b"heic" | b"jpeg" | b"jpg" | b"jxl" | b"png" | b"svgz" | b"webp"
            | b"aac" | b"flac" | b"m4a" | b"mp3" | b"oga" | b"ogg" | b"opus"
            | b"m4v" | b"mkv" | b"mov" | b"mp4" | b"ogv" | b"webm"
            | b"woff" | b"woff2"
            | b"7z" | b"br" | b"bz2" | b"gz" | b"lz4" | b"rar" | b"tgz" | b"xz" | b"zip" | b"zst"
            | b"apk" | b"docx" | b"epub" | b"jar" | b"pptx" | b"xlsx"
    )
}
