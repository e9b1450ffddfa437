use crate::container::{Container, Numbered};
use crate::failure::{Failure, Result};
use crate::output::{self, GOOD, counted, quoted};
use crate::progress;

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
        if let Some(zip) = self.container.zip()? {
            let files = zip.leaves().filter(|(_, leaf)| !leaf.is_folder()).count();
            let (label, damage) = (quoted(&zip.path), zip.find_damage()?);
            if let (left_out @ 1.., []) = (zip.resolver.problems().len(), &damage[..]) {
                let left_out = counted(left_out, "item");
                return Err(Failure::Error(format!(
                    "{label} has {left_out} that no game will see"
                )));
            }
            return conclude(&label, files, &damage);
        }
        let mut outcome = Ok(());
        for Numbered { number, pack } in self.container.survey()? {
            match pack.map_err(Failure::from).and_then(|pack| self.check(number, &pack)) {
                // The verdict is the exit status, whether or not anyone reads on.
                Ok(()) | Err(Failure::ClosedPipe) => {}
                Err(failure) => {
                    failure.report();
                    outcome = Err(Failure::Reported(1));
                }
            }
        }
        outcome
    }

    fn check(&self, number: usize, pack: &pak_core::PakFile) -> Result {
        let damage = pack.find_damage(progress::bar("Verifying"))?;
        let damage = Vec::from_iter(damage.into_iter().map(Failure::from));
        conclude(&self.container.label(number, pack), pack.files().count(), &damage)
    }
}

fn conclude(label: &str, files: usize, damage: &[Failure]) -> Result {
    let files = counted(files, "file");
    if damage.is_empty() {
        return Ok(output::print(|out| writeln!(out, "{label} is {GOOD}sound{GOOD:#}: {files}"))?);
    }
    damage.iter().for_each(Failure::report);
    Err(Failure::Error(format!("{label} has damage in {} of {files}", damage.len())))
}
