use std::path::PathBuf;

use clap::ValueHint;
use pak_core::{Editor, PakFile};

use crate::failure::Result;
use crate::options::{EditOptions, Globs};
use crate::progress;

/// Remove files and folders, and rewrite the pack without them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak remove game.pak music/old.ogg textures/unused
  pak remove game.pak --glob '*.psd'")]
pub struct Remove {
    /// The pack
    #[arg(value_hint = ValueHint::FilePath)]
    pak: PathBuf,

    /// Files and folders in the pack; if one is missing, none is removed
    #[arg(value_name = "NAME", required_unless_present = "glob")]
    names: Vec<String>,

    #[command(flatten)]
    globs: Globs,

    #[command(flatten)]
    edit: EditOptions,
}

impl Remove {
    pub fn run(mut self) -> Result {
        let mut editor = progress::waiting_for(&self.pak, || Editor::open(&self.pak))?;
        // The editor holds the lock, so this is the pack that it will change.
        let pack = PakFile::open(&self.pak)?;
        let entries = pack.descriptors().map(|row| (row.name(), row.is_dir()));
        self.names.extend(self.globs.covered(&self.pak, entries)?);
        // Windows may refuse to replace a file that is open.
        drop(pack);
        editor.remove_all(&self.names)?;
        self.edit.commit(editor, "Rewriting")
    }
}
