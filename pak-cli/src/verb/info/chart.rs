//! Bar charts of where an archive's bytes go.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use indicatif::HumanBytes;
use pak_core::adapter::Printable;

use crate::output::{BAR, HEADING};

const BAR_WIDTH: usize = 24;
const MAX_BARS: usize = 10;

/// A name, and the number of bytes that count for it.
type Share<'a> = (&'a str, u64);

/// Draws `files`, which are sorted by name, once by folder and once by file type. Both charts end
/// with the bars of `overhead`, and their percentages are of `whole`.
pub fn write_both(
    out: &mut dyn Write,
    files: &[Share<'_>],
    overhead: &[Share<'_>],
    whole: u64,
    all: bool,
) -> io::Result<()> {
    let top = common_folder_len(files);
    let by_folder = sum_by_label(files, |name| match name[top..].find('/') {
        Some(slash) => name[..=top + slash].to_owned(),
        None => name.to_owned(),
    });
    let by_type = sum_by_label(files, |name| match Path::new(name).extension() {
        Some(extension) => format!("*.{}", extension.to_string_lossy().to_lowercase()),
        None => "(no extension)".to_owned(),
    });

    for (title, mut bars) in [("Bytes by folder", by_folder), ("Bytes by type", by_type)] {
        if !all && bars.len() > MAX_BARS {
            let rest = bars.split_off(MAX_BARS - 1);
            let bytes = rest.iter().fold(0, |sum: u64, (_, bytes)| sum.saturating_add(*bytes));
            bars.push((format!("({} more)", rest.len()), bytes));
        }
        bars.extend(overhead.iter().map(|&(label, bytes)| (label.to_owned(), bytes)));
        bars.retain(|&(_, bytes)| bytes > 0);
        write_chart(out, title, &bars, whole)?;
    }
    Ok(())
}

/// The length of the name of the folder that holds every file, with its slash. The chart starts
/// inside that folder, since it would otherwise have a single bar.
fn common_folder_len(files: &[Share<'_>]) -> usize {
    let mut names = files.iter().map(|&(name, _)| name);
    let Some((first, last)) = names.next().zip(names.next_back()) else { return 0 };
    let ends = first.match_indices('/').map(|(slash, _)| slash + 1);
    ends.take_while(|&end| last.starts_with(&first[..end])).last().unwrap_or(0)
}

/// The total of the bytes under each label, largest first.
fn sum_by_label(files: &[Share<'_>], label: impl Fn(&str) -> String) -> Vec<(String, u64)> {
    let mut sums = BTreeMap::<_, u64>::new();
    for &(name, bytes) in files.iter().filter(|&&(_, bytes)| bytes > 0) {
        let sum = sums.entry(label(name)).or_default();
        *sum = sum.saturating_add(bytes);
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
