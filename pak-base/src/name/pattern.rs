//! Gitignore-style patterns. Written here because `Pak::glob` must work without an allocator.

use core::fmt;

use super::wildcard::{match_segment, match_segment_ignoring_case, split_class};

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
impl From<PatternError> for crate::error::Error {
    fn from(error: PatternError) -> Self {
        Self::new(
            crate::error::ErrorKind::InvalidInput,
            format!("the pattern is not valid: {error}"),
        )
    }
}

/// A gitignore-style pattern that has been checked.
///
/// Without a `/` before its end it matches at any depth. `*`, `?` and `[a-z]` stay within a
/// segment, `**` spans folders, and a folder covers its contents.
#[cfg(feature = "std")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(String);

#[cfg(feature = "std")]
impl Pattern {
    /// Checks `text`. `!`, `\`, `{a,b}` and `[[:digit:]]` are errors, as other tools give them
    /// other meanings.
    pub fn new(text: &str) -> crate::error::Result<Self> {
        use crate::error::{Error, ErrorKind, quoted};

        Glob::new(text).map_err(|error| {
            let message = format!("the pattern {} is not valid: {error}", quoted(text));
            Error::new(ErrorKind::InvalidInput, message)
        })?;
        Ok(Self(super::nfc(text).into_owned()))
    }

    /// Whether it matches the file with this stored name, or a folder that holds it.
    pub fn covers(&self, name: &str) -> bool {
        Glob::of(self).covers(name)
    }

    /// The text, in Unicode form NFC.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A pattern that borrows its text, and so needs no allocator.
#[derive(Clone, Copy, Debug)]
pub struct Glob<'a> {
    body: &'a str,
    /// Matched against the whole name, and not only its last segment.
    anchored: bool,
    folders_only: bool,
}

impl<'a> Glob<'a> {
    /// Checks `text`, which is in form NFC.
    pub fn new(text: &'a str) -> Result<Self, PatternError> {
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

    /// Borrows `pattern`.
    #[cfg(feature = "std")]
    pub fn of(pattern: &'a Pattern) -> Self {
        Self::already_checked(pattern.as_str())
    }

    /// For text that has passed [`new`](Self::new).
    pub fn already_checked(text: &'a str) -> Self {
        let path = text.strip_suffix('/').unwrap_or(text);
        let body = path.strip_prefix("./").or_else(|| path.strip_prefix('/')).unwrap_or(path);
        Self { body, anchored: path.contains('/'), folders_only: path.len() < text.len() }
    }

    /// Whether the pattern matches the file `name`, or a folder that holds it.
    pub fn covers(&self, name: &str) -> bool {
        self.covers_by(name, match_segment)
    }

    /// Like [`covers`](Self::covers), but letters match in any case.
    pub fn covers_ignoring_case(&self, name: &str) -> bool {
        self.covers_by(name, match_segment_ignoring_case)
    }

    fn covers_by(&self, name: &str, mut compare: fn(&str, &str) -> bool) -> bool {
        let name = match name.rsplit_once('/') {
            Some((folders, _)) if self.folders_only => folders,
            None if self.folders_only => return false,
            _ => name,
        };
        if self.anchored {
            match_path(self.body, name, Reach::Start, &mut compare)
        } else {
            name.split('/').any(|segment| compare(self.body, segment))
        }
    }

    /// Whether the pattern matches this very item.
    pub fn matches(&self, name: &str, is_dir: bool) -> bool {
        if self.folders_only && !is_dir {
            false
        } else if self.anchored {
            match_path(self.body, name, Reach::Whole, &mut match_segment)
        } else {
            match_segment(self.body, super::base(name))
        }
    }

    /// Whether the pattern spells out a way through `folder`, as `.git/HEAD` does for `.git`.
    #[cfg(feature = "std")]
    pub fn leads_through(&self, folder: &str) -> bool {
        let mut leads = self.body.match_indices('/').map(|(end, _)| &self.body[..end]);
        leads.any(|lead| {
            !lead.ends_with("**") && match_path(lead, folder, Reach::Whole, &mut match_segment)
        })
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
        let (_, members, after) = split_class(&rest[at + 1..]).ok_or(unclosed)?;
        if has_named_class(members) {
            return Err(PatternError(
                "named classes are not supported; write `[0-9]` and the like",
            ));
        }
        rest = after;
    }
    Ok(())
}

/// Whether a class ends as `[[:digit:]]` seems to, when it is read up to its first `]`.
fn has_named_class(members: &str) -> bool {
    members.rsplit_once('[').is_some_and(|(_, name)| matches!(name.as_bytes(), [b':', .., b':']))
}

/// How much of a name a pattern must match.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Whole,
    /// The name, or any folder above it.
    Start,
}

