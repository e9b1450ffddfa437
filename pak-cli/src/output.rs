//! Text for people. Colour reaches only a terminal, and not under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};

use crate::failure::Result;

pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const BAR: Style = AnsiColor::Cyan.on_default();

/// Lets `write` write to standard output, through a buffer.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::with_capacity(64 << 10, anstream::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
