use std::io::{self, Write};

use pak_core::name::normalize;

use crate::container::{self, Container, Opened};
use crate::failure::{Failure, Result};

/// Write one file's bytes to standard output
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak cat game.pak config/keys.toml
  pak cat target/release/game textures/wall.tga > wall.tga")]
pub struct Cat {
    #[command(flatten)]
    container: Container,

    /// The file's name in the pack
    name: String,
}

impl Cat {
    pub fn run(self) -> Result {
        let archives = match self.container.open()? {
            Opened::Packs(archives) => archives,
            Opened::Zip(zip) => {
                let (mut file, mut out) = (zip.resolver.open(&self.name)?, io::stdout().lock());
                return Ok(io::copy(&mut file, &mut out).and_then(|_| out.flush())?);
            }
        };
        let name = normalize(&self.name)?;
        let holder = match container::first_holders(&archives, |stored| stored == name)?.pop_first()
        {
            Some((_, holder)) => holder,
            // The library's error for a single archive is better, as it can say that the name is a folder.
            None if archives.len() == 1 => &archives[0],
            None => {
                let names = container::file_names(&archives);
                return Err(Failure::no_match(&name, &self.container.path, names));
            }
        };
        let mut out = io::stdout().lock();
        holder.pack.copy_to(&name, &mut out).map_err(|error| match error.io_kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => error.into(),
        })?;
        Ok(out.flush()?)
    }
}
