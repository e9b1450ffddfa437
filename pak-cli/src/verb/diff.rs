use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use pak_base::sys::Stat;
use pak_base::walk::Source;
use pak_base::write::{Plan, Settings};
use pak_core::__private::is_program;
use pak_core::Printable;

use crate::compare::{Comparer, Content};
use crate::failure::{Failure, Result};
use crate::input::{self, Input, Numbered};
use crate::options::Filters;
use crate::output::{self, BAD, CHANGED, GOOD};

/// Compare two packs, executables or folders
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each line is A (added in B), D (deleted from A) or M (modified), and a name. The exit status is 1 \
if there are differences. A folder is read as `pak create` reads it, under the same options.

Examples:
  pak diff v1.pak v2.pak
  pak diff target/release/game assets --exclude '*.psd'")]
pub struct Diff {
    /// The old side
    #[arg(value_hint = ValueHint::AnyPath)]
    a: PathBuf,

    /// The new side
    #[arg(value_hint = ValueHint::AnyPath)]
    b: PathBuf,

    /// Read only this archive of each executable, as `pak info` numbers them
    #[arg(long, value_name = "N")]
    archive: Option<NonZeroUsize>,

    #[command(flatten)]
    filters: Filters,
}

enum Side {
    Folder(Vec<Source>, Vec<Stat>),
    Archives(Vec<Numbered>),
}

impl Diff {
    pub fn run(self) -> Result {
        let (a, b) = (self.open(&self.a, &self.b)?, self.open(&self.b, &self.a)?);
        self.check_options([&a, &b])?;
        let (old, mut new) = (a.contents()?, b.contents()?);
        let mut comparer = Comparer::default();
        let mut changes = BTreeMap::new();
        for (name, old) in old {
            let Some(new) = new.remove(&name) else {
                changes.insert(name, (BAD, 'D'));
                continue;
            };
            let modes = old.is_executable().zip(new.is_executable());
            if modes.is_some_and(|(old, new)| old != new) || !comparer.same(&old, &new)? {
                changes.insert(name, (CHANGED, 'M'));
            }
        }
        changes.extend(new.into_keys().map(|name| (name, (GOOD, 'A'))));

        let printed = output::print(|out| {
            changes.iter().try_for_each(|(name, (style, letter))| {
                writeln!(out, "{style}{letter}{style:#} {}", Printable(name))
            })
        });
        match printed {
            Ok(()) | Err(Failure::ClosedPipe) if !changes.is_empty() => Err(Failure::Reported),
            other => other,
        }
    }

    /// An option that did nothing would let a script believe in a filter that is not there.
    fn check_options(&self, sides: [&Side; 2]) -> Result {
        let Filters { include, skips } = &self.filters;
        let has_filters = [include, &skips.exclude, &skips.keep].iter().any(|it| !it.is_empty());
        if has_filters && !sides.iter().any(|side| matches!(side, Side::Folder(..))) {
            let why = "--include, --exclude and --keep apply to folders, and neither side is one";
            return Err(Failure::usage(why));
        }
        if self.archive.is_some() && !is_program(&self.a) && !is_program(&self.b) {
            return Err(Failure::usage(
                "--archive applies to executables, and neither side is one",
            ));
        }
        Ok(())
    }

    fn open(&self, path: &Path, other: &Path) -> Result<Side> {
        if !path.is_dir() {
            let archive = self.archive.filter(|_| is_program(path));
            return Input { path: path.to_owned(), archive }.open().map(Side::Archives);
        }
        let settings = Settings {
            include: self.filters.include.clone(),
            exclude: self.filters.skips.exclude.clone(),
            keep: self.filters.skips.keep.clone(),
            ..Settings::default()
        };
        let mut plan = Plan::new(path.to_owned(), &settings).map_err(|failure| failure.error)?;
        // A pack that was created inside the folder does not hold itself.
        let stats = plan.stat_without(other)?;
        Ok(Side::Folder(plan.sources, stats))
    }
}

impl Side {
    /// By name, which for an empty folder ends in `/`.
    fn contents(&self) -> Result<BTreeMap<String, Content<'_>>> {
        let mut contents = BTreeMap::new();
        let key = |name: &str, is_dir| format!("{name}{}", if is_dir { "/" } else { "" });
        match self {
            Self::Folder(sources, stats) => {
                for (source, &stat) in sources.iter().zip(stats) {
                    let loose = Content::Loose(source, stat);
                    contents.insert(key(&source.name, source.is_dir), loose);
                }
            }
            Self::Archives(archives) => {
                for (name, (archive, row)) in input::merge(archives, |_| true)? {
                    contents.insert(key(name, row.is_dir()), Content::Packed(&archive.pack, row));
                }
            }
        }
        Ok(contents)
    }
}
