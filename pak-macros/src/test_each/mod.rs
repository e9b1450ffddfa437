//! `test_each!`: a module with an archive, and a test for each case in it.

mod cases;
#[cfg(test)]
#[allow(dead_code, reason = "it is declared only so that it is formatted and linted")]
mod harness;
mod names;
mod suite;

use pak_base::name;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use self::cases::Case;
use self::suite::Suite;
use crate::folder::Folder;
use crate::runtime::Runtime;

pub(crate) fn expand(runtime: &Runtime, input: TokenStream) -> TokenStream {
    module(runtime, input).unwrap_or_else(Error::into_compile_error)
}

fn module(runtime: &Runtime, input: TokenStream) -> Result<TokenStream> {
    let suite: Suite = syn::parse2(input)?;
    let mut folder = Folder::open(&suite.args)?;
    folder.settings.fixtures = true;
    let cases = cases::find(&suite, &folder)?;
    let archive = crate::expand::archive(runtime, &suite.args, &folder, true)?;
    let requirement = suite.args.compression.require_decoder(runtime);

    let case_names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    let test_names = names::for_cases(&case_names);
    let tests = cases.iter().zip(test_names).map(|(case, name)| test(&suite, case, &name));

    let harness: TokenStream = include_str!("harness.rs").parse()?;
    let (function, runner) = (&suite.function, runner(&suite));
    // An attribute may be a macro that the user has imported, or may mention one of their items.
    let imports = (!suite.attributes.is_empty()).then(|| quote! { use super::*; });
    // No test's name has an ASCII capital, so none clashes with the other items here.
    Ok(quote! {
        #[allow(dead_code, non_snake_case)]
        mod #function {
            #imports
            #requirement
            static FIXTURES: #runtime::EmbeddedPak = #archive;
            mod Harness { #harness }
            #runner
            #(#tests)*
        }
    })
}

/// The function `Run`, which every test calls. It holds the only call of the user's function, so
/// that a wrong signature gives one error, at the function's name.
fn runner(suite: &Suite) -> TokenStream {
    let Suite { function, asyncness, .. } = suite;
    let first_argument = if suite.folders.is_empty() {
        quote!(FIXTURES.pak().get(test.name).expect("the case was embedded"))
    } else {
        quote!(test.name)
    };
    let arguments = quote_spanned!(function.span()=> (case, fixtures));
    let run = match asyncness {
        Some(_) => {
            let call = quote_spanned!(function.span()=> super::#function #arguments.await);
            quote!(test.run_async(async { #call }).await)
        }
        None => {
            let call = quote_spanned!(function.span()=> super::#function #arguments);
            quote!(test.run(|| #call))
        }
    };
    quote! {
        #asyncness fn Run(test: Harness::Test) {
            let #arguments = (#first_argument, FIXTURES.pak());
            #run
        }
    }
}

fn test(suite: &Suite, case: &Case, test_name: &str) -> TokenStream {
    let Suite { attributes, asyncness, .. } = suite;
    let Case { name, location, should_fail, .. } = case;
    let name = name::join(&suite.args.prefix, name);
    let test_name = Ident::new(test_name, Span::call_site());
    let test_attribute = suite.needs_test_attribute.then(|| quote!(#[::core::prelude::v1::test]));
    let ignore = case.is_ignored.then(|| quote!(#[ignore]));
    let wait = asyncness.is_some().then(|| quote!(.await));
    quote! {
        #attributes #test_attribute #ignore
        #asyncness fn #test_name() {
            Run(Harness::Test { name: #name, location: #location, should_fail: #should_fail }) #wait
        }
    }
}
