use std::path::PathBuf;

use clap::ValueHint;
use pak_core::Editor;

use crate::failure::Result;
use crate::progress;

/// Rewrite a pack without the dead space that adding and --in-place leave
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  pak compact game.pak")]
pub struct Compact {
    /// The pack
    #[arg(value_hint = ValueHint::FilePath)]
    pak: PathBuf,
}

impl Compact {
    pub fn run(self) -> Result {
        let editor = progress::waiting_for(&self.pak, || Editor::open(&self.pak))?;
        Ok(editor.on_progress(progress::bar("Compacting")).commit_compacted()?)
    }
}
