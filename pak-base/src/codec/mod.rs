//! The ways in which a file can be compressed.

#[cfg(feature = "std")]
mod decoder;
#[cfg(feature = "deflate")]
mod deflate;
#[cfg(feature = "codecs")]
mod encoder;
#[cfg(feature = "std")]
mod engine;
#[cfg(all(test, feature = "deflate", feature = "zstd"))]
mod tests;
#[cfg(feature = "zstd")]
mod zstd;

use core::fmt;
use core::ops::RangeInclusive;

#[cfg(feature = "std")]
pub use decoder::{DecodeError, Decoder};
#[cfg(feature = "codecs")]
pub use encoder::Encoder;
#[cfg(feature = "std")]
pub use engine::{Decode, Step};

/// How a file is compressed.
///
/// Packing or reading such a file takes the feature of the same name. Listing it, and handing on
/// its stored bytes, take none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// Raw deflate (RFC 1951), as inside gzip and zip. It needs no C compiler.
    Deflate,
    /// One Zstandard frame (RFC 8878), with no dictionary and a window of at most 8 MiB. It is
    /// smaller, and needs a C compiler for the target.
    Zstd,
}

impl Codec {
    /// Every codec, whether or not its feature is on.
    pub const ALL: &[Self] = &[Self::Deflate, Self::Zstd];

    /// `"deflate"` or `"zstd"`, as the options and the features call it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Deflate => "deflate",
            Self::Zstd => "zstd",
        }
    }

    /// The levels that it packs at, from the quickest to the smallest.
    pub const fn levels(self) -> RangeInclusive<u32> {
        match self {
            Self::Deflate => 1..=9,
            // Higher levels need a larger window than the format allows.
            Self::Zstd => 1..=19,
        }
    }

    /// The level that it packs at unless another is asked for.
    // A macro runs unoptimised, and past these levels its time rises far faster than the size
    // falls. Below its own, deflate is over 3% larger than what gzip would have a server send.
    pub const fn default_level(self) -> u32 {
        match self {
            Self::Deflate => 5,
            Self::Zstd => 6,
        }
    }

    /// Whether its feature is on.
    pub const fn is_available(self) -> bool {
        match self {
            Self::Deflate => cfg!(feature = "deflate"),
            Self::Zstd => cfg!(feature = "zstd"),
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

#[cfg(feature = "std")]
impl core::str::FromStr for Codec {
    type Err = crate::error::Error;

    /// The codec with this [`name`](Self::name).
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        use crate::error::{ErrorKind, quoted};

        Self::ALL.iter().copied().find(|codec| codec.name() == name).ok_or_else(|| {
            let message = format!("{} is not a codec; choose `deflate` or `zstd`", quoted(name));
            Self::Err::new(ErrorKind::InvalidInput, message)
        })
    }
}
