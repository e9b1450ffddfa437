//! Refusing an archive that no linker could place, before time and memory are spent on it.

use std::fs::File;
use std::path::Path;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::sys::{self, Stat};

use crate::compiler::Compiler;
use crate::digest::Digest;
use crate::folder::Folder;

const GIB: u64 = 1 << 30;
const SAMPLE_SIZE: u64 = 4 << 10;
/// How many of the largest files the error names.
const FILES_NAMED: usize = 3;

/// The target's size limit, with what is needed to say which files break it.
pub(super) struct Limit<'a> {
    bytes: u64,
    folder: &'a Folder,
    stats: &'a [Stat],
}

impl<'a> Limit<'a> {
    pub fn new(compiler: &Compiler, folder: &'a Folder, stats: &'a [Stat]) -> Self {
        Self {
            bytes: for_target(&compiler.target(), compiler.has_large_code_model()),
            folder,
            stats,
        }
    }

    /// Fails if the files are certain to be too large, without reading more than samples of them.
    pub fn check_sources(&self) -> Result<()> {
        let total = self.stats.iter().fold(0, |total, stat| stat.size.saturating_add(total));
        if total < self.bytes {
            return Ok(());
        }
        // Identical files are stored once, so count only those that differ in size or in a sample.
        // Files that will be compressed could shrink to anything, so they do not count either.
        let (mut at_least, mut samples, mut last_size) = (0, Vec::new(), 0);
        let plan = &self.folder.plan;
        for (size, at) in self.largest_first() {
            if plan.compression.as_ref().is_some_and(|it| it.tries(&plan.sources[at].name, size)) {
                continue;
            }
            if size != last_size {
                samples.clear();
                last_size = size;
            }
            let sample = sample(&plan.sources[at].path, size);
            if let Err(place) = samples.binary_search(&sample) {
                samples.insert(place, sample);
                at_least = size.saturating_add(at_least);
            }
            self.check(at_least)?;
        }
        Ok(())
    }

    /// Fails if an archive of `size` bytes is too large.
    pub fn check(&self, size: u64) -> Result<()> {
        if size < self.bytes {
            return Ok(());
        }
        let mut largest = Vec::new();
        for (size, at) in self.largest_first().into_iter().take(FILES_NAMED) {
            largest.push(format!(
                "{} ({})",
                quoted(&self.folder.plan.sources[at].name),
                format_size(size)
            ));
        }
        let message = format!(
            "{} is too large to embed: a program for this target can hold less than {} GiB. The \
             largest files are {}. Leave such files out with `exclude`, and ship them in a pack \
             file (`pak create`), which a `Resolver` reads beside the embedded ones",
            quoted(&self.folder.label),
            self.bytes / GIB,
            largest.join(", "),
        );
        Err(Error::new(ErrorKind::TooLarge, message))
    }

    /// The size and position of each file that has any bytes.
    fn largest_first(&self) -> Vec<(u64, usize)> {
        let sizes = self.stats.iter().map(|stat| stat.size).zip(0..).filter(|file| file.0 > 0);
        let mut heap: std::collections::BinaryHeap<_> = sizes.collect();
        std::iter::from_fn(|| heap.pop()).collect()
    }
}

/// The size from which an archive cannot be part of a program for `target`.
fn for_target(target: &str, has_large_code_model: bool) -> u64 {
    let has_part = |wanted: &[&str]| target.split('-').any(|part| wanted.contains(&part));
    // Code reaches its data by a signed offset, of 32 bits on most processors and 33 on these two.
    let reaches_further = has_part(&["aarch64", "s390x"]);
    if has_part(&["windows", "uefi"]) {
        // The PE format limits a whole image to this, on every processor.
        2 * GIB
    } else if has_large_code_model {
        u64::MAX
    } else if reaches_further && !has_part(&["apple"]) {
        4 * GIB
    } else {
        // Apple's AArch64 is here because a Mach-O relocation gives its place as a signed 32-bit
        // offset, and the system's shared libraries are mapped 2 GiB above the program.
        2 * GIB
    }
}

/// A digest of a file's start, middle and end. What cannot be read is reported when it is packed.
fn sample(path: &Path, size: u64) -> u128 {
    let mut bytes = [[0; SAMPLE_SIZE as usize]; 3];
    if let Ok(file) = File::open(path) {
        for (part, offset) in bytes.iter_mut().zip([0, size / 2, size.saturating_sub(SAMPLE_SIZE)])
        {
            let _ = sys::fill_at(&file, part, offset);
        }
    }
    Digest::of(bytes.as_flattened()).0
}

fn format_size(bytes: u64) -> String {
    match bytes {
        GIB.. => format!("{:.1} GiB", bytes as f64 / GIB as f64),
        0x10_0000.. => format!("{} MiB", bytes >> 20),
        _ => format!("{bytes} B"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_depends_on_the_processor_and_the_object_format() {
        for (target, gibibytes) in [
            ("x86_64-unknown-linux-gnu", 2),
            ("aarch64-unknown-linux-gnu", 4),
            ("aarch64-linux-android", 4),
            ("aarch64-apple-darwin", 2),
            ("arm64e-apple-ios", 2),
            ("aarch64-pc-windows-msvc", 2),
        ] {
            assert_eq!(for_target(target, false), gibibytes * GIB, "{target}");
        }
        assert_eq!(for_target("x86_64-unknown-linux-gnu", true), u64::MAX);
        assert_eq!(for_target("x86_64-pc-windows-gnu", true), 2 * GIB);
    }
}
