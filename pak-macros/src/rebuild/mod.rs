//! Making Cargo rebuild the crate when an asset is added, edited, renamed or deleted.
//!
//! A macro can only make its crate depend on a file, through `include_bytes!`. But Cargo scans all
//! of a *folder* that it finds among the dependencies, and a [`stamp`] puts one there. Where that
//! cannot be done each file is included instead, and the [`Gap`] is reported.

mod gap;
mod scan;
mod stamp;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use pak_base::walk::Listed;
use proc_macro2::TokenStream;
use quote::quote;

use self::gap::{Cause, Gap};
use self::scan::{Scan, real};
use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::folder::{Folder, package_folder, tidy};
use crate::runtime::Runtime;
use crate::staging::{Staging, entries};

const STAMP_PREFIX: &str = "watch-";
/// A file that every Unix has, outside any project, and that seldom changes. Nothing opens it.
const LANDMARK: &str = "bin/sh";

/// Collects the items that tell Cargo what an expansion depends on.
pub(crate) struct Tracker<'a> {
    runtime: &'a Runtime,
    compiler: &'a Compiler,
    /// `None` too if the list of dependencies is not for Cargo, which alone can read a stamp.
    staging: Option<&'a Staging>,
    stamps: Vec<String>,
    items: TokenStream,
}

impl<'a> Tracker<'a> {
    pub fn new(runtime: &'a Runtime, compiler: &'a Compiler, staging: Option<&'a Staging>) -> Self {
        let staging =
            staging.filter(|_| compiler.lists_dependencies() && compiler.is_run_by_cargo());
        if let Some(staging) = staging {
            staging.prune(STAMP_PREFIX);
        }
        Self { runtime, compiler, staging, stamps: Vec::new(), items: TokenStream::new() }
    }

    /// Returns the items. `digest` is that of the archive, if one was made.
    pub fn finish(mut self, digest: &str) -> TokenStream {
        // A debug build knows its source folder's path, and link-time optimisation reads the staged
        // archive by its path, so the crate must rebuild if either moves.
        for place in [package_folder().as_deref(), self.staging.map(Staging::folder)] {
            self.anchor(place);
        }
        let stamps = std::mem::take(&mut self.stamps);
        if self.compiler.is_cache_probe() {
            // sccache keys on the variables that a crate reads. It would read a stamp as two files,
            // so none is included; on a hit it restores the real pass's list, which names them.
            self.track_variable(&format!("BSTPAK_{}", cache_key(digest, &stamps)));
        } else {
            stamps.iter().for_each(|stamp| self.include(stamp));
        }
        self.items
    }

    pub fn track_variable(&mut self, name: &str) {
        let core = &self.runtime.core;
        self.items.extend(quote! {
            const _: ::core::option::Option<&::core::primitive::str> = #core::option_env!(#name);
        });
    }

    /// Tracks as much of `folder` as can be, and says what is missed unless `files_suffice`.
    pub fn track_folder(&mut self, folder: &Folder, files_suffice: bool) -> Option<Gap> {
        let path = folder.path.as_deref().filter(|_| self.compiler.lists_dependencies())?;
        let outcome = match self.staging {
            Some(staging) if folder.exists => {
                self.watch_present(path, folder, staging, files_suffice)
            }
            Some(staging) => self.watch_missing(path, staging, files_suffice),
            None if self.compiler.is_run_by_cargo() => Err(Cause::NoStaging),
            None => Err(Cause::NotCargo),
        };
        let cause = outcome.err()?;
        if !matches!(cause, Cause::LeadsToOutput(_)) {
            self.include_files(&folder.plan.sources, &|_| true);
        }
        // Whenever a build script has run, Cargo compiles its crate.
        let is_generated = env::var_os("OUT_DIR").is_some_and(|out| path.starts_with(out));
        (!files_suffice && !is_generated).then(|| Gap { folder: path.to_owned(), cause })
    }

    fn watch_present(
        &mut self,
        path: &Path,
        folder: &Folder,
        staging: &Staging,
        files_suffice: bool,
    ) -> Result<(), Cause> {
        let scan = Scan::new(staging.folder());
        for link in forgotten_links(path, staging) {
            self.watch_entry(&link, &scan, files_suffice)?;
        }
        let skipped = &folder.plan.skipped;
        let noisy: Vec<_> = skipped.iter().filter(|it| scan.reaches_output(path, it)).collect();
        let Some(&first) = noisy.first() else { return self.watch(path) };

        // The folders on the way to those cannot be watched, but all that branches off them can.
        let is_on_the_way = |folder: &Path| noisy.iter().any(|it| it.starts_with(folder));
        let mut pending = vec![path.to_owned()];
        while let Some(parent) = pending.pop() {
            for entry in entries(&parent) {
                let child = entry.path();
                if !child.is_dir() || skipped.contains(&child) {
                    continue;
                }
                if is_on_the_way(&child) { pending.push(child) } else { self.watch(&child)? }
            }
        }
        self.include_files(&folder.plan.sources, &|file| file.parent().is_some_and(is_on_the_way));
        Err(Cause::LeadsToOutput(first.clone()))
    }

