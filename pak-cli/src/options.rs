//! Options that several verbs share. Their mistakes are wrong usage.

use std::path::Path;

use pak_core::{Packer, PakFile, Pattern};

use crate::failure::{Failure, Result};
use crate::output::quoted;

/// What a walk leaves out.
#[derive(Debug, clap::Args)]
pub struct Skips {
    /// Leave out what this gitignore-style pattern covers; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub exclude: Vec<String>,

    /// Take what this pattern covers even if it is clutter, as .git and .env are; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub keep: Vec<String>,
}

/// Which files of a folder are assets.
#[derive(Debug, clap::Args)]
pub struct Filters {
    /// Take only what this gitignore-style pattern covers; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub include: Vec<String>,

    #[command(flatten)]
    pub skips: Skips,
}

impl Filters {
    pub fn is_empty(&self) -> bool {
        [&self.include, &self.skips.exclude, &self.skips.keep].iter().all(|it| it.is_empty())
    }

    pub fn packer(&self, folder: &Path) -> Packer<'static> {
        let packer = Packer::new(folder).exclude(&self.skips.exclude).keep(&self.skips.keep);
        if self.include.is_empty() { packer } else { packer.include(&self.include) }
    }
}

/// Patterns, for verbs whose plain arguments are names even if they hold `*` or `[`.
#[derive(Debug, clap::Args)]
pub struct Globs {
    /// Whatever this gitignore-style pattern covers, besides any NAME; may be repeated
    #[arg(short, long, value_name = "PATTERN", value_parser = Pattern::new)]
    glob: Vec<Pattern>,
}

impl Globs {
    /// The files and empty folders that are covered. Each pattern must cover something.
    pub fn covered(&self, path: &Path, packs: &[&PakFile]) -> Result<Vec<String>> {
        let mut covered = Vec::new();
        for pattern in &self.glob {
            let before = covered.len();
            let rows = packs.iter().flat_map(|pack| pack.descriptors());
            // Only the slash tells a pattern such as `saves/` that the name is a folder.
            let rows = rows.filter(|row| {
                pattern.covers(row.name())
                    || (row.is_dir() && pattern.covers(&format!("{}/", row.name())))
            });
            covered.extend(rows.map(|row| row.name().to_owned()));
            if covered.len() == before {
                let (pattern, path) = (quoted(pattern.as_str()), quoted(path));
                return Err(Failure::Error(format!("{pattern} covers nothing in {path}")));
            }
        }
        Ok(covered)
    }
}

fn pattern(text: &str) -> pak_core::Result<String> {
    Pattern::new(text).map(|_| text.to_owned())
}
