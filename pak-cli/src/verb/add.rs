use std::path::{Component, Path, PathBuf};

use clap::ValueHint;
use pak_core::__private::quoted_path;
use pak_core::Editor;

use crate::failure::{Failure, Result};
use crate::options::Skips;
use crate::progress;

/// Add or replace files, without rewriting the pack
#[derive(Debug, clap::Args)]
#[command(after_help = "\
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
}

impl Add {
    pub fn run(self) -> Result {
        let names = self.paths.iter().map(|path| name_of(path)).collect::<Result<Vec<_>>>()?;
        let mut editor = progress::waiting_for(&self.pak, || Editor::open_or_create(&self.pak))?
            .exclude(self.skips.exclude)
            .keep(self.skips.keep)
            .on_progress(progress::bar("Adding"));
        let directory = self.directory.unwrap_or_default();
        for name in names {
            editor.add_path(name, directory.join(name))?;
        }
        Ok(editor.commit()?)
    }
}

fn name_of(path: &Path) -> Result<&str> {
    let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let why = match path.to_str() {
        _ if !path.components().all(leads_down) => {
            "is absolute or holds `..`; give the folder with -C, and the path from there"
        }
        None => "is not UTF-8; rename it",
        Some(name) if !cfg!(windows) && name.contains('\\') => {
            "holds a backslash; separate folders with `/`, or rename it"
        }
        Some(name) => return Ok(name),
    };
    Err(Failure::Error(format!("{} cannot be a name in a pack: it {why}", quoted_path(path))))
}
