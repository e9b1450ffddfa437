//! Gitignore-style patterns. Written here because `Pak::glob` must work without an allocator.

use core::fmt;
use core::str::Split;

/// Why a pattern was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatternError(&'static str);

impl fmt::Display for PatternError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl core::error::Error for PatternError {}

#[cfg(feature = "std")]
impl From<PatternError> for crate::Error {
    fn from(error: PatternError) -> Self {
        Self::new(crate::ErrorKind::InvalidInput, format!("the pattern is not valid: {error}"))
    }
}

/// Checks a pattern, with an error that quotes it.
#[cfg(feature = "std")]
pub fn check_pattern(text: &str) -> crate::Result<()> {
    Pattern::new(text).map(drop).map_err(|error| {
        let message = format!("the pattern {} is not valid: {error}", crate::error::quoted(text));
        crate::Error::new(crate::ErrorKind::InvalidInput, message)
    })
}

/// Whether a pattern that passed [`check_pattern`] covers the file with this stored name.
#[cfg(feature = "std")]
pub fn covers(pattern: &str, name: &str) -> bool {
    Pattern::already_checked(&super::nfc(pattern)).covers(name)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern<'a> {
    body: &'a str,
    /// Matched against the whole name, and not only its last segment.
    anchored: bool,
    folders_only: bool,
}

impl<'a> Pattern<'a> {
    pub(crate) fn new(text: &'a str) -> Result<Self, PatternError> {
        let pattern = Self::already_checked(text);
        // Other tools give these a meaning. Taking them literally would silently match nothing,
        // and an `exclude` that matches nothing ships what it was meant to hold back.
        if text.starts_with('!') {
            return Err(PatternError("`!` does not negate; use `include` and `exclude` together"));
        }
        if text.contains('\\') {
            return Err(PatternError(
                "separate folders with `/`, and write a literal `*` as `[*]`",
            ));
        }
        pattern.body.split('/').try_for_each(check_segment)?;
        Ok(pattern)
    }

    pub(crate) fn already_checked(text: &'a str) -> Self {
        let path = text.strip_suffix('/').unwrap_or(text);
        let body = path.strip_prefix("./").or_else(|| path.strip_prefix('/')).unwrap_or(path);
        Self { body, anchored: path.contains('/'), folders_only: path.len() < text.len() }
    }

    /// Whether the pattern matches the file `name`, or a folder that holds it.
    pub(crate) fn covers(&self, name: &str) -> bool {
        self.matches(name, false)
            || name.match_indices('/').any(|(end, _)| self.matches(&name[..end], true))
    }

    /// Whether the pattern matches this very item.
    pub(crate) fn matches(&self, name: &str, is_dir: bool) -> bool {
        if self.folders_only && !is_dir {
            false
        } else if self.anchored {
            match_path(self.body.split('/'), name.split('/'))
        } else {
            match_segment(self.body, super::base(name))
        }
    }

    /// Whether the pattern spells out a way through `folder`, as `.git/HEAD` does for `.git`.
    #[cfg(feature = "std")]
    pub(crate) fn leads_through(&self, folder: &str) -> bool {
        let mut leads = self.body.match_indices('/').map(|(end, _)| &self.body[..end]);
        leads.any(|lead| !lead.ends_with("**") && match_path(lead.split('/'), folder.split('/')))
    }
}

fn check_segment(segment: &str) -> Result<(), PatternError> {
    if matches!(segment, "" | "." | "..") {
        return Err(PatternError("it is empty, or has an empty, `.` or `..` segment"));
    }
    let mut rest = segment;
    while let Some(at) = rest.find(['[', '{']) {
        if rest[at..].starts_with('{') {
            return Err(PatternError("for `{a,b}` write two patterns; a literal brace is `[{]`"));
        }
        let unclosed = PatternError("a `[` is not closed; a literal bracket is `[[]`");
        (_, _, rest) = split_class(&rest[at + 1..]).ok_or(unclosed)?;
    }
    Ok(())
}

