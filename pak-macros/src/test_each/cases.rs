//! Which files or folders get a test, and which of them are ignored or known to fail.

use std::collections::BTreeMap;
use std::path::Path;

use pak_base::error::quoted;
use pak_base::name::{Glob, Pattern};
use syn::{Error, LitStr, Result};

use super::suite::Suite;
use crate::folder::Folder;

/// A file or folder that gets a test.
pub(super) struct Case {
    /// Its name within the folder, which does not include the `prefix`.
    pub name: String,
    /// Its path on disk, in the form that editors make into a link.
    pub location: String,
    pub is_ignored: bool,
    pub should_fail: bool,
}

/// The suite's cases, in name order. A suite with none would pass, so that is an error.
pub(super) fn find(suite: &Suite, folder: &Folder) -> Result<Vec<Case>> {
    if !folder.exists {
        return Ok(Vec::new());
    }
    let label = quoted(&folder.label);
    let is_dir = !suite.folders.is_empty();
    let mut found = if is_dir { folders_in(folder) } else { files_in(folder) };
    if is_dir {
        // Only the folder that a pattern matches is a case, and not each folder inside it.
        let matches = |glob: Glob<'_>, name: &str| glob.matches(name, true);
        let wanted = format!("folder in {label}, so it adds no test");
        found = select(&found, &suite.folders, &matches, &wanted)?;
    }
    let covers = |glob: Glob<'_>, name: &str| glob.covers(name) || glob.matches(name, is_dir);
    if !suite.cases.is_empty() {
        let wanted = format!("file in {label}, so it adds no test");
        found = select(&found, &suite.cases, &covers, &wanted)?;
    }
    if found.is_empty() {
        let message = format!("there is no file in {label}, so there is no test");
        return Err(Error::new(suite.args.path.span(), message));
    }

    let wanted = format!("case in {label}; correct it or remove it");
    let ignored = select(&found, &suite.ignore, &covers, &wanted)?;
    let failing = select(&found, &suite.fails, &covers, &wanted)?;
    let position = if is_dir { "" } else { ":1:1" };
    let to_case = |(name, path): (&str, &Path)| Case {
        name: name.to_owned(),
        location: format!("{}{position}", path.display()),
        is_ignored: ignored.contains_key(name),
        should_fail: failing.contains_key(name),
    };
    Ok(found.into_iter().map(to_case).collect())
}

/// Names within the folder, each with its path on disk.
type Items<'a> = BTreeMap<&'a str, &'a Path>;

fn files_in(folder: &Folder) -> Items<'_> {
    let mut files = Items::new();
    for file in folder.plan.sources.iter().filter(|source| !source.is_dir) {
        files.insert(&file.name, &file.path);
    }
    files
}

fn folders_in(folder: &Folder) -> Items<'_> {
    let mut folders = Items::new();
    // The plan lists only files and empty folders. Other folders are known by what they hold.
    for source in &folder.plan.sources {
        let (mut name, mut path) = (source.name.as_str(), source.path.as_path());
        if source.is_dir {
            folders.insert(name, path);
        }
        while let (Some((parent, _)), Some(parent_path)) = (name.rsplit_once('/'), path.parent()) {
            (name, path) = (parent, parent_path);
            folders.insert(name, path);
        }
    }
    folders
}

/// The items that any of the patterns selects. A pattern that selects none is an error, which says
/// what was `wanted`.
fn select<'a>(
    items: &Items<'a>,
    patterns: &[LitStr],
    selects: &dyn Fn(Glob<'_>, &str) -> bool,
    wanted: &str,
) -> Result<Items<'a>> {
    let mut selected = Items::new();
    for literal in patterns {
        let text = literal.value();
        let pattern = Pattern::new(&text).map_err(|error| Error::new(literal.span(), error))?;
        let (glob, mut selects_any) = (Glob::of(&pattern), false);
        for (name, path) in items {
            if selects(glob, name) {
                selected.insert(name, path);
                selects_any = true;
            }
        }
        if !selects_any {
            let message = format!("the pattern {} matches no {wanted}", quoted(&text));
            return Err(Error::new(literal.span(), message));
        }
    }
    Ok(selected)
}
