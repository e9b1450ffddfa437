//! From the path that the user wrote to a listed folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pak_base::error::{quoted, quoted_path};
use pak_base::name::suggestion;
use pak_base::sys::is_absent;
use pak_base::write::Plan;
use syn::{Error, LitStr};

use crate::args::Args;

pub(crate) struct Folder {
    /// Absolute.
    pub path: String,
    /// What run-time messages call it, which must not be a path of the build machine.
    pub label: String,
    /// False only for an `optional` folder.
    pub exists: bool,
    pub plan: Plan,
    /// The environment variables that decided any of this.
    pub variables: Vec<String>,
}

impl Folder {
    pub fn open(args: &Args) -> syn::Result<Self> {
        let mistake = |message: String| Error::new(args.path.span(), message);
        let written = args.path.value();
        let mut variables = Vec::new();
        let path = locate(&written, &mut variables).map_err(mistake)?;
        let settings = args.settings();
        if settings.mtime {
            variables.push("SOURCE_DATE_EPOCH".to_owned());
        }

        let exists = !fs::metadata(&path).is_err_and(|cause| is_absent(&cause));
        let plan = if exists {
            Plan::new(path.clone(), &settings).map_err(|failure| {
                let culprit: &LitStr = failure.include.map_or(&args.path, |at| &args.include[at]);
                Error::new(culprit.span(), failure.error)
            })?
        } else if args.optional {
            Plan::empty(&settings).map_err(|error| mistake(error.to_string()))?
        } else {
            return Err(mistake(explain_missing(&path)));
        };

        let label = match Path::new(&written).file_name() {
            Some(base) if Path::new(&written).has_root() => base.to_string_lossy().into_owned(),
            _ => written,
        };
        Ok(Self { path: path.to_string_lossy().into_owned(), label, exists, plan, variables })
    }
}

fn locate(written: &str, variables: &mut Vec<String>) -> Result<PathBuf, String> {
    if written.is_empty() {
        return Err("the path is empty; write \".\" to mean the crate's own folder".to_owned());
    }
    // So that a path written on Windows builds everywhere.
    let written = if cfg!(windows) { written.to_owned() } else { written.replace('\\', "/") };
    let path = PathBuf::from(expand_variables(&written, &mut |name| {
        variables.push(name.to_owned());
        variable(name)
    })?);
    if path.is_absolute() {
        return Ok(path.components().collect());
    }
    let manifest_dir = variable("CARGO_MANIFEST_DIR")
        .map_err(|why| format!("the path is relative to Cargo.toml, but {why}"))?;
    let path = std::path::absolute(Path::new(&manifest_dir).join(path));
    Ok(path.map_err(|cause| cause.to_string())?.components().collect())
}

fn variable(name: &str) -> Result<String, String> {
    let why = match env::var(name) {
        // An empty value would turn `$DIST/web` into `/web`, and `$DIST` into the whole crate.
        Ok(value) if value.is_empty() => "is empty",
        Ok(value) => return Ok(value),
        Err(env::VarError::NotUnicode(_)) => "is not UTF-8",
        Err(_) if name == "OUT_DIR" => "is not set; Cargo sets it for crates that have a build.rs",
        Err(_) => "is not set; set it, or write `$$` for a literal `$`",
    };
    Err(format!("the environment variable {} {why}", quoted(name)))
}

/// Replaces `$NAME` and `${NAME}` by their values, and `$$` by `$`.
fn expand_variables(
    mut text: &str,
    value_of: &mut dyn FnMut(&str) -> Result<String, String>,
) -> Result<String, String> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$') {
        expanded.push_str(before);
        if let Some(rest) = after.strip_prefix('$') {
            expanded.push('$');
            text = rest;
            continue;
        }
        let (name, rest) = match after.strip_prefix('{') {
            Some(braced) => braced.split_once('}').ok_or("a `${` in the path is not closed")?,
            None => after.split_at(after.find(|c| !is_name(c)).unwrap_or(after.len())),
        };
        if name.is_empty() || !name.chars().all(is_name) {
            return Err("expected a variable's name after `$`; write `$$` for a literal `$`".into());
        }
        expanded.push_str(&value_of(name)?);
        text = rest;
    }
    Ok(expanded + text)
}

fn explain_missing(path: &Path) -> String {
    let neighbours =
        path.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    let folders: Vec<_> = neighbours
        .flatten()
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let folders: Vec<_> = folders.iter().map(String::as_str).collect();
    let near = suggestion(&path.file_name().unwrap_or_default().to_string_lossy(), &folders);
    let otherwise =
        "; create it, correct the path (which is relative to Cargo.toml), or add `optional = true`";
    let fix = if near.is_empty() { otherwise } else { &near };
    format!("the folder {} does not exist{fix}", quoted_path(path))
}

#[cfg(test)]
mod tests {
    use super::expand_variables;

    #[test]
    fn variables_expand_once() {
        let expand = |text| expand_variables(text, &mut |name| Ok(format!("<${name}>")));
        assert_eq!(expand("$A_1/${B}c/$$d").unwrap(), "<$A_1>/<$B>c/$d");
        for mistake in ["a$", "$/a", "${a", "${}", "${a-b}"] {
            assert!(expand(mistake).is_err(), "{mistake}");
        }
    }
}
