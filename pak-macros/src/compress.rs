//! The `compress`, `level` and `store` options.

use pak_base::codec::Codec;
use pak_base::error::ErrorKind;
use pak_base::write::{Compression, Settings};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Error, LitStr, Result};

use crate::runtime::Runtime;

/// Each option that was given, with the place at which to report a mistake in it.
#[derive(Default)]
pub(crate) struct Options {
    pub codec: Option<(Codec, Span)>,
    pub level: Option<(u32, Span)>,
    pub store: Option<(Vec<LitStr>, Span)>,
}

impl Options {
    /// Checks the options against each other. Builds that compress nothing do so too, so that a
    /// mistake does not first show in a release build.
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

    /// An item that fails to compile unless the library can decode what is packed. Cargo resolves
    /// the features of macros separately, so this crate may have a codec that the library lacks.
    pub fn require_decoder(&self, runtime: &Runtime) -> TokenStream {
        let Some((codec, span)) = self.codec else { return TokenStream::new() };
        let flag = format_ident!("HAS_{}", codec.name().to_uppercase());
        let (flag, message) = (quote!(#runtime::#flag), Compression::missing_feature(codec));
        quote_spanned!(span=> const _: () = ::core::assert!(#flag, #message);)
    }
}
