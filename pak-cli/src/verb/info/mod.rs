mod chart;

use std::collections::HashSet;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};

use indicatif::HumanBytes;
use pak_core::adapter::Printable;
use pak_core::{Clash, Codec, Descriptor, PakFile};

use crate::archive::Archive;
use crate::container::Container;
use crate::failure::{Failure, Result};
use crate::output::{self, HEADING, counted};

/// How many clashes, and names in each, are shown unless all are asked for.
const MAX_CLASHES: usize = 5;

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
        let mut gap = "";
        self.container.for_each(|archive| {
            let clashes = archive.resolver.clashes()?;
            let path = &archive.path;
            let file = fs::metadata(path).map_err(|cause| Failure::unreadable(path, cause))?;
            let gap = std::mem::replace(&mut gap, "\n");
            Ok(output::print(|out| {
                writeln!(out, "{gap}{HEADING}{}{HEADING:#}", archive.label())?;
                match archive.pack() {
                    Some(pack) => self.describe_pack(out, pack, file.len())?,
                    None => self.describe_zip(out, archive, file.len())?,
                }
                write_clashes(out, &clashes, self.all)
            })?)
        })
    }

    fn describe_pack(&self, out: &mut dyn Write, pack: &PakFile, file_size: u64) -> io::Result<()> {
        write_header(out, pack, file_size)?;
        // Bytes that several files share are counted for the first of them.
        let mut offsets = HashSet::new();
        let files = pack.files().filter(|file| file.size() > 0 && offsets.insert(file.offset()));
        let files: Vec<_> = files.map(|file| (file.name(), file.stored_size())).collect();
        let overhead = [("(table)", pack.table_size()), ("(dead space)", pack.dead_space())];
        chart::write_both(out, &files, &overhead, pack.size(), self.all)
    }

    /// A mount does not tell how a zip file stores each file, so the charts show unpacked sizes.
    fn describe_zip(&self, out: &mut dyn Write, zip: &Archive, file_size: u64) -> io::Result<()> {
        let files: Vec<_> = zip.files().map(|file| (file.name, file.size)).collect();
        let unpacked = files.iter().map(|&(_, size)| size).fold(0, u64::saturating_add);
        write_field(out, "format", "zip")?;
        write_field(out, "size", bytes(file_size))?;
        write_field(out, "files", files.len())?;
        write_field(out, "empty folders", zip.entries().count() - files.len())?;
        write_field(out, "unpacked", bytes(unpacked))?;
        chart::write_both(out, &files, &[], unpacked, self.all)
    }
}

fn write_field(out: &mut dyn Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "  {label:<14} {value}")
}

fn write_header(out: &mut dyn Write, pack: &PakFile, file_size: u64) -> io::Result<()> {
    let rows = pack.descriptors().len();
    let is_patch = pack.patch_ends().is_some();
    let (markers, files): (Vec<_>, Vec<_>) =
        pack.files().partition(|file| is_patch && is_marker(file));
    let total = |files: &[Descriptor<'_>], size: fn(&Descriptor<'_>) -> u64| {
        bytes(files.iter().map(size).fold(0, u64::saturating_add))
    };
    let mut field = |label: &str, value: String| write_field(out, label, value);

    field("format", format!("BSTPAK version {}", pack.format_version()))?;
    if pack.offset() > 0 {
        field("offset", pack.offset().to_string())?;
    }
    field("size", bytes(pack.size()))?;
    field("files", files.len().to_string())?;
    if is_patch {
        field("markers", markers.len().to_string())?;
    }
    field("empty folders", (rows - files.len() - markers.len()).to_string())?;
    field("unpacked", total(&files, |file| file.size()))?;
    for &codec in Codec::ALL {
        let files = Vec::from_iter(pack.files().filter(|file| file.codec() == Some(codec)));
        if !files.is_empty() {
            let (count, size) = (counted(files.len(), "file"), total(&files, |file| file.size()));
            let stored = total(&files, |file| file.stored_size());
            field(codec.name(), format!("{count} of {size}, stored in {stored}"))?;
        }
    }
    match pack.patch_ends() {
        Some((from, to)) => field("patch", format!("from tree {from} to tree {to}"))?,
        None => field("tree", pack.tree_id().to_string())?,
    }
    field("alignment", pack.align().to_string())?;
    let (table_size, table_crc) = (bytes(pack.table_size()), pack.table_crc32());
    let descriptors = counted(rows, "descriptor");
    field("table", format!("{descriptors} in {table_size}, CRC-32 {table_crc:08x}"))?;
    let (is_own_file, dead_space) = (pack.offset() == 0, pack.dead_space());
    let advice = if is_own_file && dead_space > 0 { "; `pak compact` frees it" } else { "" };
    field("dead space", format!("{}{advice}", bytes(dead_space)))?;
    let trailing = file_size.saturating_sub(pack.size());
    if is_own_file && trailing > 0 {
        field("after the end", format!("{}; the next edit cuts it off", bytes(trailing)))?;
    }
    Ok(())
}

/// Whether a patch's entry is its record or a removal, rather than one of the game's files.
fn is_marker(file: &Descriptor<'_>) -> bool {
    file.size() == 0 && file.name().rsplit('/').next().is_some_and(|base| base.starts_with(".wh."))
}

fn bytes(count: u64) -> String {
    match count {
        ..1024 => counted(count as usize, "byte"),
        _ => format!("{count} bytes ({})", HumanBytes(count)),
    }
}

fn write_clashes(out: &mut dyn Write, clashes: &[Clash], all: bool) -> io::Result<()> {
    let limit = if all { usize::MAX } else { MAX_CLASHES };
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
