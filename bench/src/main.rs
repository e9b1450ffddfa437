//! Runs bstpak beside its peers and prints Markdown tables. `docs/performance.md` has the method.

mod builds;
mod cases;
mod chart;
mod compress;
mod embedder;
mod install;
mod measure;
mod mods;
mod mounts;
mod packs;
mod report;
mod trees;

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::embedder::{CHECK, DEBUG, RELEASE};
use crate::trees::Tree;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PARTS: [&str; 10] = [
    "check", "debug", "release", "cold", "packs", "mounts", "install", "compress", "scale", "cases",
];
const USAGE: &str = "\
usage: cargo run --release --manifest-path bench/Cargo.toml -- [OPTION..] [FOLDER..]

With no folder, three trees are generated.
  --only PART    check, debug, release, cold, packs, mounts, install, compress, scale or cases;
                 may be repeated
  --runs N       how many runs each median is taken from (default 3)
  --chart FILE   also draw the rebuild times, as SVG";

struct Options {
    folders: Vec<PathBuf>,
    parts: Vec<String>,
    runs: usize,
    chart: Option<PathBuf>,
}

fn main() {
    let Some(options) = parse(env::args().skip(1)) else {
        eprintln!("{USAGE}");
        std::process::exit(2);
    };
    if let Err(error) = run(&options) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn parse(mut args: impl Iterator<Item = String>) -> Option<Options> {
    let mut options = Options { folders: Vec::new(), parts: Vec::new(), runs: 3, chart: None };
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--only" => options.parts.push(args.next().filter(|part| PARTS.contains(&&**part))?),
            "--runs" => options.runs = args.next()?.parse().ok().filter(|&runs| runs > 0)?,
            "--chart" => options.chart = Some(args.next()?.into()),
            _ if arg.starts_with('-') => return None,
            _ => options.folders.push(arg.into()),
        }
    }
    Some(options)
}

fn run(options: &Options) -> Result {
    let wanted = |part: &str| options.parts.is_empty() || options.parts.iter().any(|p| p == part);
    let work = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/work");
    if work.exists() {
        fs::remove_dir_all(&work)?;
    }
    let profiles: Vec<_> = [CHECK, DEBUG, RELEASE].into_iter().filter(|p| wanted(p.name)).collect();
    let trees = match &options.folders[..] {
        _ if profiles.is_empty() && !wanted("packs") && !wanted("compress") => Vec::new(),
        [] => {
            trees::SHAPES.iter().map(|shape| Tree::generate(shape, &work)).collect::<Result<_>>()?
        }
        folders => folders.iter().map(|folder| Tree::copy(folder, &work)).collect::<Result<_>>()?,
    };
    for tree in &trees {
        println!("- {}: {} files, {:.0} MiB", tree.name, tree.files.len(), report::mib(tree.bytes));
    }

    if !profiles.is_empty() {
        let table = builds::embed(&trees, &profiles, &work, options.runs)?;
        if let Some(path) = &options.chart {
            fs::write(path, chart::draw(&table))?;
        }
    }
    if wanted("debug") {
        builds::default_debug(&trees, &work, options.runs)?;
    }
    if wanted("cold") {
        builds::cold(&work, options.runs)?;
    }
    if wanted("packs") {
        packs::read_everything(&trees, &work, options.runs)?;
        packs::read_zips(&trees, &work, options.runs)?;
    }
    if wanted("mounts") {
        mounts::compare(&work, options.runs)?;
        mods::scale(&work, options.runs)?;
    }
    if wanted("install") {
        install::nothing_to_do(&work, options.runs)?;
    }
    if wanted("compress") {
        compress::compare(&trees, &work, options.runs)?;
    }
    if wanted("scale") {
        builds::scale(&work, options.runs)?;
    }
    if wanted("cases") {
        cases::scale(&work, options.runs)?;
    }
    Ok(fs::remove_dir_all(work)?)
}
