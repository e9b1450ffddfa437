//! Opening a pack file and reading every file, beside a stored zip and loose files; and the same
//! for a mounted zip, beside the `zip` crate.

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
        write_zip(tree, &zip, CompressionMethod::Stored)?;
        settle();
        for (measure, threads) in [("one thread, ms", 1), ("two threads, ms", 2)] {
            let costs = timed::<3>(tree, runs, |contestant| match contestant {
                0 => read_mounted(tree, &pak, threads),
                1 => Ok(in_threads(tree, threads, &|names| read_zip(&zip, names))),
                _ => Ok(in_threads(tree, threads, &|names| read_loose(&tree.root, names))),
            })?;
            table.push(measure, &tree.name, costs);
        }
    }
    table.print("Reading every file", "better other ÷ bstpak");
    Ok(())
}

pub fn read_zips(trees: &[Tree], work: &Path, runs: usize) -> Result {
    let (mut table, zip) = (Table::new(["bstpak", "zip"]), work.join("tree.zip"));
    let methods =
        [("stored, ms", CompressionMethod::Stored), ("deflated, ms", CompressionMethod::Deflated)];
    for tree in trees {
        for (measure, method) in methods {
            write_zip(tree, &zip, method)?;
            settle();
            let costs = timed::<2>(tree, runs, |contestant| match contestant {
                0 => read_mounted(tree, &zip, 1),
                _ => Ok(in_threads(tree, 1, &|names| read_zip(&zip, names))),
            })?;
            table.push(measure, &tree.name, costs);
        }
    }
    table.print("Reading every file of a zip, on one thread", "zip ÷ bstpak");
    Ok(())
}

/// Each contestant's median in milliseconds. `read` returns how many bytes it has read.
fn timed<const N: usize>(
    tree: &Tree,
    runs: usize,
    read: impl Fn(usize) -> Result<u64>,
) -> Result<[f64; N]> {
    // These runs are short, so more are affordable.
    let costs = medians::<N>(5 * runs, |contestant| {
        let start = Instant::now();
        assert_eq!(read(contestant)?, tree.bytes);
        Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
    })?;
    Ok(costs.map(|cost| cost.seconds * 1e3))
}

/// Shares the files out, and returns how many bytes were read.
fn in_threads(tree: &Tree, threads: usize, read: &(dyn Fn(&[String]) -> u64 + Sync)) -> u64 {
    std::thread::scope(|scope| {
        let shares = tree.files.chunks(tree.files.len().div_ceil(threads));
        let workers: Vec<_> = shares.map(|names| scope.spawn(|| read(names))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    })
}

fn read_mounted(tree: &Tree, path: &Path, threads: usize) -> Result<u64> {
    let resolver = bstpak::Resolver::builder().mount(bstpak::Mount::path(path)).build()?;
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

fn write_zip(tree: &Tree, path: &Path, method: CompressionMethod) -> Result {
    let mut zip = ZipWriter::new(BufWriter::new(File::create(path)?));
    let mut names = tree.files.clone();
    names.sort();
    for name in names {
        zip.start_file(&name, SimpleFileOptions::default().compression_method(method))?;
        zip.write_all(&fs::read(tree.root.join(&name))?)?;
    }
    Ok(zip.finish()?.flush()?)
}
