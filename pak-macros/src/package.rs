//! The package that is being compiled: where it is, where it came from, and what `cargo package`
//! would leave out of it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pak_base::error::quoted_path;
use pak_base::name::{self, Pattern};

use crate::folder::{Folder, is_generated};

pub(crate) const MANIFEST: &str = "Cargo.toml";

/// The folder that holds the crate's `Cargo.toml`.
pub(crate) fn package_folder() -> Option<PathBuf> {
    std::path::absolute(env::var_os("CARGO_MANIFEST_DIR")?).ok()
}

/// Whether `cargo package` made the crate in `package`, as it does to verify or publish one.
pub(crate) fn is_packaged(package: &Path) -> bool {
    // `git mergetool` leaves a file of this name too, with the conflict in it.
    fs::read_to_string(package.join("Cargo.toml.orig")).is_ok_and(|text| !text.contains("<<<<<<<"))
}

/// Whether `folder` is in a package that Cargo unpacked or vendored, and so will never change.
pub(crate) fn is_in_download(folder: &Path) -> bool {
    let is_download = |root: &Path| {
        [".cargo-ok", ".cargo-checksum.json"].iter().any(|marker| root.join(marker).exists())
    };
    folder.ancestors().any(is_download)
}

/// A warning, if `package` can be published and would then lack some of the files in `folder`.
///
/// Cargo takes any folder that holds a `Cargo.toml` for another package, and drops it from this one
/// without a word, whatever `package.include` says. Project templates are the usual victims.
pub(crate) fn dropped_folder_warning(package: &Path, folder: &Folder) -> Option<String> {
    let path = folder.path.as_ref()?;
    if is_generated(path) || !path.starts_with(package) || !can_be_published(package) {
        return None;
    }
    let manifest = nested_manifest(package, folder)?;
    Some(format!(
        "`cargo package` will leave out the folder that holds {}, so the published crate would \
         lack those assets; rename that file (to `Cargo.toml.in`, say), or set `publish = false` in \
         the package's own Cargo.toml, or use `keep` if it is meant",
        quoted_path(&manifest)
    ))
}

/// The first `Cargo.toml` between `package` and an embedded file. It need not be embedded itself.
fn nested_manifest(package: &Path, folder: &Folder) -> Option<PathBuf> {
    let keep: Vec<_> = folder.settings.keep.iter().flat_map(|text| Pattern::new(text)).collect();
    let is_kept = |manifest: &Path| {
        let name = folder.path.as_ref().and_then(|root| manifest.strip_prefix(root).ok());
        let name = name.unwrap_or(MANIFEST.as_ref()).to_string_lossy().replace('\\', "/");
        keep.iter().any(|pattern| pattern.covers(&name))
    };
    let mut last_parent = None;
    for source in &folder.plan.sources {
        // Files are sorted, so most are in the same folder as the one before.
        let parent = Some(source.name.strip_suffix(name::base(&source.name)));
        if source.is_dir || std::mem::replace(&mut last_parent, parent) == parent {
            continue;
        }
        let above = source.path.ancestors().skip(1).take_while(|above| *above != package);
        let mut manifests = above.map(|above| above.join(MANIFEST));
        if let Some(found) = manifests.find(|path| path.is_file() && !is_kept(path)) {
            return Some(found);
        }
    }
    None
}

fn can_be_published(package: &Path) -> bool {
    // This is the version of a package that states none, and Cargo refuses to publish those.
    if env::var_os("CARGO_PKG_VERSION").is_none_or(|version| version == "0.0.0") {
        return false;
    }
    // Cargo does not pass `publish` on, and one key is not worth compiling a TOML parser for.
    for (level, folder) in package.ancestors().enumerate() {
        let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
        let manifest = manifest.replace([' ', '\t'], "");
        let has_line = |start: &str| manifest.lines().any(|line| line.starts_with(start));
        if level > 0 && !has_line("[workspace") {
            continue;
        }
        if has_line("publish=false") || has_line("publish=[]") {
            return false;
        }
        if !has_line("publish.workspace=") && !has_line("publish={") {
            break;
        }
    }
    true
}
