use std::path::{Component, Path, PathBuf};

use clap::ValueHint;
use pak_core::Editor;
use pak_core::name::from_path;

use crate::failure::{Failure, Result};
use crate::options::{Compressing, Skips};
use crate::output::{self, quoted};
use crate::{destination, progress};

/// Add or replace files, without rewriting the pack
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A folder is walked as `pak create` walks it, with --exclude and --keep relative to that folder. A \
file that you name is always added.

Examples:
  pak add game.pak textures/wall.tga music
  pak add game.pak -C mods . --exclude '*.psd'")]
pub struct Add {
    /// The pack, which is created if it is missing
    #[arg(value_hint = ValueHint::FilePath)]
    pak: PathBuf,

    /// Files and folders, each stored under the relative path given
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// The folder that the paths are relative to
    #[arg(short = 'C', long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    directory: Option<PathBuf>,

    #[command(flatten)]
    skips: Skips,

    #[command(flatten)]
    compression: Compressing,
}

impl Add {
    pub fn run(self) -> Result {
        let names = self.paths.iter().map(|path| name_of(path)).collect::<Result<Vec<_>>>()?;
        let editor = progress::waiting_for(&self.pak, || Editor::open_or_create(&self.pak))?;
        let mut editor = self
            .compression
            .for_editor(editor)?
            .exclude(self.skips.exclude)
            .keep(self.skips.keep)
            .on_warning(|warning| output::warn(warning))
            .on_progress(progress::bar("Adding"));
        let directory = self.directory.unwrap_or_default();
        for (name, path) in names.iter().zip(&self.paths) {
            editor.add_path(name, directory.join(path))?;
        }
        editor.commit()?;
        destination::warn_of_names(&self.pak, &names);
        Ok(())
    }
}

fn name_of(path: &Path) -> Result<String> {
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(from_path(path)?);
    }
    Err(Failure::Error(format!(
        "{} cannot be a name in a pack: it is absolute or holds `..`; give the folder with -C, \
         and the path from there",
        quoted(path)
    )))
}
