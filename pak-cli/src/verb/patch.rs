use std::path::PathBuf;

use clap::ValueHint;
use pak_core::PakFile;

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::input::InputOptions;
use crate::output::{self, quoted};

/// Write a pack that turns one version into another when mounted over it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The patch holds each file that is new or changed, a removal marker for each that is gone, and a \
record of the two versions. `Mount::patches_in` applies it to OLD and to nothing else. What \
--include, --exclude and --prefix leave out stays as OLD has it.

If OLD is a program with an embedded archive, NEW should be the new program. A folder is then taken \
only with --include or --exclude, as it may hold files that `include_pak!` left out.

Examples:
  pak patch v1.pak v2.pak -o patch.pak
  pak patch releases/1.0/game target/release/game -o patch.pak
  pak patch game.pak assets --include '*.po' -o translations.pak")]
pub struct Patch {
    /// What users have: a pack, a zip file, an executable or a folder
    #[arg(value_hint = ValueHint::AnyPath)]
    old: PathBuf,

    /// What they should see: a pack, a zip file, an executable or a folder
    #[arg(value_hint = ValueHint::AnyPath)]
    new: PathBuf,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    inputs: InputOptions,
}

impl Patch {
    pub fn run(self) -> Result {
        let (sides, out) = ([&self.old, &self.new], &self.destination.output);
        let real_out = out.canonicalize().ok();
        if real_out.is_some() && sides.iter().any(|side| side.canonicalize().ok() == real_out) {
            let out = quoted(out);
            return Err(Failure::usage(format!("{out} is an input; give the patch another name")));
        }
        let old = self.inputs.open(&self.old, out)?;
        if old.is_embedded && self.new.is_dir() && !self.inputs.has_filters() {
            let [old, new] = sides.map(quoted);
            return Err(Failure::usage(format!(
                "{old} has an embedded archive, and {new} may hold files that `include_pak!` left \
                 out; give the new program instead of the folder, or else repeat the macro's \
                 --include and --exclude, or take every file with --include '*'"
            )));
        }
        let new = self.inputs.open_to_pack(&self.new, out)?;
        self.inputs.check_usage(&sides)?;
        if self.inputs.would_pack(&self.new, &self.old) {
            let [old, new] = sides.map(quoted);
            return Err(Failure::usage(format!(
                "{old} is inside {new}, so the patch would hold it; move it, or --exclude it"
            )));
        }
        self.destination.warn_if_copied_as_stored(&new);
        if old.mounts.len() > 1 {
            output::warn(format_args!(
                "{} has several archives, and `Mount::patches_in` applies only a patch of one; \
                 choose it with --archive",
                quoted(&self.old)
            ));
        }
        if old.listing.patch_ends().is_some() {
            output::warn(format_args!(
                "{} is itself a patch, so the result will fit no game; give the whole old version, \
                 which `pak merge` can make",
                quoted(&self.old)
            ));
        }
        let new = self.inputs.updated(&old.listing, new.listing)?;
        self.destination.replace("Packing", |editor| Ok(editor.add_patch(&old.listing, &new)?))?;

        // A patch that changes nothing has only its record.
        if PakFile::open(out).is_ok_and(|patch| patch.descriptors().count() == 1) {
            let [old, new] = sides.map(quoted);
            output::warn(format_args!(
                "{old} and {new} have the same files, so the patch is empty"
            ));
        }
        Ok(())
    }
}
