//! Which builds read the asset folder at run time, and how they find it.

use std::env;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

use crate::args::{Args, DebugMode};
use crate::compiler::Compiler;
use crate::folder::Folder;
use crate::package::{MANIFEST, package_folder};
use crate::runtime::Runtime;
use crate::staging::Staging;

/// The `cfg` predicate under which this is a debug build. Any other build is a release.
pub(crate) fn is_debug(compiler: &Compiler) -> TokenStream {
    if compiler.has_release_profile() { quote!(false) } else { quote!(debug_assertions) }
}

/// The `cfg` predicate under which the program reads the asset folder at run time.
pub(crate) fn reads_folder(compiler: &Compiler) -> TokenStream {
    let is_debug = is_debug(compiler);
    quote!(all(#is_debug, any(unix, windows)))
}

/// An expression of type `Option<&SourceFolder>`, which tells a debug build where the assets are.
pub(crate) fn source_folder(
    runtime: &Runtime,
    args: &Args,
    folder: &Folder,
    compiler: &Compiler,
    staging: Option<&Staging>,
) -> TokenStream {
    let none = quote!(::core::option::Option::None);
    let Some(path) = folder.path.as_ref().filter(|_| args.debug != DebugMode::Embedded) else {
        return none;
    };
    let Args { include, exclude, keep, prefix, .. } = args;
    let (path, reads_folder) = (path.to_string_lossy(), reads_folder(compiler));
    let workspace = workspace(runtime, folder, compiler, staging).unwrap_or_else(|| none.clone());
    quote!({
        #[cfg(#reads_folder)]
        const SOURCE: ::core::option::Option<&#runtime::SourceFolder> = ::core::option::Option::Some(&#runtime::SourceFolder {
            path: #path,
            workspace: #workspace,
            include: &[#(#include),*],
            exclude: &[#(#exclude),*],
            keep: &[#(#keep),*],
            prefix: #prefix,
            reader: #runtime::Reader::LAYERED,
        });
        #[cfg(not(#reads_folder))]
        const SOURCE: ::core::option::Option<&#runtime::SourceFolder> = #none;
        SOURCE
    })
}

/// An expression of type `Option<Workspace>`, if the folder goes where the workspace goes.
fn workspace(
    runtime: &Runtime,
    folder: &Folder,
    compiler: &Compiler,
    staging: Option<&Staging>,
) -> Option<TokenStream> {
    let relative = |path: &Path| Some(compiler.workspace_relative(path)?.to_str()?.to_owned());
    let root = env::current_dir().ok().filter(|_| compiler.is_run_by_cargo())?;
    let (root, folder) = (root.to_str()?, relative(folder.untidied_path.as_ref()?)?);
    let landmark = match staging.and_then(|staging| relative(staging.folder())) {
        Some(staging) => quote!(Staging(#staging)),
        None => {
            let manifest = relative(&package_folder()?.join(MANIFEST))?;
            let name = env::var("CARGO_PKG_NAME").ok()?;
            quote!(Package { manifest: #manifest, name: #name })
        }
    };
    Some(quote!(::core::option::Option::Some(#runtime::Workspace {
        root: #root,
        folder: #folder,
        landmark: #runtime::Landmark::#landmark,
    })))
}
