//! What bstpak's macro and its library share: names, the format, the folder walk and the writer.
//!
//! It is a crate of its own so that the macro compiles nothing else. **Do not depend on it.** It may
//! change in any release, apart from the items that `pak-core` re-exports.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![allow(
    missing_debug_implementations,
    reason = "every user compiles this, and sees few of its types"
)]
#![allow(clippy::len_without_is_empty, reason = "only pak-core calls it")]

/// Compiles each item only with the `std` feature.
macro_rules! with_std {
    ($($item:item)*) => { $(#[cfg(feature = "std")] $item)* };
}

pub mod codec;
pub mod error;
pub mod format;
pub mod name;
#[cfg(feature = "progress")]
pub mod progress;
#[cfg(feature = "std")]
pub mod sort;
#[cfg(feature = "std")]
pub mod sys;
#[cfg(feature = "std")]
pub mod walk;
#[cfg(feature = "write")]
pub mod write;
