//! The pack that a verb writes, and what to warn of afterwards.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use pak_core::{Editor, PakFile};

use crate::failure::Result;
use crate::input::Input;
use crate::options::CompressionOptions;
use crate::output::{self, counted, quoted};
use crate::{names, progress};

/// How many warnings about names are printed. The rest are only counted.
const MAX_WARNINGS: usize = 20;

/// The new pack that `patch` or `merge` writes.
#[derive(Debug, clap::Args)]
pub struct Destination {
    /// The pack to write; an existing one is replaced in one step
    #[arg(short, long, value_name = "OUT.pak", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,

    #[command(flatten)]
    compression: CompressionOptions,

    /// Unpack the files that come from packs too, and store them as --compress says, or uncompressed
    #[arg(long)]
    recompress: bool,
}

impl Destination {
    /// Replaces the pack with one that holds what `fill` adds. The pack is locked first, so `fill`
    /// may read the old one without another writer changing it.
    pub fn replace(
        &self,
        action: &'static str,
        fill: impl FnOnce(&mut Editor<'_>) -> Result,
    ) -> Result {
        let editor = progress::waiting_for(&self.output, || Editor::create(&self.output))?;
        let mut editor = self.compression.apply_to(editor)?.recompress(self.recompress);
        fill(&mut editor)?;
        editor.on_progress(progress::bar(action)).commit()?;
        warn_of_unportable_names(&self.output, &[""]);
        Ok(())
    }

    /// Warns if `--compress` was given, and will not apply to the files that come from `input`.
    pub fn warn_if_copied_as_stored(&self, input: &Input) {
        if input.is_packed && self.compression.compress.is_some() && !self.recompress {
            output::warn(format_args!(
                "--compress has no effect on the files of {}, which are copied as they are stored; \
                 add --recompress to change that",
                quoted(&input.path)
            ));
        }
    }
}

/// Warns of the names that other systems could not extract, among the files and folders `places`.
pub fn warn_of_unportable_names(pack: &Path, places: &[impl AsRef<str>]) {
    // The work is done, so it is no failure if another program has since removed the pack.
    let Ok(pack) = PakFile::open(pack) else { return };
    let mut unportable = pack.unportable_names();
    unportable.retain(|found| {
        found.names().any(|name| {
            let mut places = places.iter().map(AsRef::as_ref);
            places.any(|place| names::is_within(name, place) || names::is_within(place, name))
        })
    });
    unportable.iter().take(MAX_WARNINGS).for_each(output::warn);
    if let Some(rest @ 1..) = unportable.len().checked_sub(MAX_WARNINGS) {
        let (pack, rest) = (quoted(pack.path()), counted(rest, "more such name"));
        output::warn(format_args!("{pack} has {rest}"));
    }
}
