//! Options that several verbs share. Their mistakes are wrong usage.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pak_core::{Codec, Editor, Packer, PakFile, Pattern};

use crate::failure::{Failure, Result};
use crate::output::quoted;

/// What a walk leaves out.
#[derive(Debug, clap::Args)]
pub struct Skips {
    /// Leave out what this gitignore-style pattern covers; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub exclude: Vec<String>,

    /// Take what this pattern covers even if it is clutter or looks like a secret; may be repeated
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

/// Whether and how new files are compressed.
#[derive(Debug, clap::Args)]
pub struct Compressing {
    /// Compress each new file, unless it is compressed already or would gain under 5%
    #[arg(long, value_name = "CODEC", value_parser = codec())]
    compress: Option<Codec>,

    /// From 1 to 9 for deflate [default: 5], and to 19 for zstd [default: 6]
    #[arg(long, value_name = "N", requires = "compress")]
    level: Option<u32>,

    /// Leave what this pattern covers uncompressed; may be repeated
    #[arg(long, value_name = "PATTERN", requires = "compress", value_parser = pattern)]
    store: Vec<String>,
}

impl Compressing {
    pub fn for_packer<'a>(&self, packer: Packer<'a>) -> Result<Packer<'a>> {
        let Some((codec, level)) = self.choice()? else { return Ok(packer) };
        Ok(packer.compress(codec).level(level).store(&self.store))
    }

    pub fn for_editor<'a>(&self, editor: Editor<'a>) -> Result<Editor<'a>> {
        let Some((codec, level)) = self.choice()? else { return Ok(editor) };
        Ok(editor.compress(codec).level(level).store(&self.store))
    }

    fn choice(&self) -> Result<Option<(Codec, u32)>> {
        let Some(codec) = self.compress else { return Ok(None) };
        let level = self.level.unwrap_or(codec.default_level());
        if codec.levels().contains(&level) {
            return Ok(Some((codec, level)));
        }
        let (least, most) = codec.levels().into_inner();
        Err(Failure::usage(format!("--level must be from {least} to {most} for {codec}")))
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

fn codec() -> impl TypedValueParser<Value = Codec> {
    let available = Codec::ALL.iter().filter(|codec| codec.is_available());
    PossibleValuesParser::new(available.map(|codec| codec.name()))
        .try_map(|name| name.parse::<Codec>())
}

fn pattern(text: &str) -> pak_core::Result<String> {
    Pattern::new(text).map(|_| text.to_owned())
}
