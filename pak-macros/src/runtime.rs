//! How generated code names this project's crates, whatever the user has called them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::bracketed;
use syn::parse::{ParseStream, Parser};

/// The paths that generated code starts from.
pub(crate) struct Runtime {
    /// The path of a module with the contents of `pak_core::__private`.
    pub core: TokenStream,
    /// The path of a module with this crate's hidden macros.
    pub macros: TokenStream,
}

impl Runtime {
    /// The paths for a crate that depends on `pak-core` and `pak-macros`, and not on `bstpak`.
    pub fn direct() -> Self {
        Self { core: quote!(::pak_core::__private), macros: quote!(::pak_macros) }
    }

    /// Runs `expand` on input of the form `[core] [macros] arguments`, which is what the
    /// `macro_rules!` in `bstpak` pass on.
    pub fn forward(
        input: proc_macro::TokenStream,
        expand: fn(&Self, TokenStream) -> TokenStream,
    ) -> proc_macro::TokenStream {
        let parse = |input: ParseStream<'_>| {
            let (core, macros);
            bracketed!(core in input);
            bracketed!(macros in input);
            Ok(expand(&Self { core: core.parse()?, macros: macros.parse()? }, input.parse()?))
        };
        parse.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
    }
}

/// The form that [`Runtime::forward`] reads.
impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { core, macros } = self;
        tokens.extend(quote!([#core] [#macros]));
    }
}
