//! Getting an archive's bytes into the program, either through [`assembly`], which is fast, or as a
//! [`portable`] static. Both give the same bytes.

mod assembly;
mod ledger;
mod limit;
mod portable;
mod previous;
mod staged;

use std::env;
use std::path::Path;
use std::time::SystemTime;

use pak_base::error::Result;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::LitStr;

use self::limit::Limit;
use self::staged::StagedArchive;
use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::folder::Folder;
use crate::rebuild::include_argument;
use crate::runtime::Runtime;
use crate::staging::Staging;

/// Set to `1`, this variable rules out assembly.
pub(crate) const PORTABLE: &str = "BSTPAK_PORTABLE";

/// Up to this size, the portable way costs little time and memory.
const SMALL: usize = 16 << 20;

/// A packed archive, on its way into the program.
pub(crate) enum Payload {
    Staged(StagedArchive),
    InMemory(Vec<u8>),
}

impl Payload {
    /// Packs `folder`, unless it has a secret or a file that git left in place of another.
    pub fn pack(folder: &Folder, compiler: &Compiler, staging: Option<&Staging>) -> Result<Self> {
        let (plan, started) = (&folder.plan, SystemTime::now());
        let stats = plan.stat()?;
        let limit = Limit::new(compiler, folder, &stats);
        limit.check_sources()?;
        let (size, payload) = if let Some(staging) = staging {
            let staged = StagedArchive::update(folder, &stats, started, staging)?;
            (staged.size, Self::Staged(staged))
        } else {
            plan.refuse_suspects(&stats, &folder.settings)?;
            let bytes = plan.to_vec()?;
            (bytes.len(), Self::InMemory(bytes))
        };
        limit.check(size as u64).map(|()| payload)
    }

    /// A digest of the archive's bytes.
    pub fn digest(&self) -> Digest {
        match self {
            Self::Staged(staged) => staged.digest,
            Self::InMemory(bytes) => Digest::of(bytes),
        }
    }

    /// The staged archive, by the path that link-time optimisation would read it from. That
    /// assembles the crate's bitcode long after the crate was compiled.
    pub fn read_when_linking(&self, compiler: &Compiler) -> Option<&Path> {
        match self {
            Self::Staged(staged)
                if compiler.keeps_bitcode() && may_use_assembly(staged, compiler) =>
            {
                Some(assembly::included_path(staged, compiler))
            }
            _ => None,
        }
    }

    /// An expression of type `fn() -> &'static [u8]` that returns the archive. `literal` is the
    /// first argument of the macro.
    pub fn accessor(
        &self,
        runtime: &Runtime,
        compiler: &Compiler,
        literal: &LitStr,
        align: usize,
        call_number: usize,
    ) -> TokenStream {
        let portable = match self {
            Self::InMemory(bytes) => portable::items(
                &Literal::byte_string(bytes).into_token_stream(),
                bytes.len(),
                align,
            ),
            Self::Staged(StagedArchive { path, size, .. }) => {
                let path = include_argument(path.as_ref(), literal);
                portable::items(&quote!(#runtime::include_bytes!(#path)), *size, align)
            }
        };
        match self {
            Self::Staged(staged) if may_use_assembly(staged, compiler) => {
                let fast = assembly::items(staged, compiler, align, call_number);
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
    // These need the staged archive's absolute path, which ties the output to this machine.
    let needs_absolute_path = compiler.is_downloaded_crate() || compiler.leaves_lto_to_the_linker();
    // Link-time optimisation would read the staged file again, and only Cargo is sure to keep it.
    let must_stand_alone = compiler.keeps_bitcode() && !compiler.is_run_by_cargo();
    compiler.uses_llvm()
        && !must_stand_alone
        && (!needs_absolute_path || staged.size > SMALL)
        && env::var_os(PORTABLE).is_none_or(|value| value != "1")
}
