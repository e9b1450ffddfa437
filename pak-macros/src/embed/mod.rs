//! Getting an archive's bytes into the program. Both ways give the same bytes.

mod assembly;
mod portable;
mod staged;

use std::env;

use pak_base::write::Plan;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use self::staged::StagedArchive;
use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::runtime::Runtime;
use crate::staging::Staging;

/// Set to `1`, this variable rules out assembly.
pub(crate) const PORTABLE: &str = "BSTPAK_PORTABLE";

/// Up to this size the portable way costs a downloaded crate, which is built once, little.
const SMALL: usize = 16 << 20;

/// A packed archive, on its way into the program.
pub(crate) enum Payload {
    Staged(StagedArchive),
    InMemory(Vec<u8>),
}

impl Payload {
    pub fn pack(plan: &Plan, staging: Option<&Staging>) -> pak_base::error::Result<Self> {
        match staging {
            Some(staging) => StagedArchive::obtain(plan, staging).map(Self::Staged),
            None => plan.to_vec().map(Self::InMemory),
        }
    }

    /// Text that changes whenever the bytes do.
    pub fn digest(&self) -> String {
        match self {
            Self::Staged(staged) => staged.digest.clone(),
            Self::InMemory(bytes) => Digest::START.with_bytes(bytes).to_string(),
        }
    }

    /// An expression of type `fn() -> &'static [u8]` that yields the archive.
    pub fn accessor(
        &self,
        runtime: &Runtime,
        compiler: &Compiler,
        align: usize,
        ordinal: usize,
    ) -> TokenStream {
        let core = &runtime.core;
        let portable = match self {
            Self::InMemory(bytes) => portable::items(
                &Literal::byte_string(bytes).into_token_stream(),
                bytes.len(),
                align,
            ),
            Self::Staged(StagedArchive { path, size, .. }) => {
                portable::items(&quote!(#core::include_bytes!(#path)), *size, align)
            }
        };
        match self {
            Self::Staged(staged) if may_use_assembly(staged, compiler) => {
                let fast = assembly::items(staged, compiler, align, ordinal);
                let supported = assembly::supported();
                quote!({
                    #[cfg(#supported)]
                    mod archive { #fast }
                    #[cfg(not(#supported))]
                    mod archive { #portable }
                    archive::BYTES
                })
            }
            _ => quote!({
                mod archive { #portable }
                archive::BYTES
            }),
        }
    }
}

fn may_use_assembly(staged: &StagedArchive, compiler: &Compiler) -> bool {
    // A downloaded crate's assembly needs an absolute path, on which the executable then depends.
    let is_small_download = compiler.is_downloaded_crate() && staged.size <= SMALL;
    compiler.uses_llvm()
        && !is_small_download
        && env::var_os(PORTABLE).is_none_or(|value| value != "1")
}
