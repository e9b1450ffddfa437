mod chart;

use std::fs;
use std::io::{self, Write};

use indicatif::HumanBytes;
use pak_core::{Clash, Codec, Descriptor, PakFile, Printable};

use crate::container::{Container, Numbered};
use crate::failure::{Failure, Result};
use crate::output::{self, HEADING, counted};

/// How many clashes, and names in each, are shown unless all are asked for.
const BRIEF: usize = 5;

/// Show the header, dead space, where the bytes go, and clashing bare names
#[derive(Debug, clap::Args)]
#[command(after_help = "\
In the charts, bytes that files share count for the first of them. A bare name clashes if it fits \
several files, and so cannot be looked up on its own.

Examples:
  pak info game.pak
  pak info --all target/release/game")]
pub struct Info {
    #[command(flatten)]
    container: Container,

    /// Show every clashing bare name, and every bar of the charts
    #[arg(short, long)]
    all: bool,
}

impl Info {
    pub fn run(self) -> Result {
        let mut outcome = Ok(());
        for (position, Numbered { number, pack }) in
            self.container.survey()?.into_iter().enumerate()
        {
            match pack {
                Ok(pack) => self.describe(number, &pack, position == 0)?,
                Err(error) => {
                    Failure::from(error).report();
                    outcome = Err(Failure::Reported(1));
                }
            }
        }
        outcome
    }

    fn describe(&self, number: usize, pack: &PakFile, is_first: bool) -> Result {
        let clashes = pack.clashes()?;
        output::print(|out| {
            let gap = if is_first { "" } else { "\n" };
            writeln!(out, "{gap}{HEADING}{}{HEADING:#}", self.container.label(number, pack))?;
            write_header(out, pack)?;
            chart::write_both(out, pack, self.all)?;
            write_clashes(out, &clashes, if self.all { usize::MAX } else { BRIEF })
        })?;
        Ok(())
    }
}

fn write_header(out: &mut dyn Write, pack: &PakFile) -> io::Result<()> {
    let (rows, files) = (pack.descriptors().len(), Vec::from_iter(pack.files()));
    let total = |files: &[Descriptor<'_>], size: fn(&Descriptor<'_>) -> u64| {
        bytes(files.iter().map(size).fold(0, u64::saturating_add))
    };
    let mut field = |label: &str, value: String| writeln!(out, "  {label:<14} {value}");

    field("format", format!("BSTPAK version {}", pack.format_version()))?;
    if pack.offset() > 0 {
        field("offset", pack.offset().to_string())?;
    }
    field("size", bytes(pack.size()))?;
    field("files", files.len().to_string())?;
    field("empty folders", (rows - files.len()).to_string())?;
    field("unpacked", total(&files, |file| file.size()))?;
    for &codec in Codec::ALL {
        let files = Vec::from_iter(pack.files().filter(|file| file.codec() == Some(codec)));
        if !files.is_empty() {
            let (count, size) = (counted(files.len(), "file"), total(&files, |file| file.size()));
            let stored = total(&files, |file| file.stored_size());
            field(codec.name(), format!("{count} of {size}, stored in {stored}"))?;
        }
    }
    field("alignment", pack.align().to_string())?;
    let (table_size, table_crc) = (bytes(pack.table_size()), pack.table_crc32());
    let descriptors = counted(rows, "descriptor");
    field("table", format!("{descriptors} in {table_size}, CRC-32 {table_crc:08x}"))?;
    let (is_own_file, dead_space) = (pack.offset() == 0, pack.dead_space());
    let advice = if is_own_file && dead_space > 0 { "; `pak compact` frees it" } else { "" };
    field("dead space", format!("{}{advice}", bytes(dead_space)))?;
    let tail = fs::metadata(pack.path()).map_or(0, |file| file.len().saturating_sub(pack.size()));
    if is_own_file && tail > 0 {
        field("after the end", format!("{}; the next edit cuts it off", bytes(tail)))?;
    }
    Ok(())
}

fn bytes(count: u64) -> String {
    match count {
        ..1024 => counted(count as usize, "byte"),
        _ => format!("{count} bytes ({})", HumanBytes(count)),
    }
}

fn write_clashes(out: &mut dyn Write, clashes: &[Clash], limit: usize) -> io::Result<()> {
    writeln!(out, "\n{HEADING}Clashing bare names:{HEADING:#} {}", clashes.len())?;
    for clash in clashes.iter().take(limit) {
        writeln!(out, "  {}", Printable(clash.bare_name()))?;
        let names = clash.files();
        names.iter().take(limit).try_for_each(|name| writeln!(out, "    {}", Printable(name)))?;
        if names.len() > limit {
            writeln!(out, "    and {} more", names.len() - limit)?;
        }
    }
    if clashes.len() > limit {
        writeln!(out, "  and {} more; --all shows them", clashes.len() - limit)?;
    }
    Ok(())
}
