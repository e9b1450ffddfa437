//! Questions about stored names.

use std::collections::BTreeMap;

use pak_core::Pattern;

/// Whether `name` is `place`, or lies in the folder `place`. The top folder is `""`.
pub fn is_within(name: &str, place: &str) -> bool {
    let rest = name.strip_prefix(place);
    place.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `pattern` covers a file or an empty folder.
pub fn is_covered(pattern: &Pattern, name: &str, is_dir: bool) -> bool {
    // A pattern such as `saves/` covers a folder only if the name ends in a slash too.
    pattern.covers(name) || (is_dir && pattern.covers(&format!("{name}/")))
}

/// The names in `tree` that lie in `folder`.
pub fn inside<'a, T>(
    tree: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = &'a String> + use<'a, T> {
    // `0` is the character after `/`.
    tree.range(format!("{folder}/")..format!("{folder}0")).map(|(name, _)| name)
}

/// The folder of `name`, with its slash if there is one, and the last segment.
pub fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('/').map_or(0, |slash| slash + 1))
}

/// What starts the last segment of an empty file that, in a patch, stands for a removal.
pub const REMOVAL: &str = ".wh.";
