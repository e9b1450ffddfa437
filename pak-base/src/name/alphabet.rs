//! Keeping the Unicode tables out of programs whose assets all have ASCII names.

/// The characters that an archive's names use, as the functions that comparing with them takes.
/// `include_pak!` picks one, and the linker drops the other.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet {
    /// Puts UTF-8 in form NFC, unless no name that is then not ASCII could match.
    #[cfg(feature = "std")]
    pub(super) compose: Option<fn(&mut Vec<u8>)>,
    /// Folds letter case, unless ASCII's way will do. A program that only calls `get` links neither.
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
