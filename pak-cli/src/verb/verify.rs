use crate::archive::Archive;
use crate::container::Container;
use crate::failure::{Failure, Result};
use crate::output::{self, GOOD, counted};

/// Check every file against its checksum, and name each damaged one
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak verify game.pak
  pak verify mods/winter.zip
  pak verify target/release/game")]
pub struct Verify {
    #[command(flatten)]
    container: Container,
}

impl Verify {
    pub fn run(self) -> Result {
        self.container.for_each(verify)
    }
}

fn verify(archive: &Archive) -> Result {
    let (label, files) = (archive.label(), counted(archive.files().count(), "file"));
    let damage = archive.find_damage()?;
    if !damage.is_empty() {
        damage.iter().for_each(Failure::report);
        return Err(Failure::Error(format!("{label} has damage in {} of {files}", damage.len())));
    }
    // Each of these got a warning when the archive was opened.
    if let left_out @ 1.. = archive.resolver.problems().len() {
        let left_out = counted(left_out, "item");
        return Err(Failure::Error(format!("{label} has {left_out} that no game will see")));
    }
    Ok(output::print(|out| writeln!(out, "{label} is {GOOD}sound{GOOD:#}: {files}"))?)
}
