use std::path::PathBuf;

use clap::ValueHint;

use crate::destination::Destination;
use crate::failure::Result;
use crate::input::{self, Input, InputOptions};
use crate::output::{self, quoted};

/// Combine packs, zip files, executables and folders into one pack; the later wins
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The output may be one of the inputs. If the first input is a patch and --removals is not given, the \
output is one patch that does what all the inputs do in turn.

Examples:
  pak merge base.pak dlc.pak mods/winter -o all.pak
  pak merge game.pak patch.pak --removals -o game.pak
  pak merge patch-1.1.pak patch-1.2.pak -o cumulative.pak
  pak merge game.pak --recompress --compress deflate -o game.pak")]
pub struct Merge {
    /// What to combine, in load order
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// Apply the removal markers that `pak patch` writes, instead of copying them as files
    #[arg(long)]
    removals: bool,

    #[command(flatten)]
    inputs: InputOptions,
}

impl Merge {
    pub fn run(self) -> Result {
        self.destination.replace("Merging", |editor| {
            let open = |path: &PathBuf| self.inputs.open_to_pack(path, &self.destination.output);
            let inputs = self.paths.iter().map(open).collect::<Result<Vec<_>>>()?;
            self.inputs.check_usage(&self.paths)?;
            inputs.iter().for_each(|input| self.destination.warn_if_copied_as_stored(input));

            let mounts = inputs.iter().flat_map(|input| input.mounts.iter().cloned());
            if self.removals {
                warn_of_patches_without_base(&inputs)?;
                editor.add_all(&input::list(mounts.map(|mount| mount.removals(true)))?)?;
            } else if inputs[0].listing.is_patch() {
                warn_of_broken_chain(&inputs);
                editor.add_merged_patches(mounts)?;
            } else {
                warn_of_unapplied_patches(&inputs);
                editor.add_all(&input::list(mounts)?)?;
            }
            Ok(())
        })
    }
}

/// Warns of each patch that was made for none of the trees that the inputs before it give.
fn warn_of_patches_without_base(inputs: &[Input]) -> Result {
    // Identifying a folder means reading its files, so stop at the last patch.
    let last_patch = inputs.iter().rposition(|input| input.listing.patch_ends().is_some());
    let mut trees = Vec::new();
    for input in &inputs[..last_patch.map_or(0, |position| position + 1)] {
        let Some((from, to)) = input.listing.patch_ends() else {
            trees.push(input.listing.tree_id()?);
            continue;
        };
        match trees.iter_mut().find(|tree| **tree == from) {
            Some(tree) => *tree = to,
            None => {
                let patch = quoted(&input.path);
                output::warn(format_args!(
                    "{patch} is not a patch of any input that comes before it"
                ));
                trees.push(to);
            }
        }
    }
    Ok(())
}

/// Warns if some inputs have a record, and yet the merged patch will have none.
fn warn_of_broken_chain(inputs: &[Input]) {
    let ends: Vec<_> = inputs.iter().map(|input| input.listing.patch_ends()).collect();
    for (pair, ends) in inputs.windows(2).zip(ends.windows(2)) {
        let (end, start) = (ends[0].map(|(_, to)| to), ends[1].map(|(from, _)| from));
        if end != start {
            return output::warn(format_args!(
                "{} is not a patch that starts where {} ends, so `Mount::patches_in` will not \
                 apply the result",
                quoted(&pair[1].path),
                quoted(&pair[0].path),
            ));
        }
    }
}

fn warn_of_unapplied_patches(inputs: &[Input]) {
    for patch in inputs.iter().filter(|input| input.listing.patch_ends().is_some()) {
        output::warn(format_args!(
            "{} is a patch, but the files that it removes will stay; add --removals to apply it",
            quoted(&patch.path)
        ));
    }
}
