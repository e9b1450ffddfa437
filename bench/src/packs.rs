//! Opening a pack file and reading every file, beside a stored zip and loose files.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::time::Instant;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::Result;
use crate::measure::{Cost, medians, settle};
use crate::report::Table;
use crate::trees::Tree;

pub fn read_everything(trees: &[Tree], work: &Path, runs: usize) -> Result {
    let mut table = Table::new(["bstpak", "zip", "loose files"]);
    let (pak, zip) = (work.join("tree.pak"), work.join("tree.zip"));
    for tree in trees {
        bstpak::Packer::new(&tree.root).write_to(&pak)?;
        write_zip(tree, &zip)?;
        settle();
        for (measure, threads) in [("one thread, ms", 1), ("two threads, ms", 2)] {
            // These runs are short, so more are affordable.
            let costs = medians::<3>(5 * runs, |contestant| {
                let start = Instant::now();
                let bytes = match contestant {
                    0 => read_pak(tree, &pak, threads)?,
                    1 => in_threads(tree, threads, &|names| read_zip(&zip, names)),
                    _ => in_threads(tree, threads, &|names| read_loose(&tree.root, names)),
                };
                assert_eq!(bytes, tree.bytes);
                Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
            })?;
            table.push(measure, &tree.name, costs.map(|cost| cost.seconds * 1e3));
        }
    }
    table.print("Reading every file", "better other ÷ bstpak");
    Ok(())
}

/// Shares the files out, and returns how many bytes were read.
fn in_threads(tree: &Tree, threads: usize, read: &(dyn Fn(&[String]) -> u64 + Sync)) -> u64 {
    std::thread::scope(|scope| {
        let shares = tree.files.chunks(tree.files.len().div_ceil(threads));
        let workers: Vec<_> = shares.map(|names| scope.spawn(|| read(names))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    })
}

fn read_pak(tree: &Tree, path: &Path, threads: usize) -> Result<u64> {
    let resolver = bstpak::Resolver::builder().pak_file(path).build()?;
    Ok(in_threads(tree, threads, &|names| {
        names.iter().map(|name| resolver.read(name).unwrap().len() as u64).sum()
    }))
}

/// A `ZipArchive` has one cursor, so each thread opens its own.
fn read_zip(path: &Path, names: &[String]) -> u64 {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path).unwrap())).unwrap();
    let mut read = |name: &String| {
        let mut file = archive.by_name(name).unwrap();
        let mut bytes = Vec::with_capacity(file.size() as usize);
        file.read_to_end(&mut bytes).unwrap() as u64
    };
    names.iter().map(&mut read).sum()
}

fn read_loose(root: &Path, names: &[String]) -> u64 {
    names.iter().map(|name| fs::read(root.join(name)).unwrap().len() as u64).sum()
}

fn write_zip(tree: &Tree, path: &Path) -> Result {
    let mut zip = ZipWriter::new(BufWriter::new(File::create(path)?));
    let mut names = tree.files.clone();
    names.sort();
    for name in names {
        zip.start_file(
            &name,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )?;
        zip.write_all(&fs::read(tree.root.join(&name))?)?;
    }
    Ok(zip.finish()?.flush()?)
}
