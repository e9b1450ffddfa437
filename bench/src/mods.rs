//! How loading a folder of mods grows with ten times the mods.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use bstpak::{Mount, Packer, Resolver, ResolverBuilder};

use crate::Result;
use crate::builds::PAUSE;
use crate::measure::{Cost, medians, settle};
use crate::report::Table;

const COUNTS: [usize; 2] = [200, 2000];
/// Each mod overrides this many of the game's files, and adds as many of its own.
const OVERRIDES: usize = 10;
const GAME_FILES: usize = 100;

type Operation = fn(&ResolverBuilder, &Resolver);
const OPERATIONS: [(&str, Operation); 5] = [
    ("`build`", |builder, _| drop(black_box(builder.clone().build().unwrap()))),
    ("`refresh`", |_, assets| assets.refresh().unwrap()),
    ("`conflicts`", |_, assets| assert_eq!(assets.conflicts().unwrap().len(), GAME_FILES)),
    ("`problems`", |_, assets| assert!(assets.problems().is_empty())),
    ("a `read_dir` walk", |_, assets| assert!(count_files(assets, "") > GAME_FILES)),
];

fn count_files(assets: &Resolver, folder: &str) -> usize {
    let entries = assets.read_dir(folder).unwrap();
    entries.iter().map(|it| if it.is_dir() { count_files(assets, it.name()) } else { 1 }).sum()
}

pub fn scale(work: &Path, runs: usize) -> Result {
    let mut builders = Vec::new();
    for count in COUNTS {
        let folder = work.join(format!("{count} mods"));
        write_mods(&folder, count)?;
        let game = Mount::files((0..GAME_FILES).map(|file| (format!("game/{file}"), "game")));
        builders.push(Resolver::builder().mount(game).mount(Mount::each_in(folder)));
    }
    settle();
    // A refresh opens a pack again if it was written only a moment before it was first opened.
    std::thread::sleep(PAUSE);
    let resolvers = [builders[0].clone().build()?, builders[1].clone().build()?];

    let mut table = Table::new(["200 mods", "2,000 mods"]);
    for (name, operation) in OPERATIONS {
        let costs = medians::<2>(10 * runs, |at| {
            let start = Instant::now();
            operation(&builders[at], &resolvers[at]);
            Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
        })?;
        table.push("ms", name, costs.map(|cost| cost.seconds * 1e3));
    }
    table.print("Ten times the mods", "growth");
    Ok(())
}

fn write_mods(folder: &Path, count: usize) -> Result {
    fs::create_dir_all(folder)?;
    let draft = folder.with_extension("draft");
    for number in 0..count {
        for file in 0..OVERRIDES {
            let overridden = (number * OVERRIDES + file) % GAME_FILES;
            for name in [format!("game/{overridden}"), format!("mod-{number}/{file}")] {
                let path = draft.join(&name);
                fs::create_dir_all(path.parent().expect("a file has a folder"))?;
                fs::write(path, name)?;
            }
        }
        fs::write(folder.join(format!("{number:04}.pak")), Packer::new(&draft).into_vec()?)?;
        fs::remove_dir_all(&draft)?;
    }
    Ok(())
}
