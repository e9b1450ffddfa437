//! `include_pak!` from start to end: it parses the arguments, lists the folder, packs the archive,
//! arranges for rebuilds, and returns the tokens.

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
use crate::folder::{Folder, package_folder};
use crate::publish;
use crate::rebuild::Tracker;
use crate::runtime::Runtime;
use crate::staging::Staging;
use crate::warn::warn;

const LOOSE_RELEASE: &str = "this optimised build embeds nothing, because it has debug assertions and \
    `debug = \"loose\"`, so it will not work on another machine; turn `debug-assertions` off, or add \
    `allow_loose_release = true` if that is meant";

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
            let pak = archive(runtime, &args, &Folder::open(&args)?, embed)?;
            Ok(quote!({ #requirement #pak }))
        }
    });
    expansion.unwrap_or_else(|error| {
        // A stand-in of the right type keeps a second error from following this one.
        let (error, core) = (error.into_compile_error(), &runtime.core);
        quote!({ #error #core::STAND_IN })
    })
}

/// The `cfg` predicate under which the program reads the asset folder at run time.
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

    let mut tracker = Tracker::new(runtime, &compiler, &args.path, staging.as_ref());
    track_inputs(&mut tracker, args, folder, embed);
    // Link-time optimisation assembles the bitcode later, and then reads the staged archive again.
    if let Some(staging) = staging.as_ref().filter(|_| embed && compiler.keeps_bitcode()) {
        tracker.track_location(staging.folder(), &quote!(all()));
    }

    let warn = |message: &dyn Display| warn(&compiler, &args.path, message);
    suspects.warnings().iter().for_each(|warning| warn(warning));
    exclude_check::warnings(&args.exclude, &folder.plan).iter().for_each(|warning| warn(warning));
    if !embed && compiler.is_optimised_release() && !args.allow_loose_release {
        warn(&LOOSE_RELEASE);
    }
    // Those who download a crate do not build its tests, whose fixtures may well be projects.
    if let Some(package) = package_folder().filter(|_| !compiler.builds_tests())
        && let Some(warning) = publish::dropped_folder_warning(&package, folder)
    {
        warn(&warning);
        // Cargo would repeat the warning after `publish = false`, which rebuilds nothing.
        tracker.track_file(&package.join(publish::MANIFEST));
    }
    let (tracking, warnings) = tracker.finish(payload.as_ref().map(Payload::digest));
    warnings.iter().for_each(|warning| warn(warning));

    let (core, align) = (&runtime.core, folder.plan.align());
    let accessor = match payload {
        Some(payload) => Some(payload.accessor(runtime, &compiler, &args.path, align, call_number)),
        None => embed.then(|| quote!(#core::only_checked)),
    };
    let refusal = refuse_unbuilt_release(args, folder, &compiler);
    let value = embedded_pak(runtime, args, folder, accessor);
    Ok(quote!({ #refusal #tracking #value }))
}

/// Makes the crate depend on the variables, the assets and the project's location.
fn track_inputs(tracker: &mut Tracker<'_>, args: &Args, folder: &Folder, embed: bool) {
    for name in folder.variables.iter().map(String::as_str).chain([PORTABLE]) {
        tracker.track_variable(name);
    }
    if embed {
        tracker.track_folder(folder, args.files_suffice);
    }
    // A debug build holds the asset folder's absolute path, which a move makes wrong.
    if let Some(package) = package_folder().filter(|_| args.debug != DebugMode::Embedded) {
        tracker.track_location(&package, &reads_sources());
    }
}

/// The items that describe the archive to the library, and then the `EmbeddedPak` itself.
fn embedded_pak(
    runtime: &Runtime,
    args: &Args,
    folder: &Folder,
    accessor: Option<TokenStream>,
) -> TokenStream {
    let archive = match accessor {
        Some(accessor) => quote!(::core::option::Option::Some(#accessor)),
        None => quote!(::core::option::Option::None),
    };
    let index = Literal::byte_string(&folder.plan.index());
    let is_ascii =
        args.prefix.is_ascii() && folder.plan.sources.iter().all(|source| source.name.is_ascii());
    let alphabet = if is_ascii { quote!(ASCII) } else { quote!(UNICODE) };
    let source = source_folder(runtime, args, folder);
    let (core, label) = (&runtime.core, &folder.label);
    let (align, mtime) = (folder.plan.align(), args.mtime);
    quote! {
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
    }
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

/// An expression of type `Option<&SourceFolder>`, which tells a debug build where the assets are.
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
