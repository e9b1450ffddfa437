//! The errors for an asset folder that is missing, or has nothing to embed.

use std::fs;
use std::path::Path;

use pak_base::error::{quoted, quoted_path};
use pak_base::name::suggestion;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Error;

use crate::args::{Args, Optional};
use crate::compiler::Compiler;
use crate::folder::{Folder, is_generated};
use crate::package::{is_in_download, is_packaged, package_folder};
use crate::source;

pub(crate) const CREATE_OR_ALLOW: &str = "if another tool builds it, `optional = \"debug\"` lets \
    debug builds do without it; otherwise create it, correct the path (which is relative to \
    Cargo.toml), or add `optional = true` if a release may lack it too";
const FILL_OR_ALLOW: &str = "check that it was built or fetched, and that `exclude` leaves \
    something in, or add `optional = true` if it may be empty";
const BUILD_FIRST: &str = "build that folder first, since `optional = \"debug\"` does not let a \
    release or a packaged crate do without it";

/// If there is nothing to embed, an item that fails any build that is shipped.
pub(crate) fn refuse_if_empty(
    args: &Args,
    folder: &Folder,
    compiler: &Compiler,
) -> Option<TokenStream> {
    // sccache probes in the same way for `cargo check`, so the error is left to the real pass.
    let makes_code = compiler.needs_data() && !compiler.is_cache_probe();
    // `test_each!` ships nothing, and has its own error for a folder with no case.
    let may_be_empty =
        args.optional == Optional::Always || (folder.settings.fixtures && folder.exists);
    if !makes_code || may_be_empty || !folder.plan.has_only_placeholders() {
        return None;
    }
    let remedy = if args.optional == Optional::InDebug { BUILD_FIRST } else { FILL_OR_ALLOW };
    let message = match &folder.path {
        None => {
            let label = quoted(&folder.label);
            format!("a variable in the path {label} has no value; set it, and {remedy}")
        }
        Some(path) if !folder.exists => explain_missing(path, remedy),
        Some(path) => {
            let remedy = packaging_advice(path).unwrap_or(remedy);
            format!("the folder {} has no file to embed; {remedy}", quoted_path(path))
        }
    };
    let error = Error::new(args.path.span(), message).into_compile_error();

    // `cargo publish` verifies a crate with a debug build, and nobody can fill a downloaded folder.
    let is_final = package_folder().is_some_and(|package| {
        is_packaged(&package) || (compiler.is_downloaded_crate() && is_in_download(&package))
    });
    let is_exempt = if is_final { quote!(false) } else { source::is_debug(compiler) };
    Some(quote!(#[cfg(not(#is_exempt))] const _: () = { #error };))
}

/// Says that the folder at `path` is missing. `remedy` is the advice, unless the cause is evident.
pub(crate) fn explain_missing(path: &Path, remedy: &str) -> String {
    let folder = quoted_path(path);
    if let Some(advice) = packaging_advice(path) {
        return format!("the folder {folder} does not exist; {advice}");
    }
    let neighbours =
        path.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    let folders: Vec<_> = neighbours
        .flatten()
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let folders: Vec<_> = folders.iter().map(String::as_str).collect();
    let near = suggestion(&path.file_name().unwrap_or_default().to_string_lossy(), &folders);
    let fix = if near.is_empty() { format!("; {remedy}") } else { near };
    format!("the folder {folder} does not exist{fix}")
}

/// The cure, if it was `cargo package` that left out the files at `path`. The usual advice,
/// `optional`, would publish a crate with no assets.
fn packaging_advice(path: &Path) -> Option<&'static str> {
    let package = package_folder().filter(|it| is_packaged(it) && !is_generated(path))?;
    Some(if path.starts_with(package) {
        "its files were left out of the package, so build them first, and list the folder under \
         `package.include` if git ignores it"
    } else {
        "it is outside the package, so it is not published; move it beside Cargo.toml, or put a \
         symbolic link to it there"
    })
}
