//! Options that several verbs share. Their mistakes are wrong usage.

use pak_core::Pattern;

/// What a walk leaves out.
#[derive(Debug, clap::Args)]
pub struct Skips {
    /// Leave out what this gitignore-style pattern covers; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub exclude: Vec<String>,

    /// Take what this pattern covers even if it is clutter, as .git and .env are; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub keep: Vec<String>,
}

/// Which files of a folder are assets.
#[derive(Debug, clap::Args)]
pub struct Filters {
    /// Take only what this gitignore-style pattern covers; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub include: Vec<String>,

    #[command(flatten)]
    pub skips: Skips,
}

fn pattern(text: &str) -> pak_core::Result<String> {
    Pattern::new(text).map(|_| text.to_owned())
}
