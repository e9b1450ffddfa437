//! Times bare names, real paths and hot reload on a tree of assets, which is only read, and prints
//! the table of `docs/performance.md`. The answers are checked too.
//!
//! `cargo bench -p pak-core --features edit,resources,watch --bench engine -- /absolute/path/of/TREE`

use std::collections::HashMap;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use pak_core::{ErrorKind, Mount, Packer, Resolver, ResourceManager, Result};
use test_support::Tree;

const ROUNDS: usize = 9;

fn main() -> Result<()> {
    let Some(tree) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        eprintln!("name a folder of assets after `--`");
        return Ok(());
    };
    let scratch = Tree::empty();
    Packer::new(&tree).write_to(scratch.join("tree.pak"))?;
    let pack = Resolver::builder().mount(Mount::path(scratch.join("tree.pak")));
    let live = Resolver::builder().dir(&tree);
    let layers =
        [pack.clone().build()?, live.clone().snapshot(true).build()?, live.clone().build()?];

    let files = layers[0].files()?;
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    files.iter().for_each(|file| namesakes.entry(base(file)).or_default().push(file));
    let unique: Vec<_> = files.iter().filter(|file| namesakes[base(file)].len() == 1).collect();
    for assets in &layers {
        let clashes = assets.clashes()?;
        namesakes.retain(|&name, files| files.len() > 1 && files.iter().all(|&file| file != name));
        assert_eq!(clashes.len(), namesakes.len());
        assert!(
            clashes
                .iter()
                .all(|clash| clash.files().iter().eq(namesakes[clash.bare_name()].clone()))
        );
    }
    assert!(
        namesakes
            .keys()
            .all(|name| layers[0].find_bare(name).unwrap_err().kind() == ErrorKind::Ambiguous)
    );
    println!("{} files, {} clashing bare names\n", files.len(), namesakes.len());
    println!("| Operation | Time |\n|---|---|");

    let find_all = |assets: &Resolver, files: &[&String]| {
        files.iter().for_each(|&file| assert_eq!(assets.find_bare(base(file)).unwrap(), *file));
    };
    let mut fresh: Vec<_> = (0..ROUNDS).map(|_| pack.clone().build()).collect::<Result<_>>()?;
    row("first `find_bare` in a pack, which builds the index", 1, || {
        find_all(&fresh.pop().unwrap(), &unique[..1])
    });
    row("`find_bare` in a pack", unique.len(), || find_all(&layers[0], &unique));
    row("`find_bare` in a snapshot", unique.len(), || find_all(&layers[1], &unique));
    row("`find_bare` in a live folder", 1, || find_all(&layers[2], &unique[..1]));
    row("`clashes` in a pack", 1, || drop(black_box(layers[0].clashes())));

    let manager = || ResourceManager::new_in(layers[0].clone(), scratch.join("temp"));
    let sample: Vec<_> = files.iter().step_by(files.len().div_ceil(100)).collect();
    let request_all = |resources: &ResourceManager| {
        sample.iter().for_each(|file| drop(resources.request_file(file).unwrap()));
    };
    row("`request_file`, written and deleted, per file", sample.len(), || request_all(&manager()));
    let resources = manager();
    for file in &sample {
        let [copy, original] = [resources.request_file(file)?.path(), &Path::new(&tree).join(file)]
            .map(|path| fs::read(path).unwrap());
        assert!(copy == original, "{file}");
    }
    row("`request_file`, already written", sample.len(), || request_all(&resources));

    scratch.write("mods/", "");
    let mut watcher = live.dir(scratch.join("mods")).build()?.watch()?;
    row("`poll` with nothing to report", 100_000, || {
        (0..100_000).for_each(|_| assert!(watcher.poll().unwrap().is_empty()));
    });
    row("from a save to its report, with the tree loose", 1, || {
        scratch.write("mods/saved", "bytes");
        assert_eq!(watcher.wait(Duration::from_secs(60)).unwrap().len(), 1);
    });
    Ok(())
}

fn base(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, base)| base)
}

/// Prints the median time of `work`, divided by the `count` of operations in it.
fn row(label: &str, count: usize, mut work: impl FnMut()) {
    let mut times = [(); ROUNDS].map(|()| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    times.sort();
    println!("| {label} | {:.1?} |", times[ROUNDS / 2] / count as u32);
}
