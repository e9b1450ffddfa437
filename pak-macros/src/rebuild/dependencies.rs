//! The items that put variables, files and folders on rustc's list of what a crate depends on.

use std::fs::File;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use pak_base::walk::Listed;
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use super::paths::{include_argument, is_misread, real};
use super::stamp;
use super::warning::Warning;
use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::runtime::Runtime;
use crate::staging::{Staging, create, long_ago, shortly};

/// How the names of this module's items in the staging folder start.
const PREFIX: &str = "watch-";

/// Collects what one call of the macro depends on.
pub(crate) struct Dependencies<'a> {
    runtime: &'a Runtime,
    pub(super) compiler: &'a Compiler,
    /// The call's first argument, which shows what source file it is in.
    literal: &'a LitStr,
    /// It is `None` unless Cargo, which alone understands a stamp, will read the list.
    pub(super) staging: Option<&'a Staging>,
    stamp_count: usize,
    items: TokenStream,
    pub(super) warnings: Vec<Warning>,
}

impl<'a> Dependencies<'a> {
    pub fn new(
        runtime: &'a Runtime,
        compiler: &'a Compiler,
        literal: &'a LitStr,
        staging: Option<&'a Staging>,
    ) -> Self {
        let staging =
            staging.filter(|_| compiler.lists_dependencies() && compiler.is_run_by_cargo());
        if let Some(staging) = staging {
            staging.prune(PREFIX);
        }
        let (items, warnings) = (TokenStream::new(), Vec::new());
        Self { runtime, compiler, literal, staging, stamp_count: 0, items, warnings }
    }

    pub fn add_variable(&mut self, name: &str) {
        let runtime = self.runtime;
        self.items.extend(quote! {
            const _: ::core::option::Option<&::core::primitive::str> = #runtime::option_env!(#name);
        });
    }

    pub fn add_file(&mut self, path: &Path) {
        let argument = self.argument_for(path);
        self.include(&argument);
    }

    pub(super) fn add_files(&mut self, sources: &[Listed]) {
        for file in sources.iter().filter(|source| !source.is_dir) {
            self.add_file(&file.path);
        }
    }

    /// Should Cargo ever stop understanding stamps, it would see this one as a file that is newer
    /// than the build, and so compile too often rather than too seldom.
    pub(super) fn add_folder(&mut self, path: &Path) -> io::Result<()> {
        self.add_stamp(path, shortly())
    }

    /// Rebuilds the crate once `path`, which leads to a file in the staging folder, stops doing so.
    pub fn keep_staged(&mut self, path: &Path) {
        let Some(staging) = self.staging else { return };
        // Including the file itself would have rustc read it.
        self.add_file(&staging.marker());
        if cfg!(unix) && path.is_absolute() {
            self.add_location(staging.folder());
        }
    }

    /// Rebuilds the crate once the folder `place` has moved.
    ///
    /// Cargo remembers a path that ends in the package or the target folder relative to those, so a
    /// move does not show. One that ends outside it remembers as written. So this depends on a path
    /// that goes through `place`, up to the root, and down to a file that every Unix has. Windows
    /// removes `..` without looking at the disk, so there it would prove nothing.
    fn add_location(&mut self, place: &Path) {
        let to_root = "../".repeat(real(place).components().count() - 1);
        let shell = place.join(format!("{to_root}bin/sh"));
        if self.compiler.cargo_compares_checksums() {
            // This suits checksums alone: its contents never change, but its date does.
            let place = self.argument_for(place);
            self.include(&format!("{place}/{to_root}dev/null"));
        } else if shell.exists() {
            // A stamp keeps the shell's bytes out of the crate. If it fails, or Cargo does not
            // understand it, a moved project fails to link, but no asset is ever stale.
            let _ = self.add_stamp(&shell, long_ago());
        }
    }

    /// Depends on a file that Cargo will always find changed.
    pub(super) fn compile_every_time(&mut self) {
        if let Some(staging) = self.staging.filter(|_| !self.compiler.cargo_compares_checksums()) {
            let postdated = PathBuf::from(staging.path(&format!("{PREFIX}nothing")));
            if create(&postdated, b"", shortly()).is_ok() {
                return self.add_file(&postdated);
            }
        }
        // rustc writes the list after it has read the crate, and puts in it the checksum of each
        // file that it read. So if the list is among those, its date and contents both change.
        if let Some(list) = self.compiler.dependency_list() {
            // If the list cannot be written, rustc reports that.
            let _ = File::create_new(&list);
            self.add_file(&list);
        }
    }

    /// Returns the items and any warnings. `digest` is that of the archive, if one was made.
    pub fn finish(mut self, digest: Option<Digest>) -> (TokenStream, Vec<Warning>) {
        if self.compiler.is_cache_probe() {
            // sccache's key covers the names of the variables that a crate reads.
            let staging = self.staging.map(Staging::folder);
            self.add_variable(&format!("BSTPAK_{}", cache_key(digest, staging)));
        }
        (self.items, self.warnings)
    }

    fn add_stamp(&mut self, path: &Path, date: SystemTime) -> io::Result<()> {
        let Some(staging) = self.staging else { return Ok(()) };
        let home = PathBuf::from(staging.path(&format!("{PREFIX}{}", self.stamp_count)));
        self.stamp_count += 1;
        let stamp = stamp::make(&home, path, date)?;
        let home = self.argument_for(&home);
        self.include(&format!("{home}{MAIN_SEPARATOR}{stamp}"));
        Ok(())
    }

    /// The argument with which to include `path`. The first that Cargo will misread gets a warning.
    fn argument_for(&mut self, path: &Path) -> String {
        let argument = include_argument(path, self.literal);
        if is_misread(&argument) && self.warnings.is_empty() && self.compiler.is_run_by_cargo() {
            self.warnings.push(Warning::MisreadPath(path.to_owned()));
        }
        argument
    }

    fn include(&mut self, argument: &str) {
        let runtime = self.runtime;
        self.items.extend(quote! {
            const _: &[::core::primitive::u8] = #runtime::include_bytes!(#argument);
        });
    }
}

/// What sccache must find unchanged to reuse a compilation.
///
/// On a hit the real pass is skipped, which is safe only if the probe has staged that pass's files
/// for it. So without a `staging` folder the key is one that never comes again.
fn cache_key(archive: Option<Digest>, staging: Option<&Path>) -> Digest {
    let nonce = if staging.is_none() { pak_base::sys::random() } else { 0 };
    Digest::of(format!("{archive:?} {staging:?} {nonce}").as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_probe_that_staged_nothing_never_hits() {
        assert_ne!(super::cache_key(None, None), super::cache_key(None, None));
    }
}
