use std::path::{Component, Path, PathBuf};

use clap::ValueHint;
use pak_core::name::from_path;
use pak_core::{Editor, Pattern};

use crate::failure::{Failure, Result};
use crate::names::{is_covered, patterns};
use crate::options::{CompressionOptions, EditOptions, WalkOptions};
use crate::output::quoted;
use crate::{destination, progress};

/// Add or replace files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A folder is walked as `pak create` walks it, with --exclude and --keep relative to that folder. A \
PATH that --exclude matches is left out too. A key or an .env file that you name yourself is added. \
New files are appended; replacing one rewrites the pack, so that its old bytes are gone.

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
        let (names, paths): (Vec<_>, Vec<_>) = self.chosen()?.into_iter().unzip();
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

    /// The stored name and the place on disk of each PATH that `--exclude` does not match. The shell
    /// may have supplied them, as for `*`, so naming one does not show that it is wanted.
    fn chosen(&self) -> Result<Vec<(String, PathBuf)>> {
        let exclude = patterns(&self.walk.exclude)?;
        let mut chosen = Vec::new();
        for typed in &self.paths {
            let name = stored_name(Path::new(""), typed)?;
            let path = self.directory.clone().unwrap_or_default().join(typed);
            if name.is_empty() || !exclude.iter().any(|it| is_covered(it, &name, path.is_dir())) {
                self.check_nothing_is_missed(&exclude, &name, &path)?;
                chosen.push((stored_name(Path::new(self.walk.prefix()), typed)?, path));
            }
        }
        if chosen.is_empty() {
            return Err(Failure::usage("--exclude matches every PATH, so there is nothing to add"));
        }
        Ok(chosen)
    }

    /// Refuses a pattern such as `art/old` beside the folder `art`, where it means `art/art/old`.
    fn check_nothing_is_missed(&self, exclude: &[Pattern], name: &str, folder: &Path) -> Result {
        // A pattern with no `/` means the same from any folder.
        let has_slash = exclude.iter().any(|pattern| pattern.as_str().contains('/'));
        if !has_slash || !folder.is_dir() {
            return Ok(());
        }
        // The walk that adds the folder will report the same error.
        let listed = self.walk.packer(folder).prefix(name).list(&self.pak).unwrap_or_default();
        for (inner, path) in listed {
            if let Some(pattern) = exclude.iter().find(|it| is_covered(it, &inner, path.is_dir())) {
                return Err(Failure::usage(format!(
                    "--exclude {} would not leave out {}, because patterns start inside the folder \
                     {}; take that folder off the front of the pattern",
                    quoted(pattern.as_str()),
                    quoted(&inner),
                    quoted(name),
                )));
            }
        }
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
