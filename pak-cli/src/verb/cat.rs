use std::io::{self, BufReader, Write};

use pak_core::ErrorKind;
use pak_core::name::normalize;

use crate::container::Container;
use crate::failure::Result;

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
        let (tree, name) = (self.container.open()?, normalize(&self.name)?);
        let file = match tree.resolver(|stored| stored == name)?.open(&name) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(tree.no_match(&name)),
            file => file?,
        };
        let mut out = io::stdout().lock();
        io::copy(&mut BufReader::with_capacity(256 << 10, file), &mut out)?;
        Ok(out.flush()?)
    }
}
