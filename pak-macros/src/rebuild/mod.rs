//! Making Cargo rebuild the crate when an asset is added, edited, renamed or deleted.
//!
//! A macro can only make its crate depend on a file, through `include_bytes!`. But when Cargo
//! finds a *folder* at such a path, it scans all of it. So the expansion includes a small stamp
//! file, and a second macro straight after swaps the stamp for a link to the asset folder.
//!
//! Where that cannot be done, each file is included instead, which misses additions.

mod link;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::folder::Folder;
use crate::runtime::Runtime;
use crate::staging::{self, Staging};

const ANCHOR_PREFIX: &str = "anchor-";

/// Collects the items that tell Cargo what an expansion depends on.
pub(crate) struct Tracker<'a> {
    runtime: &'a Runtime,
    compiler: &'a Compiler,
    staging: Option<&'a Staging>,
    items: TokenStream,
}

impl<'a> Tracker<'a> {
    pub fn new(runtime: &'a Runtime, compiler: &'a Compiler, staging: Option<&'a Staging>) -> Self {
        Self { runtime, compiler, staging, items: TokenStream::new() }
    }

    pub fn finish(self) -> TokenStream {
        self.items
    }

    pub fn track_variable(&mut self, name: &str) {
        let core = &self.runtime.core;
        self.items.extend(quote! {
            const _: ::core::option::Option<&::core::primitive::str> = #core::option_env!(#name);
        });
    }

    /// Tracks what was produced, and where.
    pub fn track_output(&mut self, digest: Option<&str>) {
        let digest = digest.unwrap_or_default();
        if self.compiler.is_cache_probe() {
            // sccache keys on the variables that a crate reads, and knows nothing of the assets.
            self.track_variable(&format!("BSTPAK_{}", cache_key(digest, self.staging)));
        }
        // Link-time optimisation reads the staged archive again, and a debug build knows its
        // source folder's path, so a project that has moved or lost its staging folder must
        // rebuild. Cargo tracks a path absolutely only if it leads outside the project.
        if let (Some(staging), Ok(compiler)) = (self.staging, env::current_exe()) {
            let name = format!("{ANCHOR_PREFIX}{digest}");
            staging.prune(ANCHOR_PREFIX);
            // Without it, such a project needs `cargo clean`; nothing is silently wrong.
            let _ = self.stamp(staging, &name, &|at| link::to_outside(&compiler, at));
        }
    }

    pub fn track_folder(&mut self, folder: &Folder) {
        if self.compiler.only_reads() {
            return;
        }
        let path = Path::new(&folder.path);
        // A scan that takes in the build's own output would find a change every time.
        let staging = self.staging.filter(|staging| !holds(path, staging.folder()));
        if staging.is_some_and(|staging| self.link_folder(staging, path, folder.exists).is_ok()) {
            return;
        }
        for file in folder.plan.sources.iter().filter(|source| !source.is_dir) {
            self.track_file(&file.path.to_string_lossy());
        }
    }

    fn link_folder(&mut self, staging: &Staging, path: &Path, exists: bool) -> io::Result<()> {
        if exists {
            self.stamp(staging, "folder", &|at| link::to_folder(path, at))?;
        }
        // Cargo resolves that link once, at the end of the build. Where the path could come to
        // lead elsewhere, it needs one that is resolved on every scan.
        if !exists || path.ancestors().any(Path::is_symlink) {
            self.stamp(staging, "path", &|at| link::to_path(path, exists, at))?;
        }
        Ok(())
    }

    fn track_file(&mut self, path: &str) {
        let core = &self.runtime.core;
        self.items
            .extend(quote!(const _: &[::core::primitive::u8] = #core::include_bytes!(#path);));
    }

    /// Makes Cargo track what `make` creates, by way of the stamp `name`.
    fn stamp(
        &mut self,
        staging: &Staging,
        name: &str,
        make: &dyn Fn(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let stamp = staging.path(name);
        staging::remove(&successor(&stamp))?;
        make(&successor(&stamp))?;
        if self.compiler.is_cache_probe() {
            // sccache would try to read it as a file. On a hit it restores the real pass's list of
            // dependencies, so the link has to be in place all the same.
            return swap(&stamp);
        }
        staging.write(name, b"")?;
        self.track_file(&stamp);
        let macros = &self.runtime.macros;
        self.items.extend(quote!(#macros::__swap_stamp!(#stamp);));
        Ok(())
    }
}

/// A hit skips the real pass, so it is safe only if the probe has staged in that pass's place.
/// Otherwise the key is one that never comes again.
fn cache_key(digest: &str, staging: Option<&Staging>) -> Digest {
    let place = match staging {
        Some(staging) => staging.path(""),
        None => pak_base::sys::random().to_string(),
    };
    Digest::START.with_bytes(format!("{digest} {place}").as_bytes())
}

/// The second macro. Macros expand in order, so by now the compiler has read the stamp.
pub(crate) fn swap_stamp(input: TokenStream) -> syn::Result<TokenStream> {
    let stamp: LitStr = syn::parse2(input)?;
    swap(&stamp.value()).map(|()| TokenStream::new()).map_err(|cause| {
        let stamp_path = pak_base::error::quoted(&stamp.value());
        let message = format!("cannot replace {stamp_path}: {cause}; run `cargo clean`");
        syn::Error::new(stamp.span(), message)
    })
}

fn swap(stamp: &str) -> io::Result<()> {
    let successor = successor(stamp);
    fs::symlink_metadata(&successor)?;
    staging::remove(Path::new(stamp))?;
    fs::rename(successor, stamp)
}

fn successor(stamp: &str) -> PathBuf {
    format!("{stamp}.next").into()
}

fn holds(outer: &Path, inner: &Path) -> bool {
    matches!((outer.canonicalize(), inner.canonicalize()), (Ok(outer), Ok(inner)) if inner.starts_with(&outer))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_probe_that_staged_nothing_never_hits() {
        let key = || super::cache_key("digest", None).to_string();
        assert_ne!(key(), key());
    }
}
