use std::path::PathBuf;

use clap::ValueHint;
use pak_core::name::folders_above;

use crate::bundle::Reading;
use crate::failure::Result;
use crate::leaf::{Leaf, Leaves};
use crate::options::CompressionOptions;
use crate::{destination, names};

/// Combine packs, executables and folders into one pack; the later wins
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak merge base.pak dlc.pak mods/winter -o all.pak
  pak merge game.pak patch.pak --removals -o game.pak")]
pub struct Merge {
    /// What to combine, in load order
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,

    /// The pack to write, which may be an input; an existing one is replaced in one step
    #[arg(short, long, value_name = "OUT.pak", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// Apply the removals that `pak patch` records, instead of copying them as files
    #[arg(long)]
    removals: bool,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    compression: CompressionOptions,
}

impl Merge {
    pub fn run(self) -> Result {
        destination::replace(&self.output, &self.compression, "Merging", |editor| {
            let open = |path: &PathBuf| self.reading.open_to_ship(path, &self.output);
            let bundles = self.inputs.iter().map(open).collect::<Result<Vec<_>>>()?;
            self.reading.check_options(&self.inputs)?;
            let mut merged = Leaves::new();
            for bundle in &bundles {
                let mut upper = bundle.leaves()?;
                if self.removals {
                    apply_removals(&mut merged, &mut upper);
                }
                upper.into_iter().for_each(|(name, leaf)| cover(&mut merged, name, leaf));
            }
            merged.iter().try_for_each(|(name, leaf)| leaf.add_to(editor, name))
        })
    }
}

fn apply_removals<'a>(lower: &mut Leaves<'a>, upper: &mut Leaves<'a>) {
    upper.retain(|name, leaf| {
        let Some(hidden) = leaf.removes(name) else { return true };
        remove(lower, &hidden);
        // A mount shows the marker's folder, even when nothing is left in it.
        if let Some(folder) = folders_above(name).last() {
            cover(lower, folder.to_owned(), Leaf::EmptyFolder);
        }
        false
    });
}

/// Puts `leaf` on top. Folders combine; a file hides a folder, and a folder a file.
fn cover<'a>(tree: &mut Leaves<'a>, name: String, leaf: Leaf<'a>) {
    for folder in folders_above(&name) {
        tree.remove(folder);
    }
    if !leaf.is_folder() {
        remove(tree, &name);
    }
    tree.insert(name, leaf);
}

fn remove(tree: &mut Leaves<'_>, name: &str) {
    let inside: Vec<_> = names::inside(tree, name).cloned().collect();
    for name in inside.iter().map(String::as_str).chain([name]) {
        tree.remove(name);
    }
}