    fn watch_missing(
        &mut self,
        path: &Path,
        staging: &Staging,
        files_suffice: bool,
    ) -> Result<(), Cause> {
        let first_missing = path.ancestors().take_while(|it| !it.exists()).last().unwrap_or(path);
        // A dangling link comes to life with no change to the folder that holds it.
        if first_missing.is_symlink() && !files_suffice {
            return self.watch(path);
        }
        self.watch_entry(first_missing, &Scan::new(staging.folder()), files_suffice)
    }

    /// Notices `entry` being made or replaced, which only shows in the date of the folder above.
    /// If Cargo cannot scan that, the crate is compiled every time.
    fn watch_entry(&mut self, entry: &Path, scan: &Scan, files_suffice: bool) -> Result<(), Cause> {
        let parent = entry.parent().unwrap_or(entry);
        if scan.is_cheap(parent) {
            self.watch(parent)
        } else if files_suffice {
            Ok(())
        } else {
            // Cargo takes a missing file for a changed one, except in a package that it downloaded.
            // With `--verbose` it shows this name as the reason.
            self.watch(&real(parent).join("include_pak-cannot-watch-this-folder"))
        }
    }

    /// Makes the crate stale once `place` is gone.
    ///
    /// Cargo remembers a path in the package or the target folder relative to those, but one that
    /// leads outside as it was written. So this goes through `place`, and out to a landmark.
    /// Windows removes `..` without looking at the disk, so there it would prove nothing.
    fn anchor(&mut self, place: Option<&Path>) {
        let Some(place) = place else { return };
        let mut path = place.to_owned();
        path.extend(real(place).components().skip(1).map(|_| ".."));
        path.push(LANDMARK);
        if cfg!(unix) && path.exists() {
            // Without it a moved project needs `cargo clean`, but no asset is ever stale.
            let _ = self.watch(&path);
        }
    }

    fn watch(&mut self, path: &Path) -> Result<(), Cause> {
        let staging = self.staging.ok_or(Cause::NoStaging)?;
        let name = format!("{STAMP_PREFIX}{}", self.stamps.len());
        let stamp =
            stamp::make(staging.path(&name).as_ref(), path).map_err(|cause: io::Error| {
                staging.prune(&name);
                Cause::Unnameable(cause)
            })?;
        self.stamps.push(stamp);
        Ok(())
    }

    fn include_files(&mut self, sources: &[Listed], is_wanted: &dyn Fn(&Path) -> bool) {
        for file in sources.iter().filter(|source| !source.is_dir && is_wanted(&source.path)) {
            self.include(&file.path.to_string_lossy());
        }
    }

    fn include(&mut self, path: &str) {
        let core = &self.runtime.core;
        self.items
            .extend(quote!(const _: &[::core::primitive::u8] = #core::include_bytes!(#path);));
    }
}

/// The links on the way to `path` that Cargo will not look at again. Of a path that ends up in the
/// package or the target folder, it remembers only where it ended up.
fn forgotten_links(path: &Path, staging: &Staging) -> Vec<PathBuf> {
    let roots = [package_folder().unwrap_or_default(), staging.build_folder().to_owned()];
    let mut links = Vec::new();
    let ends_inside = roots.iter().any(|root| real(path).starts_with(real(root)));
    let mut pending = if ends_inside { vec![path.to_owned()] } else { Vec::new() };
    while let Some(path) = pending.pop() {
        // Where the roots themselves are is Cargo's own business.
        for step in path.ancestors().filter(|it| !roots.iter().any(|root| root.starts_with(it))) {
            if let Ok(target) = fs::read_link(step) {
                pending.push(tidy(&step.with_file_name("").join(target)));
                links.push(step.to_owned());
            }
        }
    }
    links
}

/// A hit skips the real pass, so it is safe only if the probe has staged in that pass's place.
/// Otherwise there are no stamps, and the key is one that never comes again.
fn cache_key(digest: &str, stamps: &[String]) -> Digest {
    let nonce = if stamps.is_empty() { pak_base::sys::random() } else { 0 };
    Digest::START.with_bytes(format!("{digest} {nonce} {}", stamps.concat()).as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_probe_that_staged_nothing_never_hits() {
        let key = || super::cache_key("digest", &[]).to_string();
        assert_ne!(key(), key());
    }
}
