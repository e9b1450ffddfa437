//! Bar charts of where an archive's bytes go.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use indicatif::HumanBytes;
use pak_core::{PakFile, Printable};

use crate::names;
use crate::output::{BAR, HEADING};

const BAR_WIDTH: usize = 24;
const MAX_BARS: usize = 10;

/// One chart by folder and one by file type. Bytes that files share count for the first of them.
pub fn write_both(out: &mut dyn Write, pack: &PakFile, all: bool) -> io::Result<()> {
    let top = common_folder(pack);
    let by_folder = tally(pack, |name| match name[top..].find('/') {
        Some(slash) => name[..=top + slash].to_owned(),
        None => name.to_owned(),
    });
    let by_type = tally(pack, |name| match names::split(name).1.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => format!("*.{}", extension.to_lowercase()),
        _ => "(no extension)".to_owned(),
    });

    let overhead = [("(table)", pack.table_size()), ("(dead space)", pack.dead_space())];
    for (title, mut bars) in [("Bytes by folder", by_folder), ("Bytes by type", by_type)] {
        if !all && bars.len() > MAX_BARS {
            let rest = bars.split_off(MAX_BARS - 1);
            let bytes = rest.iter().fold(0, |sum: u64, (_, bytes)| sum.saturating_add(*bytes));
            bars.push((format!("({} more)", rest.len()), bytes));
        }
        bars.extend(overhead.map(|(label, bytes)| (label.to_owned(), bytes)));
        bars.retain(|&(_, bytes)| bytes > 0);
        write_chart(out, title, &bars, pack.size())?;
    }
    Ok(())
}

/// The length of the folder that holds every file, with its slash. One bar would tell nothing.
fn common_folder(pack: &PakFile) -> usize {
    let mut names = pack.files().map(|file| file.name());
    let Some((first, last)) = names.next().zip(names.last()) else { return 0 };
    let ends = first.match_indices('/').map(|(slash, _)| slash + 1);
    ends.take_while(|&end| last.starts_with(&first[..end])).last().unwrap_or(0)
}

/// The stored bytes under each label, largest first.
fn tally(pack: &PakFile, label: impl Fn(&str) -> String) -> Vec<(String, u64)> {
    let mut seen = HashSet::new();
    let mut sums = BTreeMap::<_, u64>::new();
    for file in pack.files().filter(|file| file.size() > 0 && seen.insert(file.offset())) {
        let sum = sums.entry(label(file.name())).or_default();
        *sum = sum.saturating_add(file.stored_size());
    }
    let mut bars = Vec::from_iter(sums);
    bars.sort_by_key(|&(_, bytes)| Reverse(bytes));
    bars
}

fn write_chart(
    out: &mut dyn Write,
    title: &str,
    bars: &[(String, u64)],
    whole: u64,
) -> io::Result<()> {
    let Some(largest) = bars.iter().map(|&(_, bytes)| bytes).max() else { return Ok(()) };
    writeln!(out, "\n{HEADING}{title}{HEADING:#}")?;
    bars.iter().try_for_each(|&(ref label, bytes)| {
        let bar = "█".repeat((bytes as f64 / largest as f64 * BAR_WIDTH as f64).round() as usize);
        let (size, share) = (HumanBytes(bytes).to_string(), 100.0 * bytes as f64 / whole as f64);
        // The label comes last, where its width on screen cannot upset the columns.
        writeln!(
            out,
            "  {size:>11} {share:>5.1}% {BAR}{bar:<BAR_WIDTH$}{BAR:#} {}",
            Printable(label)
        )
    })
}
