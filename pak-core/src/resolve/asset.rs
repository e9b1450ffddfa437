//! A whole file in memory.

use std::borrow::Cow;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use pak_base::error::{Error, ErrorKind, Result, quoted};

use crate::layer::{FileRef, Origin};
use crate::read::{AlignedBuffer, Entry};

/// A whole file, which dereferences to its bytes.
///
/// If an archive was packed with an alignment, the bytes have it, even when they come from a loose
/// file that overrides the archive's.
#[derive(Clone)]
pub struct Asset(Data);

#[derive(Clone)]
enum Data {
    /// An embedded origin owns nothing, so it needs no drop. That makes reading one much cheaper.
    Embedded(Entry<'static>, ManuallyDrop<Origin>),
    /// Boxed, because moving a large `Asset` would take as long as looking it up.
    Loaded(Box<Loaded>),
}

#[derive(Clone)]
struct Loaded {
    name: String,
    bytes: Bytes,
    origin: Origin,
    is_executable: bool,
}

#[derive(Clone)]
enum Bytes {
    /// An embedded file that is mounted under another name than its entry's.
    Embedded(&'static [u8]),
    Owned(AlignedBuffer),
}

impl Asset {
    /// `entry` is not compressed.
    #[inline]
    pub(crate) fn embedded(entry: Entry<'static>, origin: Origin) -> Self {
        Self(Data::Embedded(entry, ManuallyDrop::new(origin)))
    }

    /// Reads `file` whole, from the layer `layer`. `limit` is the most bytes that a compressed one
    /// may decode to.
    #[inline(always)]
    pub(crate) fn load(file: FileRef, layer: &Origin, align: usize, limit: u64) -> Result<Self> {
        let (name, mut contents, origin) = match file {
            FileRef::Embedded(entry) => return Ok(Self::embedded(entry, layer.clone())),
            FileRef::Boxed { name, contents, origin } => {
                (name, contents, origin.unwrap_or_else(|| layer.clone()))
            }
        };
        let bytes = match contents.resident() {
            Some(bytes) => Bytes::Embedded(bytes),
            None => Bytes::Owned(contents.load_within(align, limit)?),
        };
        let is_executable = contents.info().is_executable;
        Ok(Self(Data::Loaded(Box::new(Loaded { name, bytes, origin, is_executable }))))
    }

    /// The name, as the layer that answered spells it.
    pub fn name(&self) -> &str {
        match &self.0 {
            Data::Embedded(entry, _) => entry.name(),
            Data::Loaded(loaded) => &loaded.name,
        }
    }

    /// The layer that answered.
    pub fn origin(&self) -> &Origin {
        match &self.0 {
            Data::Embedded(_, origin) => origin,
            Data::Loaded(loaded) => &loaded.origin,
        }
    }

    /// Whether the file has an executable bit.
    pub fn is_executable(&self) -> bool {
        match &self.0 {
            Data::Embedded(entry, _) => entry.is_executable(),
            Data::Loaded(loaded) => loaded.is_executable,
        }
    }

    /// The contents, which it also dereferences to.
    pub fn bytes(&self) -> &[u8] {
        self
    }

    /// The contents as text, byte for byte: a byte-order mark or CRLF stays.
    pub fn as_str(&self) -> Result<&str> {
        std::str::from_utf8(self).map_err(|cause| {
            let why = match **self {
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16".to_owned(),
                _ => format!("byte {} is not valid", cause.valid_up_to()),
            };
            let (name, origin) = (quoted(self.name()), self.origin());
            let message = format!("{name} in {origin} is not UTF-8: {why}; save it as UTF-8");
            Error::new(ErrorKind::NotUtf8, message)
        })
    }

    /// [`as_str`](Self::as_str), as a `String`. Only embedded text is copied.
    pub fn into_string(self) -> Result<String> {
        self.into_text().map(Cow::into_owned)
    }

    /// [`as_str`](Self::as_str), as text that outlives the asset. Nothing is copied.
    pub(crate) fn into_text(self) -> Result<Cow<'static, str>> {
        const CHECKED: &str = "it has just been checked";

        self.as_str()?;
        Ok(match self.into_bytes() {
            Cow::Borrowed(bytes) => Cow::Borrowed(std::str::from_utf8(bytes).expect(CHECKED)),
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).expect(CHECKED)),
        })
    }

    /// The contents, borrowed if they are embedded uncompressed. Owned ones may lose their alignment.
    pub fn into_bytes(self) -> Cow<'static, [u8]> {
        match self.0 {
            Data::Embedded(entry, _) => Cow::Borrowed(entry.stored()),
            Data::Loaded(loaded) => match loaded.bytes {
                Bytes::Embedded(bytes) => Cow::Borrowed(bytes),
                Bytes::Owned(buffer) => Cow::Owned(buffer.into_vec()),
            },
        }
    }
}

impl Deref for Asset {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Data::Embedded(entry, _) => entry.stored(),
            Data::Loaded(loaded) => match &loaded.bytes {
                Bytes::Embedded(bytes) => bytes,
                Bytes::Owned(buffer) => buffer.bytes(),
            },
        }
    }
}

impl AsRef<[u8]> for Asset {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Asset")
            .field("name", &self.name())
            .field("size", &self.len())
            .field("origin", self.origin())
            .finish()
    }
}
