//! Compressed assets, beside rust-embed with each of its codecs.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::builds::PAUSE;
use crate::embedder::{BSTPAK, Embedder, Program, RELEASE};
use crate::measure::median;
use crate::report::Table;
use crate::trees::{Shape, Tree};

/// A peer whose first build takes more seconds than this is not timed after the edits.
const PATIENCE: f64 = 45.0;

const MEASURES: [&str; 5] = [
    "first release build, s",
    "after a code edit, s",
    "after an asset edit, s",
    "executable, MB",
    "reading every file once, ms",
];

macro_rules! ours {
    ($($option:literal)?) => {
        concat!(
            "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER,", $($option,)? ");
             fn main() { probe::once(&|name| probe::sum(&A.read(name).unwrap())); }"
        )
    };
}

macro_rules! contestants {
    ($codec:literal, $option:literal) => {
        [
            Embedder {
                name: concat!("bstpak-", $codec),
                dependency: concat!(
                    "bstpak = { path = '", env!("CARGO_MANIFEST_DIR"), "/..', features = ['", $codec, "'] }"
                ),
                source: ours!($option),
            },
            // One feature has both of its codecs, so they share a target folder.
            Embedder {
                name: "rust-embed-compression",
                dependency: "rust-embed = { version = '8', features = ['compression'] }",
                source: concat!(
                    "#[derive(rust_embed::Embed)] #[folder = FOLDER] #[compression = \"", $codec, "\"]
                     struct A;
                     fn main() { probe::once(&|name| probe::sum(&A::get(name).unwrap().data)); }"
                ),
            },
        ]
    };
}

const UNCOMPRESSED: Embedder = Embedder { source: ours!(), ..BSTPAK };
const CODECS: [(&str, [Embedder; 2]); 2] = [
    ("deflate", contestants!("deflate", "compress = \"deflate\"")),
    ("zstd", contestants!("zstd", "compress = \"zstd\"")),
];

pub fn compare(trees: &[Tree], work: &Path, runs: usize) -> Result {
    let mut rivals = Table::new(["bstpak", "rust-embed"]);
    let mut prices = Table::new(["uncompressed", "deflate", "zstd"]);
    let [(_, [deflate, deflate_peer]), (_, [zstd, _])] = &CODECS;

    let small = Tree::generate(&Shape { name: "warm-up", files: 1, mean_size: 100 }, work)?;
    let mut crates = Vec::new();
    for embedder in [&UNCOMPRESSED, deflate, zstd, deflate_peer] {
        let program = program(embedder, &small, work)?;
        program.build(RELEASE)?;
        crates.push(program.crate_count()? as f64);
    }
    prices.push("crates", "", crates[..3].to_vec());

    for tree in trees {
        let mut columns = vec![measure(&UNCOMPRESSED, tree, work, runs)?];
        for (codec, [ours, peer]) in &CODECS {
            let (ours, peer) = (measure(ours, tree, work, runs)?, measure(peer, tree, work, 1)?);
            for (at, name) in MEASURES.into_iter().enumerate() {
                rivals.push(name, &format!("{}, {codec}", tree.name), [ours[at], peer[at]]);
            }
            columns.push(ours);
        }
        for (at, name) in MEASURES.into_iter().enumerate() {
            prices.push(name, &tree.name, columns.iter().map(|column| column[at]));
        }
    }
    rivals.print("Compressed", "rust-embed ÷ bstpak");
    prices.print("bstpak with and without compression", "better codec ÷ uncompressed");
    Ok(())
}

fn program(embedder: &Embedder, tree: &Tree, work: &Path) -> Result<Program> {
    // rust-embed compresses only a folder that is named by a relative path.
    Program::new(embedder, &Path::new("../..").join(tree.root.strip_prefix(work)?), work)
}

/// A figure for each of the [`MEASURES`].
fn measure(embedder: &Embedder, tree: &Tree, work: &Path, runs: usize) -> Result<[f64; 5]> {
    let program = program(embedder, tree, work)?;
    let time_after = |change: &dyn Fn() -> Result| -> Result<f64> {
        let times = (0..runs).map(|_| change().and_then(|()| Ok(program.build(RELEASE)?.seconds)));
        Ok(median(times.collect::<Result<Vec<_>>>()?))
    };
    tree.edit_one_asset()?;
    std::thread::sleep(PAUSE);
    let first = time_after(&|| program.clean_own(RELEASE))?;
    let (mut code, mut asset) = (f64::NAN, f64::NAN);
    if first <= PATIENCE {
        code = time_after(&|| program.edit_code())?;
        asset = time_after(&|| tree.edit_one_asset())?;
    }

    let names = work.join("names");
    fs::write(&names, tree.files.join("\n"))?;
    let expected = tree.files.iter().map(|name| Ok(probe::sum(&fs::read(tree.root.join(name))?)));
    let expected = expected.sum::<Result<u64>>()?.to_string();
    let reads = (0..5).map(|_| program.probe(&expected, &names, ""));
    let read = median(reads.collect::<Result<Vec<_>>>()?);
    Ok([first, code, asset, program.executable().metadata()?.len() as f64 / 1e6, read])
}
