//! The `compress`, `level` and `store` options.

#[cfg(any(feature = "deflate", feature = "zstd"))]
mod cache;

use pak_base::codec::Codec;
use pak_base::error::ErrorKind;
use pak_base::write::{Compression, Memo, Plan, Settings};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{Error, Ident, LitInt, LitStr, Result};

use crate::args::{expect, patterns};
use crate::runtime::Runtime;
use crate::staging::Staging;

/// Each option that was given, with the place to blame for it.
#[derive(Default)]
pub(crate) struct Options {
    codec: Option<(Codec, Span)>,
    level: Option<(u32, Span)>,
    store: Option<(Vec<LitStr>, Span)>,
}

impl Options {
    /// Parses the value of `name`, which is one of the three.
    pub fn parse(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        if name == "compress" {
            let literal: LitStr = expect(input, "\"deflate\" or \"zstd\"")?;
            let codec = literal.value().parse().map_err(|why| Error::new(literal.span(), why))?;
            self.codec = Some((codec, literal.span()));
        } else if name == "level" {
            let literal: LitInt = expect(input, "a whole number, such as 6")?;
            self.level = Some((literal.base10_parse()?, literal.span()));
        } else {
            self.store = Some((patterns(input)?, name.span()));
        }
        Ok(())
    }

    /// Checks them against each other, in every build, so that release holds no surprise.
    pub fn check(&self) -> Result<()> {
        let Err(error) = Compression::new(&self.settings()) else { return Ok(()) };
        let culprit = match (&self.codec, &self.level, &self.store) {
            (Some((_, span)), ..) if error.kind() == ErrorKind::Unsupported => *span,
            (_, Some((_, span)), _) | (.., Some((_, span))) => *span,
            _ => Span::call_site(),
        };
        Err(Error::new(culprit, error))
    }

    pub fn is_on(&self) -> bool {
        self.codec.is_some()
    }

    /// These options, and the defaults of all others.
    pub fn settings(&self) -> Settings {
        Settings {
            compress: self.codec.map(|(codec, _)| codec),
            level: self.level.map(|(level, _)| level),
            store: self.store.iter().flat_map(|(list, _)| list).map(LitStr::value).collect(),
            ..Settings::default()
        }
    }

    /// An item that fails to compile unless the library can decode what is packed. The macro may
    /// have the feature when the library has not, since Cargo resolves the two apart.
    pub fn require_decoder(&self, runtime: &Runtime) -> TokenStream {
        let Some((codec, span)) = self.codec else { return TokenStream::new() };
        let (core, flag) = (&runtime.core, format_ident!("HAS_{}", codec.name().to_uppercase()));
        let (flag, message) = (quote!(#core::#flag), Compression::missing_feature(codec));
        quote_spanned!(span=> const _: () = ::core::assert!(#flag, #message);)
    }
}

/// Runs `write` with a memo of what earlier builds compressed, if `plan` compresses anything.
pub(crate) fn with_cache(
    plan: &Plan,
    staging: &Staging,
    write: &dyn Fn(Option<&dyn Memo>) -> pak_base::error::Result<()>,
) -> pak_base::error::Result<()> {
    match (&plan.compression, staging) {
        #[cfg(any(feature = "deflate", feature = "zstd"))]
        (Some(compression), staging) => {
            let cache = cache::DiskMemo::load(compression, staging);
            write(Some(&cache)).and_then(|()| cache.save(staging))
        }
        _ => write(None),
    }
}
