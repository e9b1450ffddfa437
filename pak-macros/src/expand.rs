//! `include_pak!`: arguments, then the walk, then the archive, then tokens.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

use pak_base::walk::SuspectFiles;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Error, Result};

use crate::args::{Args, DebugMode, Optional};
use crate::compiler::Compiler;
use crate::embed::{PORTABLE, Payload};
use crate::exclude_check;
use crate::folder::Folder;
use crate::rebuild::Tracker;
use crate::runtime::Runtime;
use crate::staging::Staging;
use crate::warn::warn;

const LOOSE_RELEASE: &str = "this optimised build embeds nothing, because it has debug assertions and \
    `debug = \"loose\"`, so it will not work on another machine; turn `debug-assertions` off, or add \
    `allow_loose_release = true` if that is meant";

/// Which expansion is wanted. A macro cannot see `debug_assertions`, so where that matters it
/// expands to two further calls, and `cfg` drops one before it does any work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    AsAsked,
    Release,
    Debug,
}

pub(crate) fn include_pak(
    runtime: &Runtime,
    expansion: Expansion,
    input: TokenStream,
) -> TokenStream {
    let expansion = syn::parse2(input.clone()).and_then(|mut args: Args| match expansion {
        Expansion::AsAsked if args.depends_on_profile() => Ok(choose_by_profile(runtime, &input)),
        _ => {
            let requirement = args.compression.require_decoder(runtime);
            if expansion == Expansion::Debug {
                args.compression = Default::default();
            }
            let embed = expansion != Expansion::Debug || args.debug != DebugMode::Loose;
            let pak = archive(runtime, &args, &Folder::open(&args)?, embed)?;
            Ok(quote!({ #requirement #pak }))
        }
    });
    expansion.unwrap_or_else(|error| {
        // With a stand-in of the right type, so that no second error follows.
        let (error, core) = (error.into_compile_error(), &runtime.core);
        quote!({ #error #core::STAND_IN })
    })
}

/// The condition under which the source folder is read.
fn reads_sources() -> TokenStream {
    quote!(all(debug_assertions, any(unix, windows)))
}

fn choose_by_profile(runtime: &Runtime, input: &TokenStream) -> TokenStream {
    let (Runtime { core, macros }, reads_sources) = (runtime, reads_sources());
    quote!({
        #[cfg(#reads_sources)]
        const PAK: #core::EmbeddedPak = #macros::__include_debug!(#runtime #input);
        #[cfg(not(#reads_sources))]
        const PAK: #core::EmbeddedPak = #macros::__include_release!(#runtime #input);
        PAK
    })
}

/// An expression of type `EmbeddedPak`.
pub(crate) fn archive(
    runtime: &Runtime,
    args: &Args,
    folder: &Folder,
    embed: bool,
) -> Result<TokenStream> {
    static USES: AtomicUsize = AtomicUsize::new(0);
    let ordinal = USES.fetch_add(1, Ordering::Relaxed);
    let compiler = Compiler::current();
    let staging = Staging::open(&compiler, ordinal);
    // With no folder to read at run time, the empty archive is all there is.
    let embed = embed || folder.path.is_none();

    let mut suspects = SuspectFiles::new(&folder.settings.keep);
    let payload = if embed && compiler.needs_data() {
        let payload = Payload::pack(folder, &compiler, staging.as_ref(), &mut suspects);
        Some(payload.map_err(|error| Error::new(args.path.span(), error))?)
    } else {
        for source in &folder.plan.sources {
            suspects.examine(source, None);
        }
        None
    };

    let mut tracker = Tracker::new(runtime, &compiler, staging.as_ref());
    for name in folder.variables.iter().map(String::as_str).chain([PORTABLE]) {
        tracker.track_variable(name);
    }
    let gap = if embed { tracker.track_folder(folder, args.files_suffice) } else { None };
    let tracking = tracker.finish(&payload.as_ref().map(Payload::digest).unwrap_or_default());

    let warn = |message: &dyn Display| warn(&compiler, &args.path, message);
    suspects.warnings().iter().for_each(|warning| warn(warning));
    exclude_check::warnings(&args.exclude, &folder.plan).iter().for_each(|warning| warn(warning));
    if let Some(gap) = gap {
        warn(&gap);
    }
    if !embed && compiler.is_optimised_release() && !args.allow_loose_release {
        warn(&LOOSE_RELEASE);
    }

    let align = folder.plan.align();
    let archive = match payload {
        Some(payload) => {
            let accessor = payload.accessor(runtime, &compiler, align, ordinal);
            quote!(::core::option::Option::Some(#accessor))
        }
        None if embed => {
            let core = &runtime.core;
            quote!(::core::option::Option::Some(#core::only_checked))
        }
        None => quote!(::core::option::Option::None),
    };
    let index = Literal::byte_string(&folder.plan.index());
    let is_ascii =
        args.prefix.is_ascii() && folder.plan.sources.iter().all(|source| source.name.is_ascii());
    let alphabet = if is_ascii { quote!(ASCII) } else { quote!(UNICODE) };
    let source = source_folder(runtime, args, folder);
    let refusal = refuse_unbuilt_release(args, folder, &compiler);
    let (core, label, mtime) = (&runtime.core, &folder.label, args.mtime);
    Ok(quote!({
        #refusal
        #tracking
        fn cache() -> &'static #core::Cache {
            static CACHE: #core::Cache = #core::Cache::new();
            &CACHE
        }
        const PARTS: #core::Parts = #core::Parts {
            label: &#label,
            archive: #archive,
            index: #index,
            alphabet: #core::Alphabet::#alphabet,
            align: #align,
            mtime: #mtime,
            source: #source,
            cache,
        };
        #core::embedded(&PARTS)
    }))
}

/// Under `optional = "debug"`, an item that fails a release build if there is nothing to embed.
fn refuse_unbuilt_release(
    args: &Args,
    folder: &Folder,
    compiler: &Compiler,
) -> Option<TokenStream> {
    // sccache probes in the same way for `cargo check`, so the error is left to the real pass.
    if args.optional != Optional::InDebug || !compiler.needs_data() || compiler.is_cache_probe() {
        return None;
    }
    let error = Error::new(args.path.span(), folder.explain_unbuilt()?).into_compile_error();
    // A release profile that turns debug assertions on still makes a program that is shipped.
    let condition =
        (!compiler.is_optimised_release()).then(|| quote!(#[cfg(not(debug_assertions))]));
    Some(quote!(#condition const _: () = { #error };))
}

fn source_folder(runtime: &Runtime, args: &Args, folder: &Folder) -> TokenStream {
    let Some(path) = folder.path.as_ref().filter(|_| args.debug != DebugMode::Embedded) else {
        return quote!(::core::option::Option::None);
    };
    let Args { include, exclude, keep, prefix, .. } = args;
    let (core, path, reads_sources) = (&runtime.core, path.to_string_lossy(), reads_sources());
    quote!({
        #[cfg(#reads_sources)]
        const SOURCE: ::core::option::Option<&#core::SourceFolder> = ::core::option::Option::Some(&#core::SourceFolder {
            path: #path,
            include: &[#(#include),*],
            exclude: &[#(#exclude),*],
            keep: &[#(#keep),*],
            prefix: #prefix,
            reader: #core::Reader::LAYERED,
        });
        #[cfg(not(#reads_sources))]
        const SOURCE: ::core::option::Option<&#core::SourceFolder> = ::core::option::Option::None;
        SOURCE
    })
}
