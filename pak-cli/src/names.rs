//! Questions about stored names.

use pak_core::Pattern;

/// Whether `name` is `place`, or lies in the folder `place`. The top folder is `""`.
pub fn is_within(name: &str, place: &str) -> bool {
    let rest = name.strip_prefix(place);
    place.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The patterns that an option was given.
pub fn patterns(texts: &[String]) -> pak_core::Result<Vec<Pattern>> {
    texts.iter().map(|text| Pattern::new(text)).collect()
}

/// Whether `pattern` covers a file or an empty folder.
pub fn is_covered(pattern: &Pattern, name: &str, is_dir: bool) -> bool {
    // A pattern such as `saves/` covers a folder only if the name ends in a slash too.
    pattern.covers(name) || (is_dir && pattern.covers(&format!("{name}/")))
}
