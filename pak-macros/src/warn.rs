//! Warnings that never fail a build.
//!
//! On stable Rust a macro can warn only by tripping a lint, which `deny(warnings)` makes an error.
//! So these go straight to the compiler's standard error, in the form that it was asked to use.
//! Cargo then treats them like any other warning: it removes duplicates, and replays them when the
//! crate is fresh.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::sync::{Mutex, PoisonError};

use syn::LitStr;

use crate::compiler::Compiler;

/// Warns about the call whose first argument is `path`, unless this crate has had that warning.
pub(crate) fn warn(compiler: &Compiler, path: &LitStr, message: &dyn Display) {
    static PRINTED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    if !compiler.shows_warnings() {
        return;
    }
    let message = format!("include_pak!({:?}): {message}", path.value());
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    if !printed.contains(&message) {
        let span = path.span().unwrap();
        let place = format!("{}:{}:{}", span.file(), span.line(), span.column());
        let rendered = render(&message, &place, compiler.json_diagnostics());
        // A closed standard error is no reason to fail the build.
        let _ = io::stderr().write_all(rendered.as_bytes());
        printed.push(message);
    }
}

/// The warning as plain text or, if `json_in_colour` is given, as one of rustc's JSON diagnostics.
fn render(message: &str, place: &str, json_in_colour: Option<bool>) -> String {
    let label = if json_in_colour == Some(true) { "\x1b[1;33mwarning\x1b[0m" } else { "warning" };
    let text = format!("{label}: {message}\n --> {place}\n\n");
    if json_in_colour.is_none() {
        return text;
    }
    format!(
        "{{\"$message_type\":\"diagnostic\",\"message\":\"{}\",\"code\":null,\"level\":\"warning\",\
         \"spans\":[],\"children\":[],\"rendered\":\"{}\"}}\n",
        json_escape(message),
        json_escape(&text),
    )
}

fn json_escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if matches!(c, ..' ' | '"' | '\\') {
            let _ = write!(escaped, "\\u{:04x}", c as u32);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_cannot_leave_its_string() {
        assert_eq!(super::json_escape("é\"\\\n"), "é\\u0022\\u005c\\u000a");
    }
}
