use std::fs;
use std::path::PathBuf;

use clap::ValueHint;

use crate::destination;
use crate::failure::{Failure, Result};
use crate::options::PackOptions;
use crate::output::{self, quoted};

/// Pack a folder, to the same bytes as include_pak!
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak create game.pak assets
  pak create web.pak dist --exclude drafts/ --compress deflate")]
pub struct Create {
    /// The pack to write, which may lie in DIR; an existing one is replaced in one step
    #[arg(value_name = "OUT.pak", value_hint = ValueHint::FilePath)]
    out: PathBuf,

    /// The folder to pack
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,

    #[command(flatten)]
    options: PackOptions,
}

impl Create {
    pub fn run(self) -> Result {
        let out = quoted(&self.out);
        if self.out.is_dir() {
            let why = "is a folder; name the pack first: pak create OUT.pak DIR";
            return Err(Failure::Error(format!("{out} {why}")));
        }
        let was_read_only = fs::metadata(&self.out).is_ok_and(|old| old.permissions().readonly());
        self.options.packer(&self.dir)?.write_to(&self.out)?;
        if was_read_only {
            output::warn(format_args!("{out} is read-only, and was replaced all the same"));
        }
        destination::warn_of_unportable_names(&self.out, &[""]);
        Ok(())
    }
}
