//! Keeping the Unicode tables out of programs whose assets all have ASCII names.

/// Whether an archive's names are all ASCII, or may be anything.
///
/// It holds function pointers instead of a flag, so that when `include_pak!` picks
/// [`ASCII`](Self::ASCII) nothing refers to the Unicode tables, and the linker drops them.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet {
    /// Puts a typed name in form NFC. Among ASCII names that is not needed.
    #[cfg(feature = "std")]
    pub(super) compose: Option<fn(&mut Vec<u8>)>,
    /// Folds letter case. Among ASCII names, lowering ASCII letters is enough.
    #[cfg(feature = "std")]
    pub(super) fold_case: Option<fn(&str) -> String>,
}

impl Alphabet {
    /// For any names.
    pub const UNICODE: Self = Self {
        #[cfg(feature = "std")]
        compose: Some(|name| *name = super::nfc(&String::from_utf8_lossy(name)).as_bytes().into()),
        #[cfg(feature = "std")]
        fold_case: Some(super::fold_case),
    };

    /// For ASCII names. What is typed may still be anything.
    pub const ASCII: Self = Self {
        #[cfg(feature = "std")]
        compose: None,
        #[cfg(feature = "std")]
        fold_case: None,
    };
}
