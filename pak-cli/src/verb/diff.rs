use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use clap::ValueHint;
use pak_core::Printable;

use crate::bundle::Reading;
use crate::compare::Comparer;
use crate::failure::{Failure, Result};
use crate::leaf::Leaf;
use crate::output::{self, BAD, CHANGED, GOOD};

/// Compare two packs, zip files, executables or folders
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each line is A (added in B), D (deleted from A) or M (modified), and a name. A folder is read as \
`pak create` reads it, under the same options.

Examples:
  pak diff v1.pak v2.pak
  pak diff target/release/game assets --exclude '*.psd' --status-if-different 3")]
pub struct Diff {
    /// The old side
    #[arg(value_hint = ValueHint::AnyPath)]
    a: PathBuf,

    /// The new side
    #[arg(value_hint = ValueHint::AnyPath)]
    b: PathBuf,

    #[command(flatten)]
    reading: Reading,

    /// The exit status if there are differences; 3 or more tells them from a failure
    #[arg(long, value_name = "N", default_value_t = 1)]
    status_if_different: u8,
}

impl Diff {
    pub fn run(self) -> Result {
        let (a, b) = (self.reading.open(&self.a, &self.b)?, self.reading.open(&self.b, &self.a)?);
        self.reading.check_options(&[&self.a, &self.b])?;
        let (old, mut new) = (a.leaves()?, b.leaves()?);
        let mut comparer = Comparer::default();
        let mut changes = BTreeMap::new();
        for (name, old) in old {
            if new.get(&name).is_none_or(|new| new.is_folder() != old.is_folder()) {
                changes.insert(shown(name, &old), (BAD, 'D'));
            } else if let Some(new) = new.remove(&name) {
                if !comparer.same(&old, &new)? {
                    changes.insert(name, (CHANGED, 'M'));
                }
            }
        }
        changes.extend(new.into_iter().map(|(name, new)| (shown(name, &new), (GOOD, 'A'))));

        let printed = output::print(|out| {
            changes.iter().try_for_each(|(name, (style, letter))| {
                writeln!(out, "{style}{letter}{style:#} {}", Printable(name))
            })
        });
        match printed {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            _ if changes.is_empty() => Ok(()),
            _ => Err(Failure::Reported(self.status_if_different)),
        }
    }
}

fn shown(name: String, leaf: &Leaf<'_>) -> String {
    if leaf.is_folder() { name + "/" } else { name }
}
