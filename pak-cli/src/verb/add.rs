use std::path::{Component, Path, PathBuf};

use clap::ValueHint;
use pak_core::Editor;
use pak_core::name::from_path;

use crate::failure::{Failure, Result};
use crate::options::{CompressionOptions, EditOptions, WalkOptions};
use crate::output::quoted;
use crate::{destination, progress};

/// Add or replace files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A folder is walked as `pak create` walks it, with --exclude and --keep relative to that folder. A \
key or an .env file that you name yourself is added. New files are appended; replacing one rewrites \
the pack, so that its old bytes are gone.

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
    walk: WalkOptions,

    #[command(flatten)]
    compression: CompressionOptions,

    #[command(flatten)]
    edit: EditOptions,
}

impl Add {
    pub fn run(self) -> Result {
        let prefix = Path::new(self.walk.prefix());
        let names = self.paths.iter().map(|path| stored_name(prefix, path));
        let names = names.collect::<Result<Vec<_>>>()?;
        let directory = self.directory.unwrap_or_default();
        let paths: Vec<_> = self.paths.iter().map(|path| directory.join(path)).collect();
        self.walk.warn_of_unused_keeps(&paths);

        let editor = progress::waiting_for(&self.pak, || Editor::open_or_create(&self.pak))?;
        let mut editor =
            self.compression.apply_to(editor)?.exclude(&self.walk.exclude).keep(&self.walk.keep);
        // Every path is tried, so that one run names every file that is refused.
        let mut has_failed = false;
        for (name, path) in names.iter().zip(&paths) {
            if let Err(error) = editor.add_path(name, path) {
                Failure::from(error).report();
                has_failed = true;
            }
        }
        if has_failed {
            return Err(Failure::Reported(1));
        }
        self.edit.commit(editor, "Adding")?;
        destination::warn_of_unportable_names(&self.pak, &names);
        Ok(())
    }
}

fn stored_name(prefix: &Path, path: &Path) -> Result<String> {
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(from_path(&prefix.join(path))?);
    }
    Err(Failure::Error(format!(
        "{} cannot be a name in a pack: it is absolute or holds `..`; give the folder with -C, \
         and the path from there",
        quoted(path)
    )))
}
