//! Showing a user's text in a message without letting it steer the terminal.

use std::fmt::{self, Write};
use std::path::Path;

/// Displays text with every character that could steer a terminal written as an escape.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if is_unprintable(c) {
                write!(out, "{}", c.escape_default())
            } else {
                out.write_char(c)
            }
        })
    }
}

/// Whether [`Printable`] writes `c` as an escape.
pub fn is_unprintable(c: char) -> bool {
    let moves_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // A byte-order mark is harmless, but would make a wrong name look right.
    c.is_control() || moves_text || c == '\u{feff}'
}

/// `text` as it appears in a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", Printable(text))
}

/// `path` as it appears in a message.
pub fn quoted_path(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn terminal_controls_become_escapes_and_scripts_stay() {
        assert_eq!(quoted("a\x1b[2J\u{9b}\u{202e}\n"), r"`a\u{1b}[2J\u{9b}\u{202e}\n`");
        assert_eq!(quoted("壁 é\\x"), "`壁 é\\x`");
    }
}
