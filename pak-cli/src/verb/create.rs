use std::fs;
use std::path::PathBuf;

use clap::ValueHint;

use crate::failure::{Failure, Result};
use crate::options::{Compressing, Filters};
use crate::output::{self, quoted};
use crate::{destination, progress};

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
    filters: Filters,

    #[command(flatten)]
    compression: Compressing,

    /// Align every file to a power of two up to 4096 [default: 16]
    #[arg(long, value_name = "N", value_parser = alignment)]
    align: Option<usize>,

    /// Record modification times, clamped to SOURCE_DATE_EPOCH if it is set
    #[arg(long)]
    mtime: bool,

    /// Write an empty pack if the folder is missing
    #[arg(long)]
    optional: bool,
}

impl Create {
    pub fn run(self) -> Result {
        let out = quoted(&self.out);
        if self.out.is_dir() {
            let why = "is a folder; name the pack first: pak create OUT.pak DIR";
            return Err(Failure::Error(format!("{out} {why}")));
        }
        destination::check_replaceable(&self.out)?;
        let was_read_only = fs::metadata(&self.out).is_ok_and(|old| old.permissions().readonly());
        let mut packer = self
            .filters
            .packer(&self.dir)
            .mtime(self.mtime)
            .optional(self.optional)
            .on_warning(|warning| output::warn(warning))
            .on_progress(progress::bar("Packing"));
        if let Some(align) = self.align {
            packer = packer.align(align);
        }
        self.compression.for_packer(packer)?.write_to(&self.out)?;
        if was_read_only {
            output::warn(format_args!("{out} is read-only, and was replaced all the same"));
        }
        destination::warn_of_names(&self.out, &[""]);
        Ok(())
    }
}

fn alignment(text: &str) -> Result<usize, &'static str> {
    let align = text.parse().ok().filter(|&align: &usize| align.is_power_of_two() && align <= 4096);
    align.ok_or("the alignment must be a power of two from 1 to 4096")
}
