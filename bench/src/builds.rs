//! Build times, and what the built programs cost.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::Result;
use crate::embedder::{
    BSTPAK, BSTPAK_EVERY_WAY, BSTPAK_WAYS, CHECK, CONTESTANTS, DEBUG, DEFAULT_DEBUG, NOTHING,
    Profile, Program, RELEASE, STRIPPED, WITH_OVERRIDES,
};
use crate::measure::{Cost, cost_of, medians};
use crate::report::{Table, mib};
use crate::trees::{Shape, Tree};

pub const CODE_EDIT: &str = "after a code edit, s";
const ADVANTAGE: &str = "better peer ÷ bstpak";

/// Longer than bstpak distrusts a changed file for. Sooner, a code edit would read that file again.
pub const PAUSE: Duration = Duration::from_millis(500);

fn table() -> Table {
    Table::new(CONTESTANTS.map(|embedder| embedder.name))
}

fn programs(assets: &Path, work: &Path) -> Result<Vec<Program>> {
    CONTESTANTS.iter().map(|embedder| Program::new(embedder, assets, work)).collect()
}

/// Returns the table of rebuild times.
pub fn embed(trees: &[Tree], profiles: &[Profile], work: &Path, runs: usize) -> Result<Table> {
    let (mut rebuilds, mut running) = (table(), table());
    let mut lookups = table();
    for tree in trees {
        let programs = programs(&tree.root, work)?;
        time_rebuilds(tree, &programs, profiles, runs, &mut rebuilds)?;
        if profiles.iter().all(|profile| profile.name != RELEASE.name) {
            continue;
        }

        let resident = programs.iter().map(|program| program.probe("resident", work, ""));
        running.push("resident at start, KiB", &tree.name, resident.collect::<Result<Vec<_>>>()?);
        let starts = medians::<3>(101, |at| cost_of(&mut Command::new(programs[at].executable())))?;
        running.push("start and exit, ms", &tree.name, starts.map(|cost| cost.seconds * 1e3));
        running.push("executable, MiB", &tree.name, sizes(&programs)?.into_iter().map(mib));

        Program::new(&BSTPAK_EVERY_WAY, &tree.root, work)?.build(RELEASE)?;
        time_lookups(tree, &programs, work, runs, &mut lookups)?;
    }
    rebuilds.print("Rebuilds", ADVANTAGE);
    lookups.print("Lookups, ns", ADVANTAGE);
    running.print("The release executable", ADVANTAGE);
    Ok(rebuilds)
}

/// Debug builds beside rust-embed's default, which embeds nothing and reads the folder.
pub fn default_debug(trees: &[Tree], work: &Path, runs: usize) -> Result {
    let mut table = Table::new(DEFAULT_DEBUG.map(|embedder| embedder.name));
    for tree in trees {
        let programs = DEFAULT_DEBUG.iter().map(|it| Program::new(it, &tree.root, work));
        time_rebuilds(tree, &programs.collect::<Result<Vec<_>>>()?, &[DEBUG], runs, &mut table)?;
    }
    table.print("Debug builds that read the folder", "best other ÷ bstpak");
    Ok(())
}

fn time_lookups(
    tree: &Tree,
    programs: &[Program],
    work: &Path,
    runs: usize,
    table: &mut Table,
) -> Result {
    let names = work.join("names");
    for (measure, way, mode) in [
        ("`Pak::get`", "get", "hit"),
        ("`EmbeddedPak::read`", "read", "hit"),
        ("the same, a miss", "read", "miss"),
        ("through a snapshot", "snapshot", "hit"),
        ("a miss through a snapshot", "snapshot", "miss"),
        ("through a live folder", "live", "hit"),
    ] {
        let suffix = if mode == "miss" { "x\n" } else { "\n" };
        fs::write(&names, tree.files.join(suffix) + suffix)?;
        let costs = medians::<3>(runs, |at| {
            Ok(Cost { seconds: programs[at].probe(mode, &names, way)? / 1e9, peak_mib: 0.0 })
        })?;
        table.push(measure, &tree.name, costs.map(|cost| cost.seconds * 1e9));
    }
    Ok(())
}

