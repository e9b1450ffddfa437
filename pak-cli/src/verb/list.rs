use std::io::{self, Write};

use pak_core::name::normalize;
use pak_core::{Codec, Descriptor, Pattern, Printable};
use serde_json::json;

use crate::container::{self, Container, Numbered};
use crate::failure::{Failure, Result};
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

/// A file, and the number of its archive.
type File<'a> = (usize, Descriptor<'a>);

impl List {
    pub fn run(self) -> Result {
        let archives = self.container.open()?;
        let files = self.select(&archives)?;
        output::print(|out| {
            if self.json {
                return write_json(out, &files);
            }
            let width =
                files.iter().map(|(_, file)| file.size()).max().unwrap_or(0).to_string().len();
            let any_compressed = files.iter().any(|(_, file)| file.codec().is_some());
            files.iter().try_for_each(|(_, file)| {
                if self.long {
                    write!(out, "{:>width$}  ", file.size())?;
                }
                if self.long && any_compressed {
                    let codec = file.codec().map_or("-", Codec::name);
                    write!(out, "{:>width$}  {codec:<7}  ", file.stored_size())?;
                }
                writeln!(out, "{}", Printable(file.name()))
            })
        })?;
        Ok(())
    }

    fn select<'a>(&self, archives: &'a [Numbered]) -> Result<Vec<File<'a>>> {
        let files: Vec<File<'a>> = archives
            .iter()
            .flat_map(|archive| archive.pack.files().map(|file| (archive.number, file)))
            .collect();
        let mut wanted = vec![self.patterns.is_empty(); files.len()];
        for pattern in &self.patterns {
            // Read as a name too, so that `a[1].png` and `textures\wall.tga` find themselves.
            let (as_pattern, as_name) = (Pattern::new(pattern), normalize(pattern));
            let mut matched = false;
            for ((_, file), wanted) in files.iter().zip(&mut wanted) {
                if as_name.as_ref().is_ok_and(|name| names::is_within(file.name(), name))
                    || as_pattern.as_ref().is_ok_and(|pattern| pattern.covers(file.name()))
                {
                    (*wanted, matched) = (true, true);
                }
            }
            let is_empty_folder = |name: &str| {
                let mut rows = archives.iter().flat_map(|archive| archive.pack.descriptors());
                name.is_empty() || rows.any(|row| names::is_within(row.name(), name))
            };
            if !matched && !as_name.is_ok_and(|name| is_empty_folder(&name)) {
                as_pattern.map_err(Failure::usage)?;
                let names = container::file_names(archives);
                return Err(Failure::no_match(pattern, &self.container.path, names));
            }
        }
        Ok(files
            .into_iter()
            .zip(wanted)
            .filter_map(|(file, wanted)| wanted.then_some(file))
            .collect())
    }
}

fn write_json(out: &mut dyn Write, files: &[File<'_>]) -> io::Result<()> {
    write!(out, "[")?;
    for (position, (archive, file)) in files.iter().enumerate() {
        let object = json!({
            "archive": archive,
            "codec": file.codec().map(Codec::name),
            "crc32": file.crc32(),
            "executable": file.is_executable(),
            "mtime": file.mtime(),
            "name": file.name(),
            "offset": file.offset(),
            "size": file.size(),
            "stored_size": file.stored_size(),
        });
        write!(out, "{}\n  ", if position == 0 { "" } else { "," })?;
        // JSON allows some characters that a terminal would obey.
        object.to_string().chars().try_for_each(|c| match c {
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
