//! `asset!`: a name that is checked at compile time.

use pak_base::error::quoted;
use pak_base::format::index::{EMBEDDED_SEED, hash};
use pak_base::name::normalize;
use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, Token};

use crate::args::{expect, has_another};
use crate::runtime::Runtime;

pub(crate) fn expand(runtime: &Runtime, input: TokenStream) -> TokenStream {
    checked_name(runtime, input).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!({ #error "" })
    })
}

fn checked_name(runtime: &Runtime, input: TokenStream) -> Result<TokenStream> {
    let (archive, typed) = parse.parse2(input)?;
    let text = typed.value();
    let name = normalize(&text).map_err(|error| Error::new(typed.span(), error))?;
    let hash = hash(name.as_bytes(), EMBEDDED_SEED);
    let message = format!(
        "there is no file {} in {}; check its spelling and case, and the archive's patterns",
        quoted(&name),
        quoted(&archive.to_string().replace(' ', "")),
    );
    let check = quote_spanned! {typed.span()=> (&#archive, #hash, #message) };
    let function = respan(quote!(#runtime::require_file), &typed);
    // The check is an item, because `cargo check` does not evaluate an inline `const` block.
    Ok(quote!({
        const _: () = #function #check;
        #name
    }))
}

/// Makes errors in `tokens` point at `literal`. A `$crate` keeps its meaning, which is in its span.
fn respan(tokens: TokenStream, literal: &LitStr) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        if token.to_string() == "$crate" {
            token.set_span(token.span().located_at(literal.span()));
        } else {
            token.set_span(literal.span());
        }
        token
    };
    tokens.into_iter().map(relocate).collect()
}

/// Parses the tokens that name the archive, and the name.
fn parse(input: ParseStream<'_>) -> Result<(TokenStream, LitStr)> {
    let mut archive = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        archive.extend([input.parse::<TokenTree>()?]);
    }
    if archive.is_empty() || !has_another(input)? {
        let usage = "expected an archive and a name: `asset!(ASSETS, \"textures/wall.tga\")`";
        return Err(Error::new_spanned(archive, usage));
    }
    let name =
        expect(input, "the name as a string literal; pass any other name straight to `read`")?;
    if has_another(input)? {
        return Err(input.error("`asset!` takes one name"));
    }
    Ok((archive, name))
}
