use std::fs;
use std::path::PathBuf;

use clap::ValueHint;
use pak_base::error::quoted_path;
use pak_base::write::check_align;
use pak_core::{ErrorKind, Packer, PakFile};

use crate::failure::{Failure, Result};
use crate::options::Filters;
use crate::progress;

/// Pack a folder, to the same bytes as include_pak!
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak create game.pak assets
  pak create web.pak dist --exclude '*.map' --align 64")]
pub struct Create {
    /// The pack to write; an existing one is replaced in one step
    #[arg(value_name = "OUT.pak", value_hint = ValueHint::FilePath)]
    out: PathBuf,

    /// The folder to pack
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,

    #[command(flatten)]
    filters: Filters,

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
        self.check_out()?;
        let mut packer = Packer::new(&self.dir)
            .exclude(self.filters.skips.exclude)
            .keep(self.filters.skips.keep)
            .mtime(self.mtime)
            .optional(self.optional)
            .on_progress(progress::bar("Packing"));
        if !self.filters.include.is_empty() {
            packer = packer.include(self.filters.include);
        }
        if let Some(align) = self.align {
            packer = packer.align(align);
        }
        Ok(packer.write_to(&self.out)?)
    }

    /// A slip of the arguments must not destroy an executable, or another program's `.pak`.
    fn check_out(&self) -> Result {
        use ErrorKind::{Damaged, IsADirectory, NewerVersion, NotFound, TooLarge, Truncated};

        let Err(error) = PakFile::open(&self.out) else { return Ok(()) };
        let message = match error.kind() {
            NotFound | Damaged | Truncated | NewerVersion | TooLarge => return Ok(()),
            IsADirectory => {
                let out = quoted_path(&self.out);
                format!("{out} is a folder; name the pack first: pak create OUT.pak DIR")
            }
            _ if fs::metadata(&self.out).is_ok_and(|found| found.len() == 0) => return Ok(()),
            _ => format!("{error}; choose another name, or delete it first"),
        };
        Err(Failure::Error(message))
    }
}

fn alignment(text: &str) -> Result<usize, Box<dyn std::error::Error + Send + Sync>> {
    Ok(check_align(text.parse()?)?)
}
