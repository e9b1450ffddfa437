//! Text for people. Colour reaches only a terminal, and not under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use pak_core::adapter::Printable;

pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const BAR: Style = AnsiColor::Cyan.on_default();
const WARNING: Style = CHANGED.bold();

/// Calls `write` with a buffered standard output, and flushes it.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, anstream::stdout().lock());
    write(&mut out)?;
    out.flush()
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Prints a warning, which does not change the exit status.
pub fn warn(message: impl Display) {
    note(format_args!("{WARNING}warning:{WARNING:#} {message}"));
}

/// A number with its noun, such as "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name or a path as it appears in a message.
pub fn quoted(text: impl AsRef<Path>) -> String {
    format!("`{}`", Printable(&text.as_ref().to_string_lossy()))
}
