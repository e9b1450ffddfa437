use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueHint;
use pak_base::name::outermost;
use pak_core::Editor;
use pak_core::name::normalize;

use crate::failure::Result;
use crate::progress;

/// Remove files and folders; their bytes stay until `pak compact`
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  pak remove game.pak music/old.ogg textures/unused")]
pub struct Remove {
    /// The pack
    #[arg(value_hint = ValueHint::FilePath)]
    pak: PathBuf,

    /// Files and folders in the pack; if one is missing, none is removed
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
}

impl Remove {
    pub fn run(self) -> Result {
        let names: BTreeSet<_> =
            self.names.iter().map(|name| normalize(name)).collect::<Result<_, _>>()?;
        let mut editor = progress::waiting_for(&self.pak, || Editor::open(&self.pak))?;
        outermost(&names).try_for_each(|name| editor.remove(name))?;
        Ok(editor.commit()?)
    }
}
