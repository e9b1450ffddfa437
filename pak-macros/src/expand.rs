//! `include_pak!` from start to end: it parses the arguments, lists the folder, packs the archive,
//! arranges for rebuilds, and returns the tokens.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Error, Result};

use crate::args::{Args, DebugMode};
use crate::compiler::Compiler;
use crate::embed::{PORTABLE, Payload};
use crate::exclude_check;
use crate::folder::Folder;
use crate::missing;
use crate::package::{self, package_folder};
use crate::rebuild::{self, Dependencies};
use crate::runtime::Runtime;
use crate::source;
use crate::staging::Staging;
use crate::warn::warn;

/// Which call of the macro this is. A macro cannot see `debug_assertions`. So when debug and release
/// builds need different archives, the user's call expands to one further call for each, and `cfg`
/// drops the wrong one before it does any work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    /// The call that the user wrote.
    Original,
    Release,
    Debug,
}

pub(crate) fn include_pak(
    runtime: &Runtime,
    expansion: Expansion,
    input: TokenStream,
) -> TokenStream {
    let expansion = syn::parse2(input.clone()).and_then(|mut args: Args| match expansion {
        Expansion::Original if args.depends_on_profile() => Ok(choose_by_profile(runtime, &input)),
        _ => {
            let requirement = args.compression.require_decoder(runtime);
            if expansion == Expansion::Debug {
                args.compression = Default::default();
            }
            let embed = expansion != Expansion::Debug || args.debug != DebugMode::Loose;
            let folder = Folder::open(&args)?;
            exclude_check::check(&args.exclude, &folder.plan)?;
            let pak = archive(runtime, &args, &folder, embed)?;
            Ok(quote!({ #requirement #pak }))
        }
    });
    expansion.unwrap_or_else(|error| {
        // A stand-in of the right type keeps a second error from following this one.
        let error = error.into_compile_error();
        quote!({ #error #runtime::STAND_IN })
    })
}

fn choose_by_profile(runtime: &Runtime, input: &TokenStream) -> TokenStream {
    let reads_folder = source::reads_folder(&Compiler::current());
    quote!({
        #[cfg(#reads_folder)]
        const PAK: #runtime::EmbeddedPak = #runtime::__include_debug!([#runtime] #input);
        #[cfg(not(#reads_folder))]
        const PAK: #runtime::EmbeddedPak = #runtime::__include_release!([#runtime] #input);
        PAK
    })
}

/// An expression of type `EmbeddedPak`. Unless `embed`, it holds the names but no archive.
pub(crate) fn archive(
    runtime: &Runtime,
    args: &Args,
    folder: &Folder,
    embed: bool,
) -> Result<TokenStream> {
    // Each call in a crate has its own staging folder and symbol, which this number tells apart.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call_number = CALLS.fetch_add(1, Ordering::Relaxed);
    let compiler = Compiler::current();
    let staging = Staging::open(&compiler, call_number);
    // With no folder to read at run time, even `debug = "loose"` needs the empty archive.
    let embed = embed || folder.path.is_none();

    let payload = if embed && compiler.needs_data() {
        Payload::pack(folder, &compiler, staging.as_ref()).map(Some)
    } else {
        refuse_suspect_names(folder).map(|()| None)
    };
    let payload = payload.map_err(|error| Error::new(args.path.span(), error))?;

    let mut dependencies = Dependencies::new(runtime, &compiler, &args.path, staging.as_ref());
    for name in folder.variables.iter().map(String::as_str).chain([PORTABLE]) {
        dependencies.add_variable(name);
    }
    if embed {
        rebuild::track(folder, args.track, &mut dependencies);
    }
    if let Some(path) = payload.as_ref().and_then(|payload| payload.read_when_linking(&compiler)) {
        dependencies.keep_staged(path);
    }

    let warn = |message: &dyn Display| warn(&compiler, &args.path, message);
    // Those who download a crate do not build its tests, whose fixtures may well be projects.
    if let Some(package) = package_folder().filter(|_| !compiler.builds_tests())
        && let Some(warning) = package::dropped_folder_warning(&package, folder)
    {
        warn(&warning);
        // Cargo would repeat the warning after `publish = false`, which rebuilds nothing.
        dependencies.add_file(&package.join(package::MANIFEST));
    }
    let (dependencies, warnings) = dependencies.finish(payload.as_ref().map(Payload::digest));
    warnings.iter().for_each(|warning| warn(warning));

    let align = folder.plan.align();
    let accessor = match payload {
        Some(payload) => Some(payload.accessor(runtime, &compiler, &args.path, align, call_number)),
        None => embed.then(|| quote!(#runtime::only_checked)),
    };
    let refusal = missing::refuse_if_empty(args, folder, &compiler);
    let source = source::source_folder(runtime, args, folder, &compiler, staging.as_ref());
    let value = embedded_pak(runtime, args, folder, accessor, &source);
    Ok(quote!({ #refusal #dependencies #value }))
}

/// The part of the check for secrets that suits a build which is meant to open no asset.
fn refuse_suspect_names(folder: &Folder) -> pak_base::error::Result<()> {
    let mut suspects = folder.settings.suspects();
    for source in &folder.plan.sources {
        suspects.examine(source, None);
    }
    suspects.check()
}

/// The items that describe the archive to the library, and then the `EmbeddedPak` itself.
fn embedded_pak(
    runtime: &Runtime,
    args: &Args,
    folder: &Folder,
    accessor: Option<TokenStream>,
    source: &TokenStream,
) -> TokenStream {
    let archive = match accessor {
        Some(accessor) => quote!(::core::option::Option::Some(#accessor)),
        None => quote!(::core::option::Option::None),
    };
    let index = Literal::byte_string(&folder.plan.index());
    let is_ascii =
        args.prefix.is_ascii() && folder.plan.sources.iter().all(|source| source.name.is_ascii());
    let alphabet = if is_ascii { quote!(ASCII) } else { quote!(UNICODE) };
    let (label, align, mtime) = (&folder.label, folder.plan.align(), args.mtime);
    quote! {
        fn cache() -> &'static #runtime::Cache {
            static CACHE: #runtime::Cache = #runtime::Cache::new();
            &CACHE
        }
        const PARTS: #runtime::Parts = #runtime::Parts {
            label: &#label,
            archive: #archive,
            index: #index,
            alphabet: #runtime::Alphabet::#alphabet,
            align: #align,
            mtime: #mtime,
            source: #source,
            cache,
        };
        #runtime::embedded(&PARTS)
    }
}
