use std::io::{self, Write};

use pak_core::adapter::Printable;
use pak_core::name::normalize;
use pak_core::{Codec, Pattern};
use serde_json::{Value, json};

use crate::archive::Entry;
use crate::container::Container;
use crate::failure::{Failure, Result};
use crate::tree::Tree;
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

    /// List only what these names or gitignore-style patterns match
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

/// A file, after the number of its archive.
type Row<'a> = (usize, Entry<'a>);

impl List {
    pub fn run(self) -> Result {
        let tree = self.container.open()?;
        let files = self.select(&tree)?;
        Ok(output::print(|out| match (self.json, self.long) {
            (true, _) => write_json(out, &files),
            (_, true) => write_long(out, &files),
            _ => files.iter().try_for_each(|(_, file)| writeln!(out, "{}", Printable(file.name))),
        })?)
    }

    /// The files that the patterns match. It is an error if one of them matches nothing.
    fn select<'a>(&self, tree: &'a Tree) -> Result<Vec<Row<'a>>> {
        let archives = tree.archives.iter();
        let mut rows: Vec<_> =
            archives.flat_map(|it| it.entries().map(|entry| (it.number, entry))).collect();
        let mut wanted = vec![self.patterns.is_empty(); rows.len()];
        for pattern in &self.patterns {
            // The text is tried as a name too, so that `a[1].png` and `textures\wall.tga` find themselves.
            let (as_pattern, as_name) = (Pattern::new(pattern), normalize(pattern));
            let mut matched = as_name.as_deref().is_ok_and(str::is_empty);
            for ((_, entry), wanted) in rows.iter().zip(&mut wanted) {
                let is_covered = |pattern: &Pattern| !entry.is_dir && pattern.covers(entry.name);
                if as_name.as_ref().is_ok_and(|name| names::is_within(entry.name, name))
                    || as_pattern.as_ref().is_ok_and(is_covered)
                {
                    (*wanted, matched) = (true, true);
                }
            }
            if !matched {
                as_pattern.map_err(Failure::usage)?;
                return Err(tree.no_match(pattern));
            }
        }
        let mut wanted = wanted.into_iter();
        rows.retain(|(_, entry)| wanted.next() == Some(true) && !entry.is_dir);
        Ok(rows)
    }
}

fn write_long(out: &mut dyn Write, files: &[Row<'_>]) -> io::Result<()> {
    let files = || files.iter().map(|(_, file)| file);
    let width = files().map(|file| file.size).max().unwrap_or(0).to_string().len();
    let any_compressed = files().any(|file| file.stored.is_some_and(|it| it.codec().is_some()));
    files().try_for_each(|file| {
        write!(out, "{:>width$}  ", file.size)?;
        if let Some(stored) = file.stored.filter(|_| any_compressed) {
            let codec = stored.codec().map_or("-", Codec::name);
            write!(out, "{:>width$}  {codec:<7}  ", stored.stored_size())?;
        }
        writeln!(out, "{}", Printable(file.name))
    })
}

fn to_json((archive, file): &Row<'_>) -> Value {
    let mut object = json!({
        "archive": archive,
        "crc32": file.crc32,
        "executable": file.is_executable,
        "mtime": file.mtime,
        "name": file.name,
        "size": file.size,
    });
    if let Some(stored) = file.stored {
        object["codec"] = json!(stored.codec().map(Codec::name));
        object["offset"] = json!(stored.offset());
        object["stored_size"] = json!(stored.stored_size());
    }
    object
}

fn write_json(out: &mut dyn Write, files: &[Row<'_>]) -> io::Result<()> {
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
