use std::io::{self, Write};
use std::time::UNIX_EPOCH;

use pak_core::name::normalize;
use pak_core::{Codec, Pattern, Printable};
use serde_json::{Value, json};

use crate::container::{Container, Numbered};
use crate::failure::{Failure, Result};
use crate::leaf::Leaf;
use crate::{names, output};

/// Print the names of the files, one a line, without the empty folders
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak list game.pak
  pak list -l game.pak '*.ogg' textures/
  pak list --json target/release/game")]
pub struct List {
    #[command(flatten)]
    container: Container,

    /// List only what these names or gitignore-style patterns cover
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,

    /// Print each file's size in bytes before its name, and if any is compressed, its stored size
    /// and codec
    #[arg(short, long)]
    long: bool,

    /// Print a JSON array, with all that is recorded of each file
    #[arg(long, conflicts_with = "long")]
    json: bool,
}

struct Listing<'a> {
    /// The number of its archive.
    archive: usize,
    name: &'a str,
    leaf: Leaf<'a>,
}

impl List {
    pub fn run(self) -> Result {
        if let Some(zip) = self.container.zip()? {
            let rows = zip.leaves().map(|(name, leaf)| Listing { archive: 1, name, leaf });
            return self.print(&Vec::from_iter(rows));
        }
        let archives = self.container.open()?;
        let rows = archives.iter().flat_map(|Numbered { number, pack }| {
            let leaves = pack.descriptors().map(|row| (row.name(), Leaf::packed(pack, row)));
            leaves.map(|(name, leaf)| Listing { archive: *number, name, leaf })
        });
        self.print(&Vec::from_iter(rows))
    }

    fn print(&self, rows: &[Listing<'_>]) -> Result {
        let files = self.select(rows)?;
        Ok(output::print(|out| match (self.json, self.long) {
            (true, _) => write_json(out, &files),
            (_, true) => write_long(out, &files),
            _ => files.iter().try_for_each(|file| writeln!(out, "{}", Printable(file.name))),
        })?)
    }

    fn select<'r, 'a>(&self, rows: &'r [Listing<'a>]) -> Result<Vec<&'r Listing<'a>>> {
        let mut wanted = vec![self.patterns.is_empty(); rows.len()];
        for pattern in &self.patterns {
            // Read as a name too, so that `a[1].png` and `textures\wall.tga` find themselves.
            let (as_pattern, as_name) = (Pattern::new(pattern), normalize(pattern));
            let mut matched = as_name.as_deref().is_ok_and(str::is_empty);
            for (row, wanted) in rows.iter().zip(&mut wanted) {
                let is_covered =
                    |pattern: &Pattern| !row.leaf.is_folder() && pattern.covers(row.name);
                if as_name.as_ref().is_ok_and(|name| names::is_within(row.name, name))
                    || as_pattern.as_ref().is_ok_and(is_covered)
                {
                    (*wanted, matched) = (true, true);
                }
            }
            if !matched {
                as_pattern.map_err(Failure::usage)?;
                let names = rows.iter().filter(|row| !row.leaf.is_folder()).map(|row| row.name);
                return Err(Failure::no_match(pattern, &self.container.path, names));
            }
        }
        let files =
            rows.iter().zip(wanted).filter(|(row, wanted)| *wanted && !row.leaf.is_folder());
        Ok(files.map(|(row, _)| row).collect())
    }
}

fn write_long(out: &mut dyn Write, files: &[&Listing<'_>]) -> io::Result<()> {
    let width = files.iter().map(|file| file.leaf.size()).max().unwrap_or(0).to_string().len();
    let any_compressed =
        files.iter().any(|file| matches!(file.leaf, Leaf::Packed(_, row) if row.codec().is_some()));
    files.iter().try_for_each(|file| {
        write!(out, "{:>width$}  ", file.leaf.size())?;
        if let (Leaf::Packed(_, row), true) = (file.leaf, any_compressed) {
            let codec = row.codec().map_or("-", Codec::name);
            write!(out, "{:>width$}  {codec:<7}  ", row.stored_size())?;
        }
        writeln!(out, "{}", Printable(file.name))
    })
}

fn to_json(Listing { archive, name, leaf }: &Listing<'_>) -> Value {
    let mut object = match leaf {
        Leaf::Packed(_, row) => json!({
            "codec": row.codec().map(Codec::name),
            "crc32": row.crc32(),
            "mtime": row.mtime(),
            "offset": row.offset(),
            "stored_size": row.stored_size(),
        }),
        Leaf::Zipped { metadata, .. } => {
            let age = metadata.modified().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            json!({ "crc32": metadata.crc32(), "mtime": age.map(|age| age.as_secs()) })
        }
        Leaf::EmptyFolder | Leaf::Loose { .. } => json!({}),
    };
    object["archive"] = json!(archive);
    object["executable"] = json!(leaf.is_executable());
    object["name"] = json!(name);
    object["size"] = json!(leaf.size());
    object
}

fn write_json(out: &mut dyn Write, files: &[&Listing<'_>]) -> io::Result<()> {
    write!(out, "[")?;
    for (position, file) in files.iter().enumerate() {
        write!(out, "{}\n  ", if position == 0 { "" } else { "," })?;
        // JSON allows some characters that a terminal would obey.
        to_json(file).to_string().chars().try_for_each(|c| match c {
            _ if !c.is_ascii_graphic() && is_escaped(c) => write!(out, "\\u{:04x}", u32::from(c)),
            _ => write!(out, "{c}"),
        })?;
    }
    writeln!(out, "{}]", if files.is_empty() { "" } else { "\n" })
}

fn is_escaped(c: char) -> bool {
    let text = c.to_string();
    Printable(&text).to_string() != text
}
