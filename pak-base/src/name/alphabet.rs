//! Keeping the Unicode tables out of programs whose assets all have ASCII names.

#[cfg(feature = "std")]
use std::borrow::Cow;

/// The characters that an archive's names use, as the functions that comparing with them takes.
/// `include_pak!` picks one, and the linker drops the other.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet {
    #[cfg(feature = "std")]
    pub(super) nfc: fn(&str) -> Cow<'_, str>,
    #[cfg(feature = "std")]
    pub(super) fold_case: fn(&str) -> String,
}

impl Alphabet {
    /// For any names.
    pub const UNICODE: Self = Self {
        #[cfg(feature = "std")]
        nfc: super::nfc,
        #[cfg(feature = "std")]
        fold_case: super::fold_case,
    };

    /// For ASCII names. What is typed may still be anything.
    pub const ASCII: Self = Self {
        #[cfg(feature = "std")]
        nfc: nfc_if_ascii,
        #[cfg(feature = "std")]
        fold_case: str::to_ascii_lowercase,
    };
}

/// Form NFC of `text` if that is ASCII, and otherwise something that is not ASCII either.
#[cfg(feature = "std")]
fn nfc_if_ascii(text: &str) -> Cow<'_, str> {
    let lookalike = |c| match c {
        '\u{37e}' => ';',
        '\u{1fef}' => '`',
        '\u{212a}' => 'K',
        other => other,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(lookalike).collect() }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::nfc_if_ascii;
    use crate::name::nfc;

    #[test]
    fn both_alphabets_agree_on_every_character_that_becomes_ascii() {
        for character in '\0'..=char::MAX {
            let text = character.to_string();
            let (short, full) = (nfc_if_ascii(&text), nfc(&text));
            assert!(short == full || !(short.is_ascii() || full.is_ascii()), "{character:?}");
        }
    }
}
