//! The procedural macros behind the `bstpak` crate, which documents them and is the one to depend
//! on. Each takes the path of a `Runtime` in brackets, and then the user's arguments.

mod args;
mod asset;
mod compiler;
mod compress;
mod digest;
mod embed;
mod exclude_check;
mod expand;
mod folder;
mod missing;
mod package;
mod rebuild;
mod runtime;
mod source;
mod staging;
mod test_each;
mod warn;

use proc_macro::TokenStream;

use crate::expand::Expansion;
use crate::runtime::Runtime;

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
