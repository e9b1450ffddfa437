//! Random histories of a game and its DLCs. Every call must give over the patches what it gives
//! over the whole new versions. Set `BSTPAK_PATCH_SEEDS` for a longer run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Read;
use std::path::Path;

use fastrand::Rng;
use pak_core::{Asset, Editor, ErrorKind, Mount, PakFile, Resolver, ResourceManager, Result};

use crate::{Home, builder, contents};

/// There are few, so that two trees often share a name: as a file, as a folder or in another case.
const SEGMENTS: [&str; 3] = ["a", "A", "a.b"];

/// The files of one version with their text. A name that ends in `/` is a folder.
type Files = BTreeMap<String, String>;

fn add_random_files(files: &mut Files, folder: &str, owner: &str, depth: u32, rng: &mut Rng) {
    for name in SEGMENTS.map(|segment| format!("{folder}{segment}")) {
        match rng.u8(..5) {
            0 | 1 => {}
            2 | 3 if depth > 0 => {
                files.insert(format!("{name}/"), String::new());
                add_random_files(files, &format!("{name}/"), owner, depth - 1, rng);
            }
            _ => drop(files.insert(name, format!("{owner} {}", rng.u8(..2)))),
        }
    }
}

/// Every name that a random tree of this depth can have.
fn possible_names(depth: u32) -> Vec<String> {
    let inside = if depth > 0 { possible_names(depth - 1) } else { Vec::new() };
    let below = SEGMENTS.iter().flat_map(|top| inside.iter().map(move |it| format!("{top}/{it}")));
    below.chain(SEGMENTS.map(String::from)).collect()
}

/// The releases of one archive.
struct History {
    /// The version that the player has.
    installed: String,
    newest: String,
    /// The patches that lead from the one to the other, in order.
    chain: Vec<String>,
    /// Whether two versions have the same files, so that the order of the patches may be unclear.
    repeats: bool,
}

impl History {
    /// Writes the versions of the archive `owner`, and puts its patches in `downloads/`.
    fn new(home: &Home, owner: &str, rng: &mut Rng) -> Self {
        let (depth, mut trees) = (rng.u32(..3), Vec::<Files>::new());
        // This file keeps the patches of one archive from fitting another.
        let mut constant = Files::from([("owner".into(), owner.into())]);
        if owner != "game" && rng.bool() {
            constant.insert(".wh.a.b".into(), String::new());
        }
        for _ in 0..rng.usize(2..6) {
            let mut files = constant.clone();
            add_random_files(&mut files, "", owner, depth, rng);
            let undone = rng.choice(&trees).filter(|_| rng.u8(..5) == 0);
            trees.push(undone.cloned().unwrap_or(files));
        }

        let versions: Vec<_> = (0..trees.len()).map(|number| format!("{owner}-{number}")).collect();
        versions.iter().zip(&trees).for_each(|(version, files)| release(home, version, files));
        let any_name = |rng: &mut Rng| format!("downloads/{}.pak", rng.u64(..));
        let mut patches: Vec<_> = versions[1..].iter().map(|_| any_name(rng)).collect();
        for (pair, path) in versions.windows(2).zip(&patches) {
            home.patch(&pair[0], &pair[1], path);
        }

        // The older patches stay in the folder. So do some of those that are merged.
        let installed = if rng.bool() { 0 } else { rng.usize(..patches.len()) };
        let mut chain = patches.split_off(installed);
        while rng.bool() {
            let (first, merged) = (rng.usize(..chain.len()), any_name(rng));
            let last = rng.usize(first..chain.len());
            let parts: Vec<_> = chain.splice(first..=last, [merged.clone()]).collect();
            home.merge(&parts, &merged);
            parts.iter().filter(|_| rng.bool()).for_each(|part| home.0.remove(part));
        }
        Self {
            installed: versions[installed].clone(),
            newest: versions[versions.len() - 1].clone(),
            chain,
            repeats: HashSet::<&Files>::from_iter(&trees).len() < trees.len(),
        }
    }
}

/// The files never touch the disk, where two that differ only in case might be one.
fn release(home: &Home, version: &str, files: &Files) {
    let mut editor = Editor::create(home.0.join(&format!("{version}.pak"))).unwrap();
    for (name, text) in files {
        match name.strip_suffix('/') {
            Some(folder) => editor.add_empty_dir(folder).unwrap(),
            None => editor.add_bytes(name, text.clone()).unwrap(),
        }
    }
    editor.commit().unwrap();
}

