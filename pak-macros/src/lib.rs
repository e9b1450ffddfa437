//! The procedural macros behind the `bstpak` crate, which documents them and is the one to depend
//! on. They also work directly, in a crate that depends on `pak-core` under that name.

mod args;
mod asset;
mod compiler;
mod compress;
mod digest;
mod embed;
mod exclude_check;
mod expand;
mod folder;
mod publish;
mod rebuild;
mod runtime;
mod staging;
mod test_each;
mod warn;

use proc_macro::TokenStream;

use crate::expand::Expansion;
use crate::runtime::Runtime;

/// Embeds a folder, as a `pak_core::EmbeddedPak`. See `bstpak::include_pak!`.
#[proc_macro]
pub fn include_pak(input: TokenStream) -> TokenStream {
    expand::include_pak(&Runtime::direct(), Expansion::Original, input.into()).into()
}

/// Checks a name against an embedded archive at compile time. See `bstpak::asset!`.
#[proc_macro]
pub fn asset(input: TokenStream) -> TokenStream {
    asset::expand(&Runtime::direct(), input.into()).into()
}

// The rest are called by `bstpak` and by generated code, with the paths of a `Runtime` first.

#[doc(hidden)]
#[proc_macro]
pub fn __include_pak(input: TokenStream) -> TokenStream {
    Runtime::forward(input, |runtime, args| expand::include_pak(runtime, Expansion::Original, args))
}

#[doc(hidden)]
#[proc_macro]
pub fn __include_release(input: TokenStream) -> TokenStream {
    Runtime::forward(input, |runtime, args| expand::include_pak(runtime, Expansion::Release, args))
}

#[doc(hidden)]
#[proc_macro]
pub fn __include_debug(input: TokenStream) -> TokenStream {
    Runtime::forward(input, |runtime, args| expand::include_pak(runtime, Expansion::Debug, args))
}

#[doc(hidden)]
#[proc_macro]
pub fn __asset(input: TokenStream) -> TokenStream {
    Runtime::forward(input, asset::expand)
}

#[doc(hidden)]
#[proc_macro]
pub fn __test_each(input: TokenStream) -> TokenStream {
    Runtime::forward(input, test_each::expand)
}
