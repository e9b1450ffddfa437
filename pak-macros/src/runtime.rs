//! How generated code names the library, whatever the user has called it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::bracketed;
use syn::parse::{ParseStream, Parser};

/// The path of `bstpak::__private`, the one module that generated code uses.
pub(crate) struct Runtime(TokenStream);

impl Runtime {
    /// Runs `expand` on input of the form `[path] arguments`, which is what the `macro_rules!` in
    /// `bstpak` pass on.
    pub fn forward(
        input: proc_macro::TokenStream,
        expand: fn(&Self, TokenStream) -> TokenStream,
    ) -> proc_macro::TokenStream {
        let parse = |input: ParseStream<'_>| {
            let path;
            bracketed!(path in input);
            Ok(expand(&Self(path.parse()?), input.parse()?))
        };
        parse.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}
