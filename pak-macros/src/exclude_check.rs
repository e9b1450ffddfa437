//! Refuses an `exclude` that leaves in a file which rust-embed would have left out.
//!
//! There, a wildcard also matches `/`, so `js/*.map` matches `js/vendor/a.map`. Here it does not, and
//! a pattern that is carried over unchanged would ship that file.
//!
//! A pattern that starts with `/` matches nothing in rust-embed, so it cannot have come from there.
//! That is how a user says that our reading is the one they mean.

use pak_base::error::quoted;
use pak_base::name::{Glob, nfc};
use pak_base::write::Plan;
use syn::{Error, LitStr};

/// Stands in for `/`, so that a whole name is one segment and wildcards can match all of it. No
/// name can hold a control character.
const FLAT_SLASH: &str = "\u{1}";

/// Each `**` doubles the number of alternatives, so absurd patterns are only checked in part.
const MAX_ALTERNATIVES: usize = 64;

/// An error at the first pattern that would match one of the plan's files in rust-embed.
pub(crate) fn check(exclude: &[LitStr], plan: &Plan) -> syn::Result<()> {
    let files = || plan.sources.iter().filter(|source| !source.is_dir).map(|file| &*file.name);
    exclude.iter().try_for_each(|pattern| match objection(&nfc(&pattern.value()), files()) {
        Some(message) => Err(Error::new(pattern.span(), message)),
        None => Ok(()),
    })
}

fn objection<'a>(pattern: &str, files: impl Iterator<Item = &'a str>) -> Option<String> {
    if !has_wildcard_that_could_cross(pattern) {
        return None;
    }
    let alternatives = flat_alternatives(pattern);
    let mut left_in = files.filter(|name| {
        let name = name.replace('/', FLAT_SLASH);
        alternatives.iter().any(|flat| Glob::already_checked(flat).matches(&name, false))
    });
    let first = left_in.next()?;
    let others = match left_in.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let anchored = if pattern.contains('/') { "/" } else { "/**/" };
    Some(format!(
        "the `exclude` pattern {} leaves in {}{others}, because a wildcard does not match `/` as \
         it does in rust-embed; to leave that out, add {}; if it is meant to be embedded, write \
         the pattern as {}",
        quoted(pattern),
        quoted(first),
        wider_pattern(pattern, first),
        quoted(&format!("{anchored}{pattern}")),
    ))
}

/// False for most patterns, such as `*.map` and `drafts/`, which saves matching every file again.
fn has_wildcard_that_could_cross(pattern: &str) -> bool {
    let suffix = pattern.strip_prefix('*').filter(|suffix| !suffix.contains('/'));
    suffix.unwrap_or(pattern).contains(['*', '?', '['])
}

/// The pattern with [`FLAT_SLASH`] for `/`. A `**/` may also match nothing at all, so there is an
/// alternative with it and one without.
fn flat_alternatives(pattern: &str) -> Vec<String> {
    let mut alternatives = vec![String::new()];
    for segment in pattern.split_inclusive('/') {
        let flat = segment.replace('/', FLAT_SLASH);
        if segment != "**/" || alternatives.len() >= MAX_ALTERNATIVES {
            alternatives.iter_mut().for_each(|start| start.push_str(&flat));
        } else {
            let longer: Vec<_> =
                alternatives.iter().map(|start| format!("{start}{flat}")).collect();
            alternatives.extend(longer);
        }
    }
    alternatives
}

/// Advice on how to match `file`: the pattern with a `**` in it, if that is enough.
fn wider_pattern(pattern: &str, file: &str) -> String {
    let mut wider = pattern.rmatch_indices('/').map(|(slash, _)| {
        let (folders, rest) = pattern.split_at(slash);
        format!("{folders}/**{rest}")
    });
    match wider.find(|wider| Glob::already_checked(wider).covers(file)) {
        Some(wider) => quoted(&wider),
        None => "a pattern that matches it".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objection_to(pattern: &str, file: &str) -> Option<String> {
        assert!(!Glob::new(pattern).unwrap().covers(file), "it would not be in the plan");
        objection(pattern, [file].into_iter())
    }

    #[test]
    fn a_wildcard_that_would_cross_a_slash_gets_both_remedies() {
        for (pattern, file, wider, meant) in [
            ("js/*.map", "js/vendor/a.map", "`js/**/*.map`", "/js/*.map"),
            ("**/js/*.map", "js/vendor/a.map", "`**/js/**/*.map`", "/**/js/*.map"),
            ("**/a/**/b/*.c", "x/a/b/y/z.c", "`**/a/**/b/**/*.c`", "/**/a/**/b/*.c"),
            ("*/notes.txt", "a/b/notes.txt", "`*/**/notes.txt`", "/*/notes.txt"),
            ("secret*.txt", "secrets/a.txt", "a pattern that", "/**/secret*.txt"),
            ("a?b", "a/b", "a pattern that", "/**/a?b"),
            ("a[!x]b", "a/b", "a pattern that", "/**/a[!x]b"),
        ] {
            let message = objection_to(pattern, file).expect(pattern);
            assert!(message.contains(&format!("add {wider}")), "{message}");
            assert!(message.ends_with(&format!("`{meant}`")), "{message}");
            assert_eq!(objection_to(meant, file), None);
        }
    }

    #[test]
    fn a_file_that_neither_reading_covers_is_accepted() {
        let many_stars = "**/a/".repeat(50) + "*.map";
        for pattern in ["js/*.css", "vendor/*.map", "js/*.map/", "./js/*.map", "*.css", &many_stars]
        {
            assert_eq!(objection_to(pattern, "js/vendor/a.map"), None, "{pattern}");
        }
    }
}