/// Gives a mount the options that `seed` stands for.
fn with_random_options(mount: Mount, seed: u64) -> Mount {
    let mut rng = Rng::with_seed(seed);
    let mount = match rng.u8(..10) {
        0 => mount.subtree("a"),
        1 => mount.subtree("A").at("a"),
        2 => mount.at("a"),
        3 => mount.marker("a.b"),
        _ => mount,
    };
    mount.removals(rng.bool())
}

/// What every reading and listing call gives. Origins are left out, and errors are only kinds.
fn answers(assets: &Resolver) -> Vec<String> {
    let mut all = Vec::new();
    macro_rules! note {
        ($name:expr, $call:expr) => {
            let answer = $call.map_err(|error| error.kind());
            all.push(format!("{} for {:?} is {answer:?}", stringify!($call), $name));
        };
    }
    let shown = |file: Asset| (file.name().to_owned(), file.to_vec());
    let resources = ResourceManager::new(assets.clone());
    note!("", assets.files());
    note!("", assets.glob("a/**/*.b"));
    for file in assets.iter() {
        note!("iter", file.map(shown));
    }
    note!("", Ok::<_, pak_core::Error>(assets.layers().len()));
    note!("", assets.clashes().map(|all| Vec::from_iter(all.iter().map(|it| it.files().to_vec()))));
    for conflict in assets.conflicts().unwrap() {
        note!(conflict.name(), Ok::<_, pak_core::Error>(conflict.origins().len()));
    }
    for name in possible_names(2).iter().map(String::as_str).chain(["", "A.B", ".wh.a.b"]) {
        note!(name, assets.exists(name));
        note!(name, assets.read(name).map(shown));
        note!(name, assets.read_text(name));
        note!(name, assets.get(name).map(|file| file.map(shown)));
        note!(name, assets.read_all(name).map(|all| Vec::from_iter(all.into_iter().map(shown))));
        note!(name, assets.open(name).map(|mut file| file.read_to_end(&mut Vec::new()).unwrap()));
        note!(name, assets.metadata(name).map(|it| (it.is_dir(), it.size(), it.crc32())));
        for entry in assets.read_dir(name).unwrap_or_default() {
            note!(name, Ok::<_, pak_core::Error>((entry.name(), entry.is_dir())));
        }
    }
    for name in SEGMENTS {
        note!(name, assets.find_bare(name));
        note!(name, assets.read_bare(name).map(shown));
        note!(name, assets.subtree(name).and_then(|part| part.files()));
        note!(name, resources.request_file(name).map(|file| on_disk(file.path())));
        note!(name, resources.request_dir(name).map(|folder| on_disk(folder.path())));
    }
    all
}

/// The text of a file, or all that a folder holds.
fn on_disk(path: &Path) -> String {
    let Ok(items) = path.read_dir() else { return std::fs::read_to_string(path).unwrap() };
    let items = items.map(|item| item.unwrap()).map(|it| (it.file_name(), on_disk(&it.path())));
    format!("{:?}", BTreeMap::from_iter(items))
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("BSTPAK_PATCH_SEEDS").map_or(30, |count| count.parse().unwrap())
}

/// Whether the order of the patches is reported as unclear, which needs a history that repeats.
fn is_unclear(home: &Home, histories: &[History]) -> bool {
    let installed = histories.iter().map(|history| home.version(&history.installed));
    let mounts = installed.chain([Mount::patches_in(home.0.join("downloads"))]);
    let problems = crate::problems(&builder(mounts).build().unwrap());
    let is_unclear = problems.iter().any(|problem| problem.contains("cannot be told"));
    assert!(!is_unclear || histories.iter().any(|history| history.repeats), "{problems:?}");
    is_unclear
}

#[test]
fn archives_with_their_patches_answer_every_call_as_the_new_versions_do() {
    let mut compared = 0;
    for seed in seeds() {
        let (mut rng, home) = (Rng::with_seed(seed), Home::new(&[]));
        home.0.write("downloads/", "");
        let owners = &["game", "dlc", "extra"][..rng.usize(1..=3)];
        let histories = Vec::from_iter(owners.iter().map(|it| History::new(&home, it, &mut rng)));
        if is_unclear(&home, &histories) {
            continue;
        }

        // An archive may be mounted twice, and the patches anywhere.
        let mounted = histories.iter().chain(rng.choice(&histories).filter(|_| rng.bool()));
        let mounted: Vec<_> = mounted.map(|history| (history, rng.u64(..))).collect();
        let mounts = |version: fn(&History) -> &str| -> Vec<_> {
            let mount = |&(it, seed)| with_random_options(home.version(version(it)), seed);
            mounted.iter().map(mount).collect()
        };
        let mut with_patches = mounts(|history| &history.installed);
        let patches = Mount::patches_in(home.0.join("downloads"));
        with_patches.insert(rng.usize(..=with_patches.len()), patches);

        let ignore_case = rng.bool();
        let [patched, whole] = [with_patches, mounts(|history| &history.newest)]
            .map(|mounts| builder(mounts).ignore_case(ignore_case).build());
        match (patched, whole) {
            (Ok(patched), Ok(whole)) => {
                let (found, expected) = (answers(&patched), answers(&whole));
                let difference = found.iter().zip(&expected).find(|(a, b)| a != b);
                assert_eq!((difference, found.len()), (None, expected.len()), "seed {seed}");
                assert_origins_hold_the_bytes(&patched);
                compared += 1;
            }
            // Both must then lack the subtree.
            (patched, whole) => {
                let kind = |built: Result<_>| built.err().map(|error| error.kind());
                assert_eq!(kind(patched), kind(whole), "seed {seed}");
            }
        }
    }
    assert!(compared > seeds().end / 3, "only {compared} histories were compared");
}

