//! Spelling a path so that Cargo reads it back whole from rustc's list of dependencies.
//!
//! Cargo splits that list at any Unicode white space, but rustc escapes only the plain space. A
//! project in a folder with, say, an ideographic space in its name must use relative paths.

use std::path::{Component, Path, PathBuf};

use syn::LitStr;

use crate::folder::tidy;

/// Whether Cargo would split `path`.
pub(super) fn is_misread(path: &str) -> bool {
    path.contains(|c: char| c.is_whitespace() && c != ' ')
}

/// The argument with which `include_bytes!` finds `path`, in the call that holds `literal`. It is
/// absolute, unless Cargo would misread that and a relative one can be worked out.
pub(crate) fn include_argument(path: &Path, literal: &LitStr) -> String {
    let mut argument = path.to_string_lossy().into_owned();
    if is_misread(&argument) {
        let spelling = relative_to_source(path, literal).unwrap_or_else(|| tidy(path));
        argument = spelling.to_string_lossy().into_owned();
    }
    argument
}

fn relative_to_source(path: &Path, literal: &LitStr) -> Option<PathBuf> {
    let source_folder = source_file(literal)?.with_file_name(".");
    let relative = relative_to(&real(&source_folder), &real(path));
    source_folder.join(&relative).exists().then_some(relative)
}

/// The file from which `include_bytes!` counts relative paths, if it is known.
fn source_file(literal: &LitStr) -> Option<PathBuf> {
    // The file wanted is that of the outermost macro call. A literal that another macro wrote may
    // be in a different one, and only the number of its syntax context tells the two apart.
    let span = literal.span().unwrap();
    span.local_file().filter(|_| format!("{span:?}").starts_with("#0 "))
}

/// The way from the folder `base` to `path`. Both are absolute, and `base` has no symbolic links.
pub(super) fn relative_to(base: &Path, path: &Path) -> PathBuf {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// `path` with its symbolic links resolved, or as it is if it does not exist.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
