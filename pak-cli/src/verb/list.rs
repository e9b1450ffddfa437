use std::io::{self, Write};
use std::time::UNIX_EPOCH;

use pak_core::adapter::Printable;
use pak_core::name::normalize;
use pak_core::{Codec, Descriptor, Metadata, Pattern};
use serde_json::{Value, json};

use crate::container::{Container, Numbered, Opened};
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

/// A file or an empty folder.
struct Row<'a> {
    /// The number of its archive.
    archive: usize,
    name: &'a str,
    details: Details<'a>,
}

enum Details<'a> {
    Packed(Descriptor<'a>),
    Zipped(&'a Metadata),
}

impl Row<'_> {
    fn is_dir(&self) -> bool {
        match self.details {
            Details::Packed(descriptor) => descriptor.is_dir(),
            Details::Zipped(metadata) => metadata.is_dir(),
        }
    }

    fn size(&self) -> u64 {
        match self.details {
            Details::Packed(descriptor) => descriptor.size(),
            Details::Zipped(metadata) => metadata.size(),
        }
    }
}

impl List {
    pub fn run(self) -> Result {
        let (opened, mut rows) = (self.container.open()?, Vec::new());
        match &opened {
            Opened::Zip(zip) => {
                for (name, metadata) in zip.listing.iter() {
                    rows.push(Row { archive: 1, name, details: Details::Zipped(metadata) });
                }
            }
            Opened::Packs(archives) => {
                for &Numbered { number: archive, ref pack } in archives {
                    let row = |it| Row {
                        archive,
                        name: Descriptor::name(&it),
                        details: Details::Packed(it),
                    };
                    rows.extend(pack.descriptors().map(row));
                }
            }
        }
        self.print(&rows)
    }

    fn print(&self, rows: &[Row<'_>]) -> Result {
        let files = self.select(rows)?;
        Ok(output::print(|out| match (self.json, self.long) {
            (true, _) => write_json(out, &files),
            (_, true) => write_long(out, &files),
            _ => files.iter().try_for_each(|file| writeln!(out, "{}", Printable(file.name))),
        })?)
    }

    /// The files that the patterns cover. It is an error if one of them matches nothing.
    fn select<'r, 'a>(&self, rows: &'r [Row<'a>]) -> Result<Vec<&'r Row<'a>>> {
        let mut wanted = vec![self.patterns.is_empty(); rows.len()];
        for pattern in &self.patterns {
            // The text is tried as a name too, so that `a[1].png` and `textures\wall.tga` find themselves.
            let (as_pattern, as_name) = (Pattern::new(pattern), normalize(pattern));
            let mut matched = as_name.as_deref().is_ok_and(str::is_empty);
            for (row, wanted) in rows.iter().zip(&mut wanted) {
                let is_covered = |pattern: &Pattern| !row.is_dir() && pattern.covers(row.name);
                if as_name.as_ref().is_ok_and(|name| names::is_within(row.name, name))
                    || as_pattern.as_ref().is_ok_and(is_covered)
                {
                    (*wanted, matched) = (true, true);
                }
            }
            if !matched {
                as_pattern.map_err(Failure::usage)?;
                let names = rows.iter().filter(|row| !row.is_dir()).map(|row| row.name);
                return Err(Failure::no_match(pattern, &self.container.path, names));
            }
        }
        let files = rows.iter().zip(wanted).filter(|(row, wanted)| *wanted && !row.is_dir());
        Ok(files.map(|(row, _)| row).collect())
    }
}

fn write_long(out: &mut dyn Write, files: &[&Row<'_>]) -> io::Result<()> {
    let width = files.iter().map(|file| file.size()).max().unwrap_or(0).to_string().len();
    let any_compressed = files
        .iter()
        .any(|file| matches!(file.details, Details::Packed(it) if it.codec().is_some()));
    files.iter().try_for_each(|file| {
        write!(out, "{:>width$}  ", file.size())?;
        if let (Details::Packed(row), true) = (&file.details, any_compressed) {
            let codec = row.codec().map_or("-", Codec::name);
            write!(out, "{:>width$}  {codec:<7}  ", row.stored_size())?;
        }
        writeln!(out, "{}", Printable(file.name))
    })
}

fn to_json(row: &Row<'_>) -> Value {
    let mut object = match row.details {
        Details::Packed(file) => json!({
            "codec": file.codec().map(Codec::name),
            "crc32": file.crc32(),
            "executable": file.is_executable(),
            "mtime": file.mtime(),
            "offset": file.offset(),
            "stored_size": file.stored_size(),
        }),
        Details::Zipped(file) => {
            let since_epoch = file.modified().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            json!({
                "crc32": file.crc32(),
                "executable": file.is_executable(),
                "mtime": since_epoch.map(|duration| duration.as_secs()),
            })
        }
    };
    object["archive"] = json!(row.archive);
    object["name"] = json!(row.name);
    object["size"] = json!(row.size());
    object
}

fn write_json(out: &mut dyn Write, files: &[&Row<'_>]) -> io::Result<()> {
    write!(out, "[")?;
    for (position, file) in files.iter().enumerate() {
        write!(out, "{}\n  ", if position == 0 { "" } else { "," })?;
        // JSON leaves some control characters unescaped, and a terminal would act on them.
        to_json(file).to_string().chars().try_for_each(|c| match c {
            _ if !c.is_ascii_graphic() && is_unprintable(c) => {
                write!(out, "\\u{:04x}", u32::from(c))
            }
            _ => write!(out, "{c}"),
        })?;
    }
    writeln!(out, "{}]", if files.is_empty() { "" } else { "\n" })
}

fn is_unprintable(c: char) -> bool {
    let text = c.to_string();
    Printable(&text).to_string() != text
}
