use std::io::Read;

use pak_core::PakFile;

use crate::container::{Container, Numbered, Opened};
use crate::failure::{Failure, Result};
use crate::output::{self, GOOD, counted, quoted};
use crate::progress;
use crate::zip::Zip;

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
        let archives = match self.container.open_each()? {
            Opened::Packs(archives) => archives,
            Opened::Zip(zip) => return self.check_zip(&zip),
        };
        let mut outcome = Ok(());
        for Numbered { number, pack } in archives {
            match pack.map_err(Failure::from).and_then(|pack| self.check_pack(number, &pack)) {
                // After a closed pipe the exit status must still cover the remaining archives.
                Ok(()) | Err(Failure::ClosedPipe) => {}
                Err(failure) => {
                    failure.report();
                    outcome = Err(Failure::Reported(1));
                }
            }
        }
        outcome
    }

    fn check_pack(&self, number: usize, pack: &PakFile) -> Result {
        let damage = pack.find_damage(progress::bar("Verifying"))?;
        let damage = Vec::from_iter(damage.into_iter().map(Failure::from));
        report_result(&self.container.label(number, pack), pack.files().count(), &damage)
    }

    fn check_zip(&self, zip: &Zip) -> Result {
        let (label, damage) = (quoted(&self.container.path), self.find_damage_in(zip)?);
        if let (left_out @ 1.., []) = (zip.resolver.problems().len(), &damage[..]) {
            let left_out = counted(left_out, "item");
            return Err(Failure::Error(format!("{label} has {left_out} that no game will see")));
        }
        report_result(&label, zip.files().count(), &damage)
    }

    /// Reads every file to its end, which checks its CRC, and returns what went wrong.
    fn find_damage_in(&self, zip: &Zip) -> Result<Vec<Failure>> {
        let total = zip.files().map(|(_, file)| file.size()).fold(0, u64::saturating_add);
        let (mut report, mut done) = (progress::reporter("Verifying"), 0);
        let (mut damage, mut buffer) = (Vec::new(), vec![0; 256 << 10]);
        for (name, _) in zip.files() {
            let mut file = match zip.resolver.open(name) {
                Ok(file) => file,
                Err(error) => {
                    damage.push(error.into());
                    continue;
                }
            };
            loop {
                match file.read(&mut buffer) {
                    Ok(0) => break,
                    Ok(count) => done += count as u64,
                    Err(cause) => {
                        damage.push(Failure::unreadable(&self.container.path, cause));
                        break;
                    }
                }
                if report(name, done, total).is_break() {
                    return Err(Failure::Error(format!("cancelled at {}", quoted(name))));
                }
            }
        }
        Ok(damage)
    }
}

/// Says that the archive is sound, or else reports each piece of `damage` and fails.
fn report_result(label: &str, files: usize, damage: &[Failure]) -> Result {
    let files = counted(files, "file");
    if damage.is_empty() {
        return Ok(output::print(|out| writeln!(out, "{label} is {GOOD}sound{GOOD:#}: {files}"))?);
    }
    damage.iter().for_each(Failure::report);
    Err(Failure::Error(format!("{label} has damage in {} of {files}", damage.len())))
}
