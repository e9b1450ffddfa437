//! Making Cargo rebuild the crate when an asset is added, edited, renamed or deleted.
//!
//! A macro can make its crate depend only on a file, through `include_bytes!`. But Cargo scans all
//! of a *folder* that it finds among the dependencies, and a [`stamp`] puts one there. Here that is
//! called watching the folder. Where it cannot be done, each file is included instead, and the
//! user gets a [`Warning`].

mod paths;
mod scan;
mod stamp;
mod warning;

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use pak_base::walk::Listed;
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

pub(crate) use self::paths::include_argument;
use self::paths::{is_misread, real};
use self::scan::Scan;
use self::warning::{Unwatchable, Warning};
use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::folder::{Folder, package_folder, tidy};
use crate::runtime::Runtime;
use crate::staging::{Staging, entries};

const STAMP_PREFIX: &str = "watch-";

/// Collects the items that tell Cargo what one call of the macro depends on.
pub(crate) struct Tracker<'a> {
    runtime: &'a Runtime,
    compiler: &'a Compiler,
    /// The call's first argument, which shows what source file it is in.
    literal: &'a LitStr,
    /// Where stamps go. It is `None` unless Cargo, which alone understands them, will read them.
    staging: Option<&'a Staging>,
    stamp_count: usize,
    items: TokenStream,
    warnings: Vec<Warning>,
}

impl<'a> Tracker<'a> {
    pub fn new(
        runtime: &'a Runtime,
        compiler: &'a Compiler,
        literal: &'a LitStr,
        staging: Option<&'a Staging>,
    ) -> Self {
        let staging =
            staging.filter(|_| compiler.lists_dependencies() && compiler.is_run_by_cargo());
        if let Some(staging) = staging {
            staging.prune(STAMP_PREFIX);
        }
        let (items, warnings) = (TokenStream::new(), Vec::new());
        Self { runtime, compiler, literal, staging, stamp_count: 0, items, warnings }
    }

    /// Returns the items and any warnings. `digest` is that of the archive, if one was made.
    pub fn finish(mut self, digest: Option<Digest>) -> (TokenStream, Vec<Warning>) {
        if self.compiler.is_cache_probe() {
            // sccache's key covers the names of the variables that a crate reads.
            let staging = self.staging.map(Staging::folder);
            self.track_variable(&format!("BSTPAK_{}", cache_key(digest, staging)));
        }
        (self.items, self.warnings)
    }

    pub fn track_variable(&mut self, name: &str) {
        let core = &self.runtime.core;
        self.items.extend(quote! {
            const _: ::core::option::Option<&::core::primitive::str> = #core::option_env!(#name);
        });
    }

    pub fn track_file(&mut self, path: &Path) {
        let argument = self.argument_for(path);
        self.items.extend(self.include(&argument));
    }

