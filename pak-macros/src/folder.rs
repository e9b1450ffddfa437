//! Finding the asset folder from the path that the user wrote, and listing it.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use pak_base::error::quoted;
use pak_base::sys::is_absent;
use pak_base::walk::refuse_text_link;
use pak_base::write::{Plan, Settings};
use syn::{Error, LitStr};

use crate::args::{Args, Optional};
use crate::missing::{CREATE_OR_ALLOW, explain_missing};

/// An asset folder that has been found and listed.
pub(crate) struct Folder {
    /// The absolute path. It is `None` if the folder is `optional` and a variable in its path has
    /// no value.
    pub path: Option<PathBuf>,
    /// The same before [`tidy`], so that it still starts with the package's folder if it was
    /// written relative to that.
    pub untidied_path: Option<PathBuf>,
    /// What run-time messages call the folder. This never reveals a path of the build machine.
    pub label: String,
    /// Only an `optional` folder can be missing.
    pub exists: bool,
    pub settings: Settings,
    pub plan: Plan,
    /// The environment variables that were read. A change to one must rebuild the crate.
    pub variables: Vec<String>,
}

impl Folder {
    pub fn open(args: &Args) -> syn::Result<Self> {
        let mistake = |message: String| Error::new(args.path.span(), message);
        let written = args.path.value();
        let mut variables = Vec::new();
        let settings = args.settings();
        let untidied_path = locate(&written, settings.optional, &mut variables).map_err(mistake)?;
        let path = untidied_path.as_deref().map(tidy);
        if settings.mtime {
            variables.push("SOURCE_DATE_EPOCH".to_owned());
        }

        let is_there = |path: &PathBuf| !fs::metadata(path).is_err_and(|cause| is_absent(&cause));
        let exists = path.as_ref().is_some_and(is_there);
        if let Some(path) = path.as_ref().filter(|_| !exists) {
            refuse_text_link(path).map_err(|error| mistake(error.to_string()))?;
        }
        let plan = match &path {
            Some(path) if exists => Plan::new(path.clone(), &settings).map_err(|failure| {
                let culprit: &LitStr = failure.include.map_or(&args.path, |at| &args.include[at]);
                Error::new(culprit.span(), failure.error)
            })?,
            Some(path) if args.optional == Optional::Never => {
                return Err(mistake(explain_missing(path, CREATE_OR_ALLOW)));
            }
            _ => Plan::empty(&settings).map_err(|error| mistake(error.to_string()))?,
        };

        let label = match Path::new(&written).file_name() {
            Some(base) if Path::new(&written).has_root() => base.to_string_lossy().into_owned(),
            _ => written,
        };
        Ok(Self { path, untidied_path, label, exists, settings, plan, variables })
    }
}

/// Whether `path` is inside `OUT_DIR`, where the crate's build script writes.
pub(crate) fn is_generated(path: &Path) -> bool {
    env::var_os("OUT_DIR").is_some_and(|out| path.starts_with(out))
}

/// The absolute path that `written` stands for. The variables in it are added to `variables`.
fn locate(
    written: &str,
    optional: bool,
    variables: &mut Vec<String>,
) -> Result<Option<PathBuf>, String> {
    if written.is_empty() {
        return Err("the path is empty; write \".\" to mean the crate's own folder".to_owned());
    }
    // A path that was written on Windows should build everywhere.
    let written = if cfg!(windows) { written.to_owned() } else { written.replace('\\', "/") };
    let mut lacks_value = false;
    let path = PathBuf::from(expand_variables(&written, &mut |name| {
        variables.push(name.to_owned());
        lacks_value |= optional && env::var_os(name).is_none_or(|value| value.is_empty());
        if lacks_value { Ok(String::new()) } else { variable(name) }
    })?);
    if lacks_value {
        return Ok(None);
    }
    if path.is_absolute() {
        return Ok(Some(path));
    }
    let manifest_dir = variable("CARGO_MANIFEST_DIR")
        .map_err(|why| format!("the path is relative to Cargo.toml, but {why}"))?;
    let path = std::path::absolute(Path::new(&manifest_dir).join(path));
    path.map(Some).map_err(|cause| cause.to_string())
}

/// Removes each `.` from `path`, and each `..` together with the folder before it. A `..` after a
/// symbolic link stays, because it leads to the parent of the link's target.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        let is_real_folder = || fs::symlink_metadata(&tidied).is_ok_and(|found| found.is_dir());
        if component == Component::ParentDir && tidied.file_name().is_some() && is_real_folder() {
            tidied.pop();
        } else {
            tidied.push(component);
        }
    }
    tidied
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
