//! `test_each!`: a module with an archive, and a test for each case in it.

mod names;

use pak_base::error::quoted;
use pak_base::name::Pattern;
use pak_base::walk::Listed;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token};

use crate::args::{Args, DebugMode, expect};
use crate::folder::Folder;
use crate::runtime::Runtime;

pub(crate) fn expand(runtime: &Runtime, input: TokenStream) -> TokenStream {
    module(runtime, input).unwrap_or_else(Error::into_compile_error)
}

fn module(runtime: &Runtime, input: TokenStream) -> Result<TokenStream> {
    let (function, args) = parse.parse2(input)?;
    let folder = Folder::open(&args)?;
    let cases = cases(&args, &folder)?;
    let archive = crate::expand::archive(runtime, &args, &folder, true)?;

    let files: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    let mut tests = TokenStream::new();
    for (case, test) in cases.iter().zip(names::for_cases(&files)) {
        let case = folder.plan.stored_name(case);
        let test = Ident::new(&test, Span::call_site());
        tests.extend(quote! {
            #[::core::prelude::v1::test]
            fn #test() -> impl ::std::process::Termination { Run(#case) }
        });
    }
    // In one place, so that a wrong signature is one error, at the function's name.
    let call = quote_spanned!(function.span()=> super::#function(case, fixtures));
    let signature = quote_spanned!(function.span()=> (case, fixtures));
    let (core, requirement) = (&runtime.core, args.compression.require_decoder(runtime));
    // No test's name has an ASCII capital, so none clashes with these.
    Ok(quote! {
        #[allow(dead_code, non_snake_case)]
        mod #function {
            #requirement
            static FIXTURES: #core::EmbeddedPak = #archive;

            fn Run(name: &str) -> impl ::std::process::Termination {
                ::std::println!("case: {name}");
                let #signature = (FIXTURES.pak().get(name).expect("it was embedded"), FIXTURES.pak());
                #call
            }

            #tests
        }
    })
}

fn parse(input: ParseStream<'_>) -> Result<(Ident, Args)> {
    let wanted = "a function's name and a folder: `test_each!(parses, \"tests/cases\")`";
    let function = expect(input, wanted)?;
    expect::<Token![,]>(input, wanted)?;
    let mut args = Args::parse_with(input, &["cases"])?;
    // The tests are fixed when they are compiled, so their files must be too.
    args.debug = DebugMode::Embedded;
    Ok((function, args))
}

/// The files that get a test. Having none would pass for success, so it is an error.
fn cases<'a>(args: &Args, folder: &'a Folder) -> Result<Vec<&'a Listed>> {
    let sources = &folder.plan.sources;
    let mut is_case = vec![args.cases.is_empty(); sources.len()];
    for literal in &args.cases {
        let text = literal.value();
        let pattern = Pattern::new(&text).map_err(|error| Error::new(literal.span(), error))?;
        let mut covers_any = false;
        for (source, is_case) in sources.iter().zip(&mut is_case) {
            if !source.is_dir && pattern.covers(&source.name) {
                (*is_case, covers_any) = (true, true);
            }
        }
        if folder.exists && !covers_any {
            let (text, label) = (quoted(&text), quoted(&folder.label));
            let message =
                format!("the pattern {text} covers no file in {label}, so it adds no test");
            return Err(Error::new(literal.span(), message));
        }
    }

    let mut cases = Vec::new();
    for (source, is_case) in sources.iter().zip(is_case) {
        if is_case && !source.is_dir {
            cases.push(source);
        }
    }
    if folder.exists && cases.is_empty() {
        let message = format!("there is no file in {}, so there is no test", quoted(&folder.label));
        return Err(Error::new(args.path.span(), message));
    }
    Ok(cases)
}
