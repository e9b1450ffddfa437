use std::path::PathBuf;

use clap::ValueHint;
use pak_core::Editor;
use pak_core::name::normalize;

use crate::failure::Result;
use crate::options::EditOptions;
use crate::{destination, progress};

/// Give a file or folder another name
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak rename game.pak music/new.ogg music/theme.ogg
  pak rename game.pak Textures textures")]
pub struct Rename {
    /// The pack
    #[arg(value_hint = ValueHint::FilePath)]
    pak: PathBuf,

    /// A file or folder in the pack
    from: String,

    /// Its whole new name, which must not be in use
    to: String,

    #[command(flatten)]
    edit: EditOptions,
}

impl Rename {
    pub fn run(self) -> Result {
        let mut editor = progress::waiting_for(&self.pak, || Editor::open(&self.pak))?;
        editor.rename(&self.from, &self.to)?;
        self.edit.commit(editor, "Rewriting")?;
        destination::warn_of_unportable_names(&self.pak, &[normalize(&self.to)?]);
        Ok(())
    }
}
