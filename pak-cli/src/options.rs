//! Options that several verbs share.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pak_core::name::normalize;
use pak_core::{Codec, Editor, Packer, Pattern};

use crate::failure::{Failure, Result};
use crate::output::{self, quoted};
use crate::{names, progress};

/// How `create` packs a folder.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct PackOptions {
    #[command(flatten)]
    folders: FolderOptions,

    #[command(flatten)]
    compression: CompressionOptions,

    /// Align every file to a power of two up to 4096 [default: 16]
    #[arg(long, value_name = "N", value_parser = parse_alignment)]
    align: Option<usize>,

    /// Record modification times, clamped to SOURCE_DATE_EPOCH if it is set
    #[arg(long)]
    mtime: bool,
}

impl PackOptions {
    /// A packer of `folder` that shows its progress.
    pub fn packer(&self, folder: &Path) -> Result<Packer<'static>> {
        self.folders.walk.warn_of_unused_keeps(&[folder]);
        let mut packer =
            self.folders.packer(folder).mtime(self.mtime).on_progress(progress::bar("Packing"));
        if let Some(align) = self.align {
            packer = packer.align(align);
        }
        let Some((codec, level)) = self.compression.codec_and_level()? else { return Ok(packer) };
        Ok(packer.compress(codec).level(level).store(&self.compression.store))
    }
}

/// Which files of a folder are assets, and what they are called.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct FolderOptions {
    /// Take only what this gitignore-style pattern matches; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = check_pattern)]
    pub include: Vec<String>,

    #[command(flatten)]
    pub walk: WalkOptions,

    /// Accept a folder that has no files; `create` and `fuse` then accept a missing one too
    #[arg(long)]
    optional: bool,
}

impl FolderOptions {
    pub fn packer(&self, folder: &Path) -> Packer<'static> {
        let packer = self.walk.packer(folder).optional(self.optional);
        if self.include.is_empty() { packer } else { packer.include(&self.include) }
    }

    pub fn selects_everything(&self) -> bool {
        self.include.is_empty() && self.walk.exclude.is_empty() && self.walk.prefix().is_empty()
    }

    /// A test of whether `--prefix`, `--include` and `--exclude` select a file or an empty folder,
    /// given its stored name and whether it is a folder.
    pub fn selection(&self) -> Result<impl Fn(&str, bool) -> bool> {
        let (include, exclude) =
            (names::patterns(&self.include)?, names::patterns(&self.walk.exclude)?);
        let prefix = self.walk.prefix();
        Ok(move |name: &str, is_dir| {
            if !names::is_within(name, prefix) {
                return false;
            }
            let name = name[prefix.len()..].trim_start_matches('/');
            let covers = |pattern| names::is_covered(pattern, name, is_dir);
            (include.is_empty() || include.iter().any(covers)) && !exclude.iter().any(covers)
        })
    }
}

/// The folder options that `add` has too. It needs no `--include`, since it is given the files.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct WalkOptions {
    /// Leave out what this gitignore-style pattern matches; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = check_pattern)]
    pub exclude: Vec<String>,

    /// Take what this pattern matches even if it is clutter, a secret or an LFS pointer; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = check_pattern)]
    pub keep: Vec<String>,

    /// Put this folder in front of the name of every loose file; patterns do not see it
    #[arg(long, value_name = "FOLDER", value_parser = parse_name)]
    pub prefix: Option<String>,
}

impl WalkOptions {
    /// The prefix as a stored name, which is empty if there is none.
    pub fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or_default()
    }

    pub fn packer(&self, folder: &Path) -> Packer<'static> {
        Packer::new(folder).exclude(&self.exclude).keep(&self.keep).prefix(self.prefix())
    }

    /// Warns of each `--keep` that matches nothing in the folders among `paths` once `--exclude` has
    /// been applied. People expect it to make an exception to `--exclude`, which it does not.
    pub fn warn_of_unused_keeps(&self, paths: &[impl AsRef<Path>]) {
        if self.exclude.is_empty() || self.keep.is_empty() {
            return;
        }
        let folders = paths.iter().map(AsRef::as_ref).filter(|path| path.is_dir());
        let listed: Result<Vec<_>, _> =
            folders.map(|it| self.packer(it).optional(true).prefix("").list("")).collect();
        // The walk that packs the folder will report the same error.
        let Ok(listed) = listed else { return };
        for keep in self.keep.iter().flat_map(|text| Pattern::new(text)) {
            let mut taken = listed.iter().flatten();
            if !taken.any(|(name, path)| names::is_covered(&keep, name, path.is_dir())) {
                output::warn(format_args!(
                    "--keep {} has no effect: --exclude wins over it, and it matches nothing else",
                    quoted(keep.as_str())
                ));
            }
        }
    }
}

