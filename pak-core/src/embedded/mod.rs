//! The value that `include_pak!` expands to.

#[cfg(feature = "std")]
mod mount;
#[cfg(feature = "std")]
mod read;
#[cfg_attr(not(feature = "std"), path = "reader_no_std.rs")]
mod reader;
mod source;

use core::fmt;

pub use self::reader::{Cache, Reader};
pub use self::source::{Landmark, SourceFolder, Workspace};
use crate::read::Pak;
use pak_base::format::index::{Candidate, EMBEDDED_SEED, Index};
use pak_base::name::Alphabet;

/// A folder compiled into the executable by `include_pak!`.
///
/// It takes no work at start-up, and the bytes of a file are not paged in until they are read. In a
/// debug build, every method but [`pak`](Self::pak) reads the asset folder for as long as that exists.
#[derive(Clone, Copy)]
pub struct EmbeddedPak(pub(crate) &'static Parts);

/// What generated code supplies. Two of the fields are functions that return a static, because a
/// constant may not refer to an extern static or a mutable one directly.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// The folder as the user wrote it, for messages. A thin pointer keeps an `Origin` small.
    pub label: &'static &'static str,
    /// The archive, unless `debug = "loose"` left it out.
    pub archive: Option<fn() -> &'static [u8]>,
    /// The hash index of the archive's names.
    pub index: &'static [u8],
    /// Whether those names are all ASCII, in which case the Unicode tables are not linked.
    pub alphabet: Alphabet,
    /// The alignment of its files.
    pub align: usize,
    /// Whether it records modification times.
    pub mtime: bool,
    /// The folder to read instead, in a debug build.
    pub source: Option<&'static SourceFolder>,
    /// Returns a static that belongs to this archive alone.
    pub cache: fn() -> &'static Cache,
}

impl Parts {
    #[inline]
    pub(crate) fn compiled_in(&self) -> Option<Pak<'static>> {
        self.archive.map(|archive| Pak::embedded(archive(), self.index))
    }
}

/// Wraps what generated code supplies.
pub const fn embedded(parts: &'static Parts) -> EmbeddedPak {
    EmbeddedPak(parts)
}

/// What a mistaken `include_pak!` expands to, beside its error.
pub const STAND_IN: EmbeddedPak = EmbeddedPak(&Parts {
    label: &"",
    archive: None,
    index: &[],
    alphabet: Alphabet::ASCII,
    align: 1,
    mtime: false,
    source: None,
    cache: only_checked,
});

/// Stands for the archive in code that is type-checked and never run.
pub fn only_checked<T>() -> T {
    unreachable!("`include_pak!` was expanded for type checking only")
}

/// Fails constant evaluation with `message`, unless the index has a file with this hash.
/// Among `n` files, a wrong name passes `n` times in 2<sup>40</sup>.
#[track_caller]
pub const fn require_file(pak: &EmbeddedPak, hash: u64, message: &str) {
    // This is the stand-in, so an error has been reported already.
    if pak.0.index.is_empty() {
        return;
    }
    let index = Index { buckets: pak.0.index, seed: EMBEDDED_SEED };
    assert!(matches!(index.candidate(hash), Some(Candidate { is_dir: false, .. })), "{}", message);
}

impl EmbeddedPak {
    /// Exactly what was compiled in, whatever is on disk now.
    ///
    /// # Panics
    ///
    /// In a debug build of an archive with `debug = "loose"`, where nothing was compiled in.
    #[track_caller]
    #[inline]
    pub fn pak(&self) -> Pak<'static> {
        let Some(pak) = self.0.compiled_in() else {
            panic!(
                "`{}` is not embedded in this build, because of `debug = \"loose\"`; use `read` \
                 or `iter`, or remove that option",
                self.0.label
            )
        };
        pak
    }
}

impl fmt::Debug for EmbeddedPak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("EmbeddedPak").field(&self.0.label).finish()
    }
}
