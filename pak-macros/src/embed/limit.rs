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
const NAMED: usize = 3;

pub(super) struct Limit<'a> {
    bytes: u64,
    folder: &'a Folder,
    stats: &'a [Stat],
}

impl<'a> Limit<'a> {
    /// Code reaches its data by an offset, of 32 bits with a sign on most processors and 33 on
    /// AArch64. The archive lies between the two, so it must be shorter than that reach.
    pub fn new(compiler: &Compiler, folder: &'a Folder, stats: &'a [Stat]) -> Self {
        let bytes = match compiler.architecture() {
            _ if compiler.has_large_code_model() => u64::MAX,
            "aarch64" | "arm64e" | "s390x" => 4 * GIB,
            _ => 2 * GIB,
        };
        Self { bytes, folder, stats }
    }

    /// Fails if the files are certain to be too large, without reading more than samples of them.
    pub fn check_sources(&self) -> Result<()> {
        let total = self.stats.iter().fold(0, |total, stat| stat.size.saturating_add(total));
        if total < self.bytes {
            return Ok(());
        }
        // Identical files are stored once. Those that differ in size or in a sample are distinct.
        let (mut certain, mut samples, mut last_size) = (0, Vec::new(), 0);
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
                certain = size.saturating_add(certain);
            }
            self.check(certain)?;
        }
        Ok(())
    }

    /// Fails if an archive of `size` bytes is too large.
    pub fn check(&self, size: u64) -> Result<()> {
        if size < self.bytes {
            return Ok(());
        }
        let mut largest = Vec::new();
        for (size, at) in self.largest_first().into_iter().take(NAMED) {
            largest.push(format!(
                "{} ({})",
                quoted(&self.folder.plan.sources[at].name),
                amount(size)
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

/// A digest of a file's start, middle and end. What cannot be read is reported when it is packed.
fn sample(path: &Path, size: u64) -> u64 {
    let mut bytes = [[0; SAMPLE_SIZE as usize]; 3];
    if let Ok(file) = File::open(path) {
        for (part, offset) in bytes.iter_mut().zip([0, size / 2, size.saturating_sub(SAMPLE_SIZE)])
        {
            let _ = sys::fill_at(&file, part, offset);
        }
    }
    Digest::START.with_bytes(bytes.as_flattened()).0
}

fn amount(bytes: u64) -> String {
    match bytes {
        GIB.. => format!("{:.1} GiB", bytes as f64 / GIB as f64),
        0x10_0000.. => format!("{} MiB", bytes >> 20),
        _ => format!("{bytes} B"),
    }
}