fn time_rebuilds(
    tree: &Tree,
    programs: &[Program],
    profiles: &[Profile],
    runs: usize,
    table: &mut Table,
) -> Result {
    for &profile in profiles {
        tree.edit_one_asset()?;
        std::thread::sleep(PAUSE);
        programs.iter().try_for_each(|program| program.build(profile).map(drop))?;

        let costs = medians::<3>(runs, |at| {
            programs[at].edit_code().and_then(|()| programs[at].build(profile))
        })?;
        table.push(
            &format!("{} {CODE_EDIT}", profile.name),
            &tree.name,
            costs.map(|cost| cost.seconds),
        );
        if profile.name == RELEASE.name {
            table.push("release peak memory, MiB", &tree.name, costs.map(|cost| cost.peak_mib));
        }
        let costs = medians::<3>(runs, |at| {
            tree.edit_one_asset().and_then(|()| programs[at].build(profile))
        })?;
        let measure = format!("{} after an asset edit, s", profile.name);
        table.push(&measure, &tree.name, costs.map(|cost| cost.seconds));
    }
    Ok(())
}

fn sizes(programs: &[Program]) -> Result<Vec<u64>> {
    programs.iter().map(|program| Ok(program.executable().metadata()?.len())).collect()
}

/// A program with one small file, built from nothing.
pub fn cold(work: &Path, runs: usize) -> Result {
    let tree = Tree::generate(&Shape { name: "one file", files: 1, mean_size: 100 }, work)?;
    let mut programs = programs(&tree.root, work)?;
    programs[0] = Program::new(&WITH_OVERRIDES, &tree.root, work)?;
    let mut table = table();
    for profile in [DEBUG, RELEASE] {
        // The race is close, and one build varies by a fifth.
        let costs = medians::<3>(2 * runs + 1, |at| {
            programs[at].clean().and_then(|()| programs[at].build(profile))
        })?;
        table.push("cold build, s", profile.name, costs.map(|cost| cost.seconds));
    }
    let counts = programs.iter().map(Program::crate_count).collect::<Result<Vec<_>>>()?;
    table.push("crates", "", counts.into_iter().map(|count| count as f64));

    let stripped_kib = |program: &Program| -> Result<f64> {
        program.build(STRIPPED)?;
        Ok(program.executable().metadata()?.len() as f64 / 1024.0)
    };
    let empty = Program::new(&NOTHING, &tree.root, work)?;
    let baseline = stripped_kib(&empty)?;
    for (way, embedder) in BSTPAK_WAYS {
        programs[0] = Program::new(&embedder, &tree.root, work)?;
        let sizes = programs.iter().map(stripped_kib).collect::<Result<Vec<_>>>()?;
        table.push("added to the executable, KiB", way, sizes.iter().map(|size| size - baseline));
        let [costs @ .., floor] = medians::<4>(3 * runs, |at| {
            let program = programs.get(at).unwrap_or(&empty);
            program.edit_code().and_then(|()| program.build(STRIPPED))
        })?;
        table.push(&format!("release {CODE_EDIT}"), way, costs.map(|cost| cost.seconds));
        table.push("the same ÷ an empty crate's", way, costs.map(|it| it.seconds / floor.seconds));
    }
    table.print("A program with one file", ADVANTAGE);
    Ok(())
}

/// How bstpak's costs grow with ten times the files.
pub fn scale(work: &Path, runs: usize) -> Result {
    let shapes = [("25,000 files", 25_000), ("250,000 files", 250_000)];
    let mut table = Table::new(shapes.map(|(name, _)| name));
    let mut subjects = Vec::new();
    for (name, files) in shapes {
        let tree = Tree::generate(&Shape { name, files, mean_size: 500 }, work)?;
        subjects.push((Program::new(&BSTPAK, &tree.root, &work.join(name))?, tree));
    }
    for profile in [CHECK, DEBUG, RELEASE] {
        subjects.iter().try_for_each(|(program, tree)| {
            tree.edit_one_asset().and_then(|()| program.build(profile).map(drop))
        })?;
        let costs = medians::<2>(runs, |at| {
            let (program, tree) = &subjects[at];
            tree.edit_one_asset().and_then(|()| program.build(profile))
        })?;
        table.push("after an asset edit, s", profile.name, costs.map(|cost| cost.seconds));
        table.push("peak memory, MiB", profile.name, costs.map(|cost| cost.peak_mib));
    }
    table.print("Ten times the files", "growth");
    Ok(())
}