/// Only the latest `**` is ever retried, so `compare` gets each pair of segments at most once.
fn match_path(
    pattern: &str,
    name: &str,
    reach: Reach,
    compare: &mut dyn FnMut(&str, &str) -> bool,
) -> bool {
    let (mut pattern, mut name) = (pattern.split('/'), name.split('/'));
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            // As in git, `a/**` is what lies inside `a`, and not `a` itself.
            Some("**") if pattern.clone().next().is_none() => return name.next().is_some(),
            Some("**") => {
                retry = Some((pattern.clone(), name.clone()));
                true
            }
            Some(part) => name.next().is_some_and(|segment| compare(part, segment)),
            None if reach == Reach::Start || name.next().is_none() => return true,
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

#[cfg(test)]
mod tests {
    use super::*;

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
            ("[[:]", ":", true),
            ("*a*a*b", "aaab", true),
            ("*.PNG", "a.png", false),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(Glob::new(pattern).unwrap().covers(name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn ignoring_case_a_wildcard_takes_a_letter_that_folds_to_several() {
        let cases = [
            ("Stra?e.txt", "Straße.txt", true),
            ("STRA?E.TXT", "maps/Straße.txt", true),
            ("strasse.txt", "Straße.txt", true),
            ("Straße.*", "STRASSE.txt", true),
            ("stras*", "Straße.txt", true),
            ("*se.txt", "Straße.txt", true),
            ("Stra[ß]e.txt", "Straße.txt", true),
            ("Stra[ß]e.txt", "Strase.txt", false),
            ("Stra[!ß]e.txt", "Straße.txt", false),
            ("Stra?e.txt", "Strasse.txt", false),
            ("grösse/stra?e", "Größe/Straße", true),
            ("grösse-stra?e", "Größe-Straße", true),
            ("?stanbul", "İstanbul", true),
            ("?le", "\u{fb01}le", true),
            ("[A-Z][a-z]", "aZ", true),
            ("[!a-z]", "Q", false),
            ("[ς]", "σ", true),
            ("*.PNG", "a.png", true),
        ];
        for (pattern, name, expected) in cases {
            let covers = Glob::new(pattern).unwrap().covers_ignoring_case(name);
            assert_eq!(covers, expected, "{pattern} {name}");
        }
    }

    #[test]
    fn syntax_from_other_tools_is_refused() {
        let classes = ["[a", "[[:digit:]]", "a[!_[:alpha:]]"];
        for pattern in ["", "/", "!a", "*.{png,jpg}", "a\\b", "a//b", "../a"].iter().chain(&classes)
        {
            assert!(Glob::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn covering_is_matching_the_name_or_a_folder_above_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut path = |segments: &[&str]| {
            let length = rng.usize(1..6);
            (0..length).map(|_| *rng.choice(segments).unwrap()).collect::<Vec<_>>().join("/")
        };
        for round in 0..20_000 {
            let text = path(&["a", "b", "*", "**"]) + ["", "/"][round % 2];
            let (glob, name) = (Glob::new(&text).unwrap(), path(&["a", "b"]));
            let mut above = name.match_indices('/').map(|(end, _)| &name[..end]);
            let expected = glob.matches(&name, false) || above.any(|it| glob.matches(it, true));
            assert_eq!(glob.covers(&name), expected, "{text} {name}");
        }
    }

    #[test]
    fn ten_times_the_depth_takes_ten_times_the_comparisons() {
        for depth in [50, 500] {
            let (name, mut comparisons) = (vec!["a"; depth].join("/"), 0);
            let mut counting = |part: &str, segment: &str| {
                comparisons += 1;
                match_segment(part, segment)
            };
            assert!(!match_path("**/a/**/a/**/a/**/b", &name, Reach::Start, &mut counting));
            assert_eq!(comparisons, depth);
        }
    }

    #[test]
    fn many_stars_do_not_explode() {
        let stars = "*a".repeat(100) + "b";
        assert!(!Glob::new(&stars).unwrap().covers(&"a".repeat(1000)));
        let stars = "**/a/".repeat(50) + "b";
        assert!(!Glob::new(&stars).unwrap().covers(&["a"; 100].join("/")));
    }
}
