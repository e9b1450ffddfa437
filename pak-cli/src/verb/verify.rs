use crate::container::{Container, Numbered};
use crate::failure::{Failure, Result};
use crate::output::{self, GOOD, counted};
use crate::progress;

/// Check every file against its checksum, and name each damaged one
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak verify game.pak
  pak verify target/release/game")]
pub struct Verify {
    #[command(flatten)]
    container: Container,
}

impl Verify {
    pub fn run(self) -> Result {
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
        let label = self.container.label(number, pack);
        let files = counted(pack.files().count(), "file");
        let damage = pack.find_damage(progress::bar("Verifying"))?;
        if damage.is_empty() {
            output::print(|out| writeln!(out, "{label} is {GOOD}sound{GOOD:#}: {files}"))?;
            return Ok(());
        }
        let summary = format!("{label} has damage in {} of {files}", damage.len());
        damage.into_iter().for_each(|error| Failure::from(error).report());
        Err(Failure::Error(summary))
    }
}
