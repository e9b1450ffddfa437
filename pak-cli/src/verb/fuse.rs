use std::path::PathBuf;

use clap::ValueHint;
use pak_core::Fuser;

use crate::failure::{Failure, Result};
use crate::options::PackOptions;
use crate::output::{self, quoted};
use crate::{destination, progress};

/// Attach a folder or a pack to a built program, which reads it with Mount::fused
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Strip the program before fusing, and sign it afterwards. To read compressed assets, it must
have been built with the codec's feature.

Examples:
  pak fuse target/release/game assets -o dist/game --compress zstd
  pak fuse game.exe game.pak -o dist/game.exe")]
pub struct Fuse {
    /// A program for Linux, Windows or macOS; a pack that it already has is left out
    #[arg(value_hint = ValueHint::ExecutablePath)]
    program: PathBuf,

    /// A folder to pack as `create` would, or a pack to attach as it is
    #[arg(value_hint = ValueHint::AnyPath)]
    assets: PathBuf,

    /// The program to write, which may be PROGRAM; an existing one is replaced in one step
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    #[command(flatten)]
    options: PackOptions,
}

impl Fuse {
    pub fn run(self) -> Result {
        let fuser = if self.assets.is_file() {
            if self.options != PackOptions::default() {
                return Err(Failure::usage(format!(
                    "the options for packing apply to a folder, and {} is a file, which is \
                     attached as it is",
                    quoted(&self.assets)
                )));
            }
            Fuser::with_pack(&self.program, &self.assets).on_progress(progress::bar("Fusing"))
        } else {
            Fuser::with_folder(&self.program, self.options.packer(&self.assets)?)
        };
        fuser.on_warning(|warning| output::warn(warning)).write_to(&self.output)?;
        destination::warn_of_unportable_names(&self.output, &[""]);
        Ok(())
    }
}
