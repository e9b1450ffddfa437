//! The fast way: the assembler copies the staged file into the object, and rustc never sees it.
//!
//! It is `asm!` in a function, and not `global_asm!`, for two reasons. LLVM assembles global text
//! an extra time to list its symbols. And rustc compiles global text with the user's own module, so
//! every edit there would assemble it again, whereas a method goes to the codegen unit of its type.
//!
//! Targets not listed here, and Miri, get [`portable`](super::portable) instead.

use std::fmt::Write;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::staged::StagedArchive;
use crate::compiler::Compiler;
use crate::digest::Digest;

/// An object file format: the targets that use it, and its directives before and after the bytes.
struct Format {
    targets: TokenStream,
    open: &'static str,
    close: &'static str,
    /// Whether the assembler has the `.subsection` directive that [`in_two_pieces`] needs.
    has_subsections: bool,
}

fn formats() -> [Format; 3] {
    [
        Format {
            targets: quote!(any(
                target_os = "linux",
                target_os = "android",
                target_os = "freebsd",
                target_os = "netbsd",
                target_os = "openbsd",
                target_os = "none",
            )),
            open: ".pushsection .rodata.NAME,\"a\",%progbits\n.hidden {symbol}\n.type {symbol},%object",
            close: ".size {symbol},.-{symbol}",
            has_subsections: true,
        },
        Format {
            targets: quote!(target_vendor = "apple"),
            open: ".pushsection __TEXT,__const\n.private_extern {symbol}",
            close: "",
            has_subsections: false,
        },
        Format {
            targets: quote!(windows),
            // A linker drops an unused section only if it is a COMDAT, which `one_only` makes it.
            open: ".pushsection .rdata$NAME,\"dr\",one_only,{symbol}",
            close: "",
            has_subsections: false,
        },
    ]
}

/// The `cfg` condition under which [`items`] compiles.
pub(super) fn supported() -> TokenStream {
    let targets = formats().map(|format| format.targets);
    quote!(all(
        not(miri),
        any(
            target_arch = "x86",
            target_arch = "x86_64",
            target_arch = "arm",
            target_arch = "aarch64",
            target_arch = "riscv32",
            target_arch = "riscv64",
            target_arch = "loongarch64",
        ),
        any(#(#targets),*),
    ))
}

/// Items that define `BYTES`, a function that returns the archive.
pub(super) fn items(
    staged: &StagedArchive,
    compiler: &Compiler,
    align: usize,
    call_number: usize,
) -> TokenStream {
    // The symbol is global, so the digest alone would clash when one folder is embedded twice, or
    // by two versions of a crate.
    let identity = format!("{} {} {call_number}", staged.digest, compiler.crate_identity());
    let symbol =
        format_ident!("BSTPAK_{}", Digest::of(identity.as_bytes()).to_string().to_uppercase());
    let path = escape(included_path(staged, compiler));

    let size = staged.size;
    let blocks = formats().map(|Format { targets, open, close, has_subsections }| {
        let bytes = if has_subsections {
            in_two_pieces(&path, size)
        } else {
            format!(".incbin \"{path}\"")
        };
        let open = open.replace("NAME", &symbol.to_string());
        let text = format!(
            "{open}\n.globl {{symbol}}\n.balign {align}\n{{symbol}}:\n{bytes}\n{close}\n.popsection"
        );
        let arguments =
            quote!(#text, symbol = sym #symbol, options(nomem, nostack, preserves_flags));
        // In Intel's syntax, which is the default there, LLVM drops the `$` from a section's name.
        let x86 = quote!(any(target_arch = "x86", target_arch = "x86_64"));
        quote! {
            #[cfg(all(#targets, #x86))]
            ::core::arch::asm!(#arguments, options(att_syntax));
            #[cfg(all(#targets, not(#x86)))]
            ::core::arch::asm!(#arguments);
        }
    });
    quote! {
        unsafe extern "C" {
            safe static #symbol: [::core::primitive::u8; #size];
        }

        // rustc puts a method in the codegen unit of its `Self` type or, for a type of another
        // crate, in a unit that no edit to the user's code touches. So an incremental build keeps
        // the assembled object. Any type from `core` would do.
        trait Archive {
            fn bytes() -> &'static [::core::primitive::u8];
        }

        impl Archive for ::core::marker::PhantomPinned {
            // Each inlined copy of the assembly would define the symbol again. And a caller in
            // another crate could not name it, as a Rust dylib does not export it.
            #[inline(never)]
            fn bytes() -> &'static [::core::primitive::u8] {
                // SAFETY: it adds data to another section, and no instruction to this function.
                unsafe {
                    #(#blocks)*
                }
                &#symbol
            }
        }

        pub(super) const BYTES: fn() -> &'static [::core::primitive::u8] =
            <::core::marker::PhantomPinned as Archive>::bytes;
    }
}

/// The path by which the assembler finds the staged archive.
pub(super) fn included_path<'a>(staged: &'a StagedArchive, compiler: &Compiler) -> &'a Path {
    // The optimiser names local symbols after a hash of the assembly, so with an absolute path in
    // it two checkouts would give different executables. But a linker that assembles it may run in
    // any folder.
    let path = Path::new(&staged.path);
    let relative = compiler.workspace_relative(path);
    relative.filter(|_| !compiler.leaves_lto_to_the_linker()).unwrap_or(path)
}

/// Directives that include the file in two pieces, which saves LLVM time and memory.
///
/// LLVM collects an object file in a buffer that doubles, or grows to fit a larger piece exactly.
/// After one piece, it would copy the whole archive to make room for the few bytes that follow.
/// After a piece of just over half, it copies only that, and the doubled buffer holds all the rest.
fn in_two_pieces(path: &str, size: usize) -> String {
    let first = size / 16 * 9;
    format!(".incbin \"{path}\",0,{first}\n.subsection 1\n.incbin \"{path}\",{first}")
}

/// Escapes `path` for the assembler, with all but letters, digits and `/._-` in octal. A quote or a
/// backslash would end or alter the string, and `asm!` would take a brace for an operand.
fn escape(path: &Path) -> String {
    path.to_string_lossy().bytes().fold(String::new(), |mut escaped, byte| {
        if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "\\{byte:03o}");
        }
        escaped
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_cannot_leave_its_string() {
        assert_eq!(super::escape("a/\"{\\\né.x".as_ref()), r"a/\042\173\134\012\303\251.x");
    }
}
