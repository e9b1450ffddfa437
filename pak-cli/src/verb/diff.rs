use std::io;
use std::path::PathBuf;

use anstyle::Style;
use clap::ValueHint;
use pak_core::adapter::Printable;
use pak_core::{Difference, DifferenceKind};

use crate::failure::{Failure, Result};
use crate::input::InputOptions;
use crate::output::{self, BAD, CHANGED, GOOD};

/// Compare two packs, zip files, executables or folders
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each line is A (added in B), D (deleted from A) or M (modified), and a name. A folder is read as \
`pak create` reads it, under the same options. What those leave out is left out on both sides.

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
    inputs: InputOptions,

    /// The exit status if there are differences; 3 or more tells them from a failure
    #[arg(long, value_name = "N", default_value_t = 1)]
    status_if_different: u8,
}

impl Diff {
    pub fn run(self) -> Result {
        let (old, new) = (self.inputs.open(&self.a, &self.b)?, self.inputs.open(&self.b, &self.a)?);
        self.inputs.check_usage(&[&self.a, &self.b])?;
        let differences = old.listing.diff(&self.inputs.updated(&old.listing, new.listing)?)?;
        let mut lines: Vec<_> = differences.iter().map(line).collect();
        // The slash after a folder's name can change its place in the order.
        lines.sort_by(|(a, ..), (b, ..)| a.cmp(b));

        let printed = output::print(|out| {
            lines.iter().try_for_each(|(name, letter, style)| {
                writeln!(out, "{style}{letter}{style:#} {}", Printable(name))
            })
        });
        match printed {
            // After a closed pipe the exit status still says whether the two differ.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
            _ if lines.is_empty() => Ok(()),
            _ => Err(Failure::Reported(self.status_if_different)),
        }
    }
}

/// The name to print, the letter before it, and that letter's colour.
fn line(difference: &Difference) -> (String, char, Style) {
    let name = format!("{}{}", difference.name(), if difference.is_dir() { "/" } else { "" });
    match difference.kind() {
        DifferenceKind::Added => (name, 'A', GOOD),
        DifferenceKind::Removed => (name, 'D', BAD),
        _ => (name, 'M', CHANGED),
    }
}