/// Only the latest `**` is ever retried, so the time is quadratic at worst.
fn match_path<'a>(mut pattern: Split<'a, char>, mut name: Split<'a, char>) -> bool {
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            // As in git, `a/**` is what lies inside `a`, and not `a` itself.
            Some("**") if pattern.clone().next().is_none() => return name.next().is_some(),
            Some("**") => {
                retry = Some((pattern.clone(), name.clone()));
                true
            }
            Some(part) => name.next().is_some_and(|segment| match_segment(part, segment)),
            None if name.next().is_none() => return true,
            None => false,
        };
        if !fits {
            let Some((after_stars, unskipped)) = &mut retry else { return false };
            if unskipped.next().is_none() {
                return false;
            }
            (pattern, name) = (after_stars.clone(), unskipped.clone());
        }
    }
}

/// The same search as [`match_path`], with `*` over characters.
fn match_segment(pattern: &str, segment: &str) -> bool {
    if let Some(suffix) = literal_suffix(pattern) {
        return segment.ends_with(suffix);
    }
    let (mut pattern, mut text) = (pattern.chars(), segment.chars());
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            Some('*') => {
                retry = Some((pattern.clone(), text.clone()));
                true
            }
            Some('?') => text.next().is_some(),
            Some('[') => split_class(pattern.as_str()).is_some_and(|(negated, members, rest)| {
                pattern = rest.chars();
                text.next().is_some_and(|c| in_class(members, c) != negated)
            }),
            Some(literal) => text.next() == Some(literal),
            None if text.next().is_none() => return true,
            None => false,
        };
        if !fits {
            let Some((after_star, unskipped)) = &mut retry else { return false };
            if unskipped.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), unskipped.clone());
        }
    }
}

/// The `.png` of `*.png`. The commonest pattern earns a short cut, as macros run unoptimised.
fn literal_suffix(pattern: &str) -> Option<&str> {
    pattern.strip_prefix('*').filter(|suffix| !suffix.contains(['*', '?', '[']))
}

/// Splits what follows a `[` into whether the class is negated, its members, and the rest.
fn split_class(text: &str) -> Option<(bool, &str, &str)> {
    let inner = text.strip_prefix(['!', '^']).unwrap_or(text);
    // The first member may itself be `]`.
    let first = inner.chars().next()?.len_utf8();
    let end = first + inner[first..].find(']')?;
    Some((inner.len() < text.len(), &inner[..end], &inner[end + 1..]))
}

fn in_class(members: &str, c: char) -> bool {
    let mut members = members.chars();
    while let Some(low) = members.next() {
        let mut high = low;
        let mut ahead = members.clone();
        if let (Some('-'), Some(end)) = (ahead.next(), ahead.next()) {
            (high, members) = (end, ahead);
        }
        if (low..=high).contains(&c) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn patterns_cover_what_gitignore_would() {
        let cases = [
            ("*.map", "a/b/c.map", true),
            ("*.map", "c.map.gz", false),
            ("/*.map", "a/c.map", false),
            ("./*.map", "c.map", true),
            ("a/*.js", "a/b/c.js", false),
            ("a/*.js", "x/a/c.js", false),
            ("a/**/*.js", "a/c.js", true),
            ("a/**/*.js", "a/b/b/c.js", true),
            ("**/b/c", "b/b/b/c", true),
            ("a/**", "a", false),
            ("a/**", "a/b/c", true),
            ("b", "a/b/c", true),
            ("b/", "a/b", false),
            ("b/", "a/b/c", true),
            ("?.t[a-z][!0-9]", "é.txt", true),
            ("[]{[]", "{", true),
            ("*a*a*b", "aaab", true),
            ("*.PNG", "a.png", false),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(Pattern::new(pattern).unwrap().covers(name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn syntax_from_other_tools_is_refused() {
        for pattern in ["", "/", "!a", "*.{png,jpg}", "a\\b", "[a", "a//b", "../a"] {
            assert!(Pattern::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn many_stars_do_not_explode() {
        let stars = "*a".repeat(100) + "b";
        assert!(!Pattern::new(&stars).unwrap().covers(&"a".repeat(1000)));
        let stars = "**/a/".repeat(50) + "b";
        assert!(!Pattern::new(&stars).unwrap().covers(&["a"; 100].join("/")));
    }
}
