use std::path::PathBuf;

use clap::ValueHint;
use pak_core::ErrorKind::{Damaged, Foreign, NotFound, Truncated};
use pak_core::{Mount, PakFile};

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::input::{self, InputOptions};
use crate::output::quoted;

/// Combine packs, zip files, executables and folders into one pack; the later wins
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The output may be one of the inputs. Patches may be given in any order: each is applied to the input \
that it fits, and one that fits none is an error. If all the inputs are patches, the output is one \
patch that does what they do in turn.

Examples:
  pak merge base.pak dlc.pak mods/winter -o all.pak
  pak merge game.pak patches/*.pak -o game.pak
  pak merge patch-1.1.pak patch-1.2.pak -o cumulative.pak
  pak merge game.pak --recompress --compress deflate -o game.pak")]
pub struct Merge {
    /// What to combine, in load order
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// Apply the removal markers of mods and of hand-made patches, instead of copying them as files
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

            // A patch with a record is for any input that has none. Other patches are hand-made.
            let records = inputs.iter().filter(|it| it.listing.patch_ends().is_some()).count();
            let has_base = (1..inputs.len()).contains(&records);
            if !has_base && inputs.iter().all(|input| input.listing.is_patch()) {
                self.check_replaces_only_a_patch(records > 0)?;
            }
            let mounts = inputs.iter().flat_map(|input| input.mounts.iter().cloned());
            if !has_base && !self.removals && inputs[0].listing.is_patch() {
                Ok(editor.add_merged_patches(mounts)?)
            } else {
                Ok(editor.add_merged(mounts.map(|mount| mount.removals(self.removals)))?)
            }
        })
    }

    /// Keeps a game's own pack from being replaced by the few files of its patches.
    fn check_replaces_only_a_patch(&self, must_have_record: bool) -> Result {
        let out = &self.destination.output;
        // An output that is missing, empty or damaged has nothing to lose.
        if PakFile::open(out)
            .is_err_and(|it| matches!(it.kind(), NotFound | Foreign | Truncated | Damaged))
        {
            return Ok(());
        }
        let old = input::list([Mount::path(out)])?;
        // A DLC may have removal markers too.
        if old.patch_ends().is_some() || (old.is_patch() && !must_have_record) {
            return Ok(());
        }
        Err(Failure::Error(format!(
            "{} would be replaced by nothing but patches; to apply them to it, give it as an input \
             too, and otherwise choose another name",
            quoted(out)
        )))
    }
}
