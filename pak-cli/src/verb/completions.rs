use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, output};

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak completions bash > ~/.local/share/bash-completion/completions/pak
  pak completions fish > ~/.config/fish/completions/pak.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        // The script is collected first, because the generator panics if it meets a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pak", &mut script);
        Ok(output::print(|out| out.write_all(&script))?)
    }
}
