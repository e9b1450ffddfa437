use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueHint;
use pak_core::PakFile;
use pak_core::name::{folders_above, normalize};

use crate::container::Container;
use crate::failure::Result;
use crate::options::Globs;
use crate::progress;

/// Write the files to disk
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak extract game.pak -C out
  pak extract game.pak textures music/theme.ogg -C mods --force
  pak extract game.pak --glob '*.xml' -C mods --skip-existing")]
pub struct Extract {
    #[command(flatten)]
    container: Container,

    /// Extract only these files and folders
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    #[command(flatten)]
    globs: Globs,

    /// The folder to extract into, which is created if need be
    #[arg(short = 'C', long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Overwrite files that exist
    #[arg(short, long)]
    force: bool,

    /// Leave files that exist as they are, and extract the rest
    #[arg(long, conflicts_with = "force")]
    skip_existing: bool,

    /// The most to write, such as 500M, 20G or unlimited [default: 32 times the pack's size, and at
    /// least 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
}

impl Extract {
    pub fn run(mut self) -> Result {
        let tree = self.container.open()?;
        let entries = tree.entries().map(|entry| (entry.name, entry.is_dir));
        self.names.extend(self.globs.covered(&tree.path, entries)?);
        let wanted: BTreeSet<_> =
            self.names.iter().map(|name| normalize(name)).collect::<Result<_, _>>()?;
        let resolver = tree.resolver(|stored| {
            let mut places = folders_above(stored).chain(["", stored]);
            wanted.is_empty() || places.any(|place| wanted.contains(place))
        })?;
        if let Some(name) = wanted.iter().find(|name| resolver.metadata(name).is_err()) {
            return Err(tree.no_match(name));
        }
        // A lone pack's own table is quicker to go through than a resolver's listing.
        let lone_pack = tree.archives[0].pack().filter(|_| tree.archives.len() == 1);
        let mut extractor = lone_pack
            .map_or_else(|| resolver.extractor(), PakFile::extractor)
            .overwrite(self.force)
            .skip_existing(self.skip_existing)
            .on_progress(progress::bar("Extracting"));
        if !wanted.is_empty() {
            extractor = extractor.only(&wanted);
        }
        if let Some(bytes) = self.max_size {
            extractor = extractor.max_size(bytes);
        }
        Ok(extractor.write_to(&self.directory)?)
    }
}

/// Parses a size as people write it. Every unit is a power of 1024.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 4096, 500M or 1.5G, or `unlimited`";
    let text = text.trim().to_ascii_lowercase();
    if text == "unlimited" {
        return Ok(u64::MAX);
    }
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit {
        "" | "b" => 0,
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return Err(EXPECTED),
    };
    let number = number.trim_end().parse::<f64>().ok().filter(|&n| n >= 0.0).ok_or(EXPECTED)?;
    Ok((number * (1u64 << shift) as f64) as u64)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_as_people_write_them() {
        for (text, bytes) in [("7", 7), ("2k", 2048), ("1.5 GiB", 3 << 29), ("500MB", 500 << 20)] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "-1", "1e9", "inf", "5 parsecs"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