/// Whether and how new files are compressed.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct CompressionOptions {
    /// Compress each new file, unless it is compressed already or would gain under 5%
    #[arg(long, value_name = "CODEC", value_parser = codec_parser())]
    pub compress: Option<Codec>,

    /// From 1 to 9 for deflate [default: 5], and to 19 for zstd [default: 6]
    #[arg(long, value_name = "N", requires = "compress")]
    level: Option<u32>,

    /// Leave what this pattern matches uncompressed; may be repeated
    #[arg(long, value_name = "PATTERN", requires = "compress", value_parser = check_pattern)]
    store: Vec<String>,
}

impl CompressionOptions {
    pub fn apply_to<'a>(&self, editor: Editor<'a>) -> Result<Editor<'a>> {
        let Some((codec, level)) = self.codec_and_level()? else { return Ok(editor) };
        Ok(editor.compress(codec).level(level).store(&self.store))
    }

    fn codec_and_level(&self) -> Result<Option<(Codec, u32)>> {
        let Some(codec) = self.compress else { return Ok(None) };
        let level = self.level.unwrap_or(codec.default_level());
        if codec.levels().contains(&level) {
            return Ok(Some((codec, level)));
        }
        let (least, most) = codec.levels().into_inner();
        Err(Failure::usage(format!("--level must be from {least} to {most} for {codec}")))
    }
}

/// How `add`, `remove` and `rename` write their changes.
#[derive(Debug, clap::Args)]
pub struct EditOptions {
    /// Append and do not rewrite; that is quick, but old bytes and names stay until `pak compact`
    #[arg(long)]
    in_place: bool,
}

impl EditOptions {
    /// Commits, with a progress bar for `action`.
    pub fn commit(&self, editor: Editor<'_>, action: &'static str) -> Result {
        Ok(editor.in_place(self.in_place).on_progress(progress::bar(action)).commit()?)
    }
}

/// Patterns, for verbs whose plain arguments are names even if they hold `*` or `[`.
#[derive(Debug, clap::Args)]
pub struct Globs {
    /// Whatever this gitignore-style pattern matches, besides any NAME; may be repeated
    #[arg(short, long, value_name = "PATTERN", value_parser = Pattern::new)]
    glob: Vec<Pattern>,
}

impl Globs {
    /// The names that the patterns match among `entries`, each of which is a name in `archive` and
    /// whether it is an empty folder. It is an error if a pattern matches nothing.
    pub fn covered<'a>(
        &self,
        archive: &Path,
        entries: impl Iterator<Item = (&'a str, bool)>,
    ) -> Result<Vec<String>> {
        let (entries, mut covered) = (Vec::from_iter(entries), Vec::new());
        for pattern in &self.glob {
            let before = covered.len();
            let own =
                entries.iter().filter(|(name, is_dir)| names::is_covered(pattern, name, *is_dir));
            covered.extend(own.map(|&(name, _)| name.to_owned()));
            if covered.len() == before {
                let (pattern, archive) = (quoted(pattern.as_str()), quoted(archive));
                return Err(Failure::Error(format!("{pattern} matches nothing in {archive}")));
            }
        }
        Ok(covered)
    }
}

fn codec_parser() -> impl TypedValueParser<Value = Codec> {
    let available = Codec::ALL.iter().filter(|codec| codec.is_available());
    PossibleValuesParser::new(available.map(|codec| codec.name()))
        .try_map(|name| name.parse::<Codec>())
}

fn check_pattern(text: &str) -> pak_core::Result<String> {
    Pattern::new(text).map(|_| text.to_owned())
}

fn parse_name(text: &str) -> pak_core::Result<String> {
    normalize(text).map(Into::into)
}

fn parse_alignment(text: &str) -> Result<usize, &'static str> {
    let align = text.parse().ok().filter(|&align: &usize| align.is_power_of_two() && align <= 4096);
    align.ok_or("the alignment must be a power of two from 1 to 4096")
}