fn assert_origins_hold_the_bytes(assets: &Resolver) {
    for file in assets.iter().flatten() {
        let holder = PakFile::open(file.origin().path().unwrap()).unwrap();
        assert!(holder.files().any(|it| holder.read(it.name()).unwrap() == *file), "{file:?}");
    }
}

#[test]
fn a_chain_gives_the_new_version_when_mounted_as_layers_or_merged_into_the_pack() {
    for seed in seeds() {
        let (mut rng, home) = (Rng::with_seed(seed), Home::new(&[]));
        home.0.write("downloads/", "");
        let history = History::new(&home, "game", &mut rng);
        let patches = history.chain.iter().map(|it| Mount::path(home.0.join(it)).removals(true));
        let mut mounts =
            Vec::from_iter([home.version(&history.installed)].into_iter().chain(patches));
        let [layers, whole] = [mounts.clone(), vec![home.version(&history.newest)]]
            .map(|mounts| contents(&builder(mounts).build().unwrap(), ""));
        assert_eq!(layers, whole, "seed {seed}");

        rng.shuffle(&mut mounts);
        let mut editor = Editor::create(home.0.join("merged.pak")).unwrap();
        if let Err(error) = editor.add_merged(mounts) {
            assert!(
                history.repeats && error.kind() == ErrorKind::Ambiguous,
                "seed {seed}: {error}"
            );
            continue;
        }
        editor.commit().unwrap();
        let newest = home.0.read(&format!("{}.pak", history.newest));
        assert!(home.0.read("merged.pak") == newest, "seed {seed}");
    }
}

#[cfg(feature = "watch")]
#[test]
fn a_watcher_reports_what_differs_between_the_whole_versions() {
    let mut compared = 0;
    for seed in seeds().step_by(2) {
        let (mut rng, home) = (Rng::with_seed(seed), Home::new(&[]));
        home.0.write("downloads/", "");
        let histories = ["game", "dlc"].map(|owner| History::new(&home, owner, &mut rng));
        if is_unclear(&home, &histories) {
            continue;
        }
        home.0.remove("patches");
        let (options, ignore_case) = ([rng.u64(..), rng.u64(..)], rng.bool());
        let build = |version: fn(&History) -> &str| {
            let mount = |(it, seed)| with_random_options(home.version(version(it)), seed);
            let mounts = histories.iter().zip(options).map(mount).chain([home.patches()]);
            builder(mounts).ignore_case(ignore_case).build()
        };
        // A version may lack the subtree.
        let (Ok(assets), Ok(newest)) = (build(|it| &it.installed), build(|it| &it.newest)) else {
            continue;
        };
        let files = |assets: &Resolver| {
            let all = assets.iter().flatten();
            BTreeSet::from_iter(all.map(|file| (file.name().to_owned(), file.to_vec())))
        };
        let (before, after) = (files(&assets), files(&newest));
        let key = |name: &str| if ignore_case { name.to_lowercase() } else { name.to_owned() };
        let differing =
            BTreeSet::from_iter(before.symmetric_difference(&after).map(|it| key(&it.0)));

        let (mut watcher, mut reported) = (assets.watch().unwrap(), BTreeSet::new());
        home.0.rename("downloads", "patches");
        while reported != differing {
            let changes = watcher.wait(std::time::Duration::from_secs(60)).unwrap();
            reported.extend(changes.iter().map(|change| key(change.name())));
            assert!(
                !changes.is_empty() && reported.is_subset(&differing),
                "seed {seed}: {reported:?}"
            );
        }
        assert_eq!(files(&assets), after, "seed {seed}");
        compared += 1;
    }
    assert!(compared > seeds().end / 10, "only {compared} histories were compared");
}