    /// Rebuilds the crate once `place` has moved or gone, if the `cfg` predicate `condition` holds.
    ///
    /// Cargo remembers a path that ends in the package or the target folder relative to those, so a
    /// move does not show. One that ends outside it remembers as written. So this depends on a path
    /// that goes through `place`, up to the root, and down to a file that every Unix has. Windows
    /// removes `..` without looking at the disk, so there it would prove nothing.
    pub fn track_location(&mut self, place: &Path, condition: &TokenStream) {
        if !cfg!(unix) || self.staging.is_none() {
            return;
        }
        let to_root = "../".repeat(real(place).components().count() - 1);
        let shell = place.join(format!("{to_root}bin/sh"));
        let argument = if self.compiler.cargo_compares_checksums() {
            // This suits checksums alone: its contents never change, but its date does.
            Path::new("/dev/null")
                .exists()
                .then(|| format!("{}/{to_root}dev/null", self.argument_for(place)))
        } else {
            // If this fails, a moved project needs `cargo clean`, but no asset is ever stale.
            shell.exists().then(|| self.make_stamp(&shell).ok()).flatten()
        };
        if let Some(argument) = argument {
            let item = self.include(&argument);
            self.items.extend(quote!(#[cfg(#condition)] #item));
        }
    }

    /// Tracks as much of `folder` as it can. With `files_suffice`, the user has accepted that an
    /// added file may go unnoticed.
    pub fn track_folder(&mut self, folder: &Folder, files_suffice: bool) {
        let Some(path) = folder.path.as_deref() else { return };
        if !self.compiler.lists_dependencies() {
            return;
        }
        // Cargo compiles a crate whenever its build script has run.
        let files_suffice = files_suffice || folder.is_generated();
        // A folder has no checksum, so watching one would compile the crate on every build.
        let compares_checksums = self.compiler.cargo_compares_checksums();
        if compares_checksums && self.compiler.is_downloaded_crate() && is_in_download(path) {
            return;
        }
        if compares_checksums && files_suffice {
            return self.track_files(&folder.plan.sources, &|_| true);
        }

        let watched = match self.staging {
            Some(staging) if folder.exists => {
                self.watch_present(path, folder, staging, files_suffice)
            }
            Some(staging) => self.watch_missing(path, staging, files_suffice),
            None if self.compiler.is_run_by_cargo() => Err(Unwatchable::NoStaging),
            None => Err(Unwatchable::NotCargo),
        };
        match watched {
            Ok(()) if compares_checksums => self.warnings.push(Warning::NoChecksum(path.into())),
            Ok(()) => {}
            Err(cause) => {
                if !matches!(cause, Unwatchable::LeadsToOutput(_)) {
                    self.track_files(&folder.plan.sources, &|_| true);
                }
                if !files_suffice {
                    self.warnings.push(Warning::MissesAddedFiles(path.into(), cause));
                }
            }
        }
    }

    fn watch_present(
        &mut self,
        path: &Path,
        folder: &Folder,
        staging: &Staging,
        files_suffice: bool,
    ) -> Result<(), Unwatchable> {
        let scan = Scan::new(staging.folder());
        for link in links_cargo_forgets(path, staging) {
            self.watch_parent(&link, &scan, files_suffice)?;
        }
        let skipped = &folder.plan.skipped;
        let to_output: Vec<_> = skipped.iter().filter(|it| scan.reaches_output(path, it)).collect();
        let Some(&first) = to_output.first() else { return self.watch(path) };

        // The folders on the way to the output cannot be watched, but their other subfolders can.
        let is_on_the_way = |folder: &Path| to_output.iter().any(|it| it.starts_with(folder));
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
        self.track_files(&folder.plan.sources, &|file| file.parent().is_some_and(is_on_the_way));
        Err(Unwatchable::LeadsToOutput(first.clone()))
    }

    /// Notices an `optional` folder being created.
    fn watch_missing(
        &mut self,
        path: &Path,
        staging: &Staging,
        files_suffice: bool,
    ) -> Result<(), Unwatchable> {
        let first_missing = path.ancestors().take_while(|it| !it.exists()).last().unwrap_or(path);
        // A dangling link can gain its target with no change to the folder that holds the link.
        if first_missing.is_symlink() && !files_suffice {
            return self.watch(path);
        }
        self.watch_parent(first_missing, &Scan::new(staging.folder()), files_suffice)
    }

    /// Notices `entry` being created or replaced, which shows only in the date of its parent. If
    /// Cargo cannot scan the parent, the crate is compiled on every build instead.
    fn watch_parent(
        &mut self,
        entry: &Path,
        scan: &Scan,
        files_suffice: bool,
    ) -> Result<(), Unwatchable> {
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

    fn watch(&mut self, path: &Path) -> Result<(), Unwatchable> {
        let stamp = self.make_stamp(path)?;
        self.items.extend(self.include(&stamp));
        Ok(())
    }

    /// Returns the argument with which to include the new stamp.
    fn make_stamp(&mut self, path: &Path) -> Result<String, Unwatchable> {
        let staging = self.staging.ok_or(Unwatchable::NoStaging)?;
        let name = format!("{STAMP_PREFIX}{}", self.stamp_count);
        let home = PathBuf::from(staging.path(&name));
        let stamp = stamp::make(&home, path).map_err(|cause| {
            staging.prune(&name);
            Unwatchable::NoStamp(cause)
        })?;
        self.stamp_count += 1;
        Ok(format!("{}{MAIN_SEPARATOR}{stamp}", self.argument_for(&home)))
    }

    fn track_files(&mut self, sources: &[Listed], is_wanted: &dyn Fn(&Path) -> bool) {
        for file in sources.iter().filter(|source| !source.is_dir && is_wanted(&source.path)) {
            self.track_file(&file.path);
        }
    }

    /// The argument with which to include `path`. The first that Cargo will misread gets a warning.
    fn argument_for(&mut self, path: &Path) -> String {
        let argument = include_argument(path, self.literal);
        let has_warned = self.warnings.iter().any(|it| matches!(it, Warning::MisreadPath(_)));
        if is_misread(&argument) && !has_warned && self.compiler.is_run_by_cargo() {
            self.warnings.push(Warning::MisreadPath(path.to_owned()));
        }
        argument
    }

    fn include(&self, argument: &str) -> TokenStream {
        let core = &self.runtime.core;
        quote!(const _: &[::core::primitive::u8] = #core::include_bytes!(#argument);)
    }
}

/// Whether `folder` is in a package that Cargo unpacked or vendored, and so will never change.
fn is_in_download(folder: &Path) -> bool {
    let is_download = |root: &Path| {
        [".cargo-ok", ".cargo-checksum.json"].iter().any(|marker| root.join(marker).exists())
    };
    folder.ancestors().any(is_download)
}

/// The symbolic links on the way to `path` that Cargo will not look at again. If a path ends up in
/// the package or the target folder, Cargo remembers only where it ended up.
fn links_cargo_forgets(path: &Path, staging: &Staging) -> Vec<PathBuf> {
    let roots = [package_folder().unwrap_or_default(), staging.build_folder().to_owned()];
    let mut links = Vec::new();
    let ends_inside = roots.iter().any(|root| real(path).starts_with(real(root)));
    let mut pending = if ends_inside { vec![path.to_owned()] } else { Vec::new() };
    while let Some(path) = pending.pop() {
        // Cargo finds the roots themselves afresh on each build.
        for step in path.ancestors().filter(|it| !roots.iter().any(|root| root.starts_with(it))) {
            if let Ok(target) = fs::read_link(step) {
                pending.push(tidy(&step.with_file_name("").join(target)));
                links.push(step.to_owned());
            }
        }
    }
    links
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
