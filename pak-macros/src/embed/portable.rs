//! The way that works everywhere: a static in plain Rust.
//!
//! The compiler copies such a static many times over, so 256 MiB costs it about 3 GiB.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// Items that define `BYTES`, a function that returns the archive.
/// `array` is an expression of type `&[u8; size]`.
pub(super) fn items(array: &TokenStream, size: usize, align: usize) -> TokenStream {
    let align = Literal::usize_unsuffixed(align);
    quote! {
        #[repr(C, align(#align))]
        struct Aligned([::core::primitive::u8; #size]);

        static ARCHIVE: Aligned = Aligned(*#array);

        #[inline(never)]
        fn bytes() -> &'static [::core::primitive::u8] {
            &ARCHIVE.0
        }

        pub(super) const BYTES: fn() -> &'static [::core::primitive::u8] = bytes;
    }
}
