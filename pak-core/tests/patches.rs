//! Writing patches, and applying them with `Mount::patches_in`.

use std::collections::{BTreeMap, HashSet};

use pak_core::{Editor, ErrorKind, Listing, Mount, Packer, PakFile, Resolver, ResolverBuilder};
use test_support::{Tree, assert_mentions};

fn builder(mounts: impl IntoIterator<Item = Mount>) -> ResolverBuilder {
    mounts.into_iter().fold(Resolver::builder(), ResolverBuilder::mount)
}

/// A folder that holds versions of a game as `NAME.pak`, and patches in `patches/`.
struct Home(Tree);

impl Home {
    fn new(versions: &[(&str, &[(&str, &str)])]) -> Self {
        let home = Self(Tree::new(&[("patches/", "")]));
        versions.iter().for_each(|(name, files)| home.release(name, &Tree::new(files)));
        home
    }

    fn release(&self, version: &str, files: &Tree) {
        self.0.write(
            &format!("{version}.pak"),
            Packer::new(files.path()).optional(true).into_vec().unwrap(),
        );
    }

    fn version(&self, version: &str) -> Mount {
        Mount::path(self.0.join(&format!("{version}.pak")))
    }

    fn patch(&self, from: &str, to: &str, path: &str) {
        let list = |version| Listing::new(&builder([self.version(version)]).build().unwrap());
        let mut editor = Editor::create(self.0.join(path)).unwrap();
        editor.add_patch(&list(from).unwrap(), &list(to).unwrap()).unwrap();
        editor.commit().unwrap();
    }

    fn merge(&self, patches: &[String], path: &str) {
        let mut editor = Editor::create(self.0.join(path)).unwrap();
        editor.add_merged_patches(patches.iter().map(|it| Mount::path(self.0.join(it)))).unwrap();
        editor.commit().unwrap();
    }

    fn patches(&self) -> Mount {
        Mount::patches_in(self.0.join("patches"))
    }

    fn patched(&self, version: &str) -> Resolver {
        builder([self.version(version), self.patches()]).build().unwrap()
    }
}

/// Three versions, in which the file `v` says which one it is.
fn three_versions() -> Home {
    Home::new(&[("1", &[("v", "1")]), ("2", &[("v", "2"), ("in-2", "")]), ("3", &[("v", "3")])])
}

/// What `read_dir` and `read` show, in the form of `Tree::contents`.
fn contents(assets: &Resolver, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let (entries, mut all) = (assets.read_dir(folder).unwrap(), BTreeMap::new());
    if entries.is_empty() && !folder.is_empty() {
        all.insert(format!("{folder}/"), Vec::new());
    }
    for entry in entries {
        match entry.is_dir() {
            true => all.extend(contents(assets, entry.name())),
            false => {
                all.extend([(entry.name().into(), assets.read(entry.name()).unwrap().to_vec())])
            }
        }
    }
    all
}

fn problems(assets: &Resolver) -> Vec<String> {
    assets.problems().iter().map(ToString::to_string).collect()
}

/// There are few names, so that two trees often share one, as a file or as a folder.
const SEGMENTS: [&str; 2] = ["a", "a.b"];

fn fill_randomly(tree: &Tree, folder: &str, rng: &mut fastrand::Rng, depth: u32) {
    tree.write(&format!("{folder}/"), "");
    for name in SEGMENTS.map(|segment| format!("{folder}/{segment}")) {
        match rng.u8(..4) {
            0 => {}
            1 | 2 if depth > 0 => fill_randomly(tree, &name, rng, depth - 1),
            _ => drop(tree.write(&name, ["", "1"][rng.usize(..2)])),
        }
    }
}

/// Every name that a random tree of this depth can have.
fn possible_names(depth: u32) -> Vec<String> {
    let inside = if depth > 0 { possible_names(depth - 1) } else { Vec::new() };
    let with_inside = |top: &str| {
        inside
            .iter()
            .map(|name| format!("{top}/{name}"))
            .chain([top.to_owned()])
            .collect::<Vec<_>>()
    };
    SEGMENTS.into_iter().flat_map(with_inside).collect()
}

/// Set `BSTPAK_PATCH_SEEDS` for a longer run.
#[test]
fn any_chain_of_patches_merged_or_not_under_any_names_reads_as_the_last_tree() {
    let seeds = std::env::var("BSTPAK_PATCH_SEEDS").map_or(100, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut rng, home) = (fastrand::Rng::with_seed(seed), Home::new(&[]));
        // Shallow trees often repeat, which makes a release undo an earlier one.
        let (depth, mut last, mut chain) = (rng.u32(..3), Tree::empty(), Vec::new());
        for version in 0..rng.usize(2..7) {
            last = Tree::empty();
            fill_randomly(&last, "", &mut rng, depth);
            home.release(&version.to_string(), &last);
            if version > 0 {
                chain.push(format!("patches/{}", rng.u64(..)));
                home.patch(&(version - 1).to_string(), &version.to_string(), &chain[version - 1]);
            }
        }
        // Where a release undoes another, patches that overlap cannot tell which of them came last.
        let tree_id =
            |version| PakFile::open(home.0.join(&format!("{version}.pak"))).unwrap().tree_id();
        let may_overlap =
            (0..=chain.len()).map(tree_id).collect::<HashSet<_>>().len() > chain.len();
        // Merged patches are merged again too, and some of their parts stay in the folder.
        while rng.bool() {
            let (first, merged) =
                (rng.usize(..chain.len()), format!("patches/{}.pak", rng.u64(..)));
            let last = rng.usize(first..chain.len());
            let parts: Vec<_> = chain.splice(first..=last, [merged.clone()]).collect();
            home.merge(&parts, &merged);
            parts
                .iter()
                .filter(|_| !may_overlap || rng.bool())
                .for_each(|part| home.0.remove(part));
        }

        let by_hand = chain.iter().map(|path| Mount::path(home.0.join(path)).removals(true));
        let by_hand = builder([home.version("0")].into_iter().chain(by_hand)).build().unwrap();
        let expected = last.contents();
        for assets in [home.patched("0"), by_hand] {
            assert_eq!(contents(&assets, ""), expected, "seed {seed}");
            let files = expected.keys().filter(|name| !name.ends_with('/'));
            assert!(assets.files().unwrap().iter().eq(files), "seed {seed}");
            for name in possible_names(depth) {
                let exists = last.join(&name).exists();
                assert_eq!(assets.exists(&name).unwrap(), exists, "{name} with seed {seed}");
            }
            assert_eq!(problems(&assets), [""; 0], "seed {seed}");
        }
    }
}

#[test]
fn a_patch_removes_the_files_of_its_base_and_leaves_those_of_a_dlc() {
    let home = Home::new(&[
        ("1", &[("maps/old/town", "1"), ("v", "1")]),
        ("2", &[("v", "2")]),
        ("dlc", &[("maps/extra", "dlc")]),
    ]);
    home.patch("1", "2", "patches/p.pak");
    assert!(!home.patched("1").exists("maps").unwrap());
    let assets = builder([home.version("1"), home.version("dlc"), home.patches()]).build().unwrap();
    assert!(contents(&assets, "").keys().eq(["maps/extra", "v"]));
}

#[test]
fn a_patch_left_over_from_an_older_game_is_a_problem() {
    let home = three_versions();
    home.patch("1", "2", "patches/patch-1.1.pak");
    let assets = home.patched("3");
    assert_eq!(*assets.read("v").unwrap(), *b"3");
    let [problem] = &problems(&assets)[..] else { panic!("{:?}", assets.problems()) };
    assert_mentions(
        problem,
        &["patch-1.1.pak", "another version", "left over from an older version"],
    );

    home.patch("2", "3", "patches/patch-1.2.pak");
    assets.refresh().unwrap();
    assert_eq!(problems(&assets).iter().filter(|it| it.contains("can be deleted")).count(), 2);
}

#[test]
fn a_patch_without_the_one_before_it_says_so() {
    let home = three_versions();
    home.patch("2", "3", "patches/patch-1.2.pak");
    assert_mentions(problems(&home.patched("1")).concat(), &["an earlier patch is missing"]);
}

#[test]
fn a_patch_among_the_mods_is_a_problem() {
    let home = three_versions();
    home.patch("1", "2", "patches/patch-1.1.pak");
    let mods = Mount::each_in(home.0.join("patches"));
    let assets = builder([home.version("1"), mods]).build().unwrap();
    assert_mentions(problems(&assets).concat(), &["patch-1.1.pak", "a patch among the mods"]);
}

#[test]
fn patches_to_different_ends_are_problems_until_one_links_them() {
    let home = three_versions();
    home.patch("1", "2", "patches/a.pak");
    home.patch("1", "3", "patches/cumulative.pak");
    let assets = home.patched("1");
    assert_eq!(*assets.read("v").unwrap(), *b"1");
    assert!(assets.problems().iter().map(|it| it.kind()).eq([ErrorKind::Ambiguous; 2]));

    home.patch("2", "3", "patches/b.pak");
    assets.clone().refresh().unwrap();
    assert_eq!((&*assets.read("v").unwrap(), assets.layers().len()), (&b"3"[..], 2));
    assert_eq!(problems(&assets), [""; 0]);
}

#[test]
fn each_archive_gets_its_own_patches_at_its_own_place() {
    let home = three_versions();
    home.release("dlc-1", &Tree::new(&[("data/map", "1"), ("data/old", "")]));
    home.release("dlc-2", &Tree::new(&[("data/map", "2")]));
    home.patch("1", "3", "patches/game.pak");
    home.patch("dlc-1", "dlc-2", "patches/dlc.pak");
    let dlc = home.version("dlc-1").subtree("data").at("dlc");
    let assets = builder([home.version("1"), dlc, home.patches()]).build().unwrap();
    assert_eq!(contents(&assets, ""), Tree::new(&[("v", "3"), ("dlc/map", "2")]).contents());
}

#[test]
fn the_chain_goes_on_from_a_patch_that_is_mounted_already() {
    let home = three_versions();
    home.patch("1", "2", "first.pak");
    home.patch("2", "3", "patches/second.pak");
    // This would leave `in-2` behind.
    home.patch("1", "3", "patches/cumulative.pak");
    let mounts = [home.version("1"), home.version("first").removals(true), home.patches()];
    let assets = builder(mounts).build().unwrap();
    assert_eq!(contents(&assets, ""), Tree::new(&[("v", "3")]).contents());
}

#[test]
fn how_a_base_is_stored_does_not_count() {
    let home = three_versions();
    home.patch("1", "3", "patches/p.pak");
    let source = Tree::new(&[("v", "1")]);
    let padded = Packer::new(source.path()).align(4096).mtime(true).into_vec().unwrap();
    for base in [Mount::archive(padded), Mount::files([("v", "1")])] {
        assert_eq!(*builder([base, home.patches()]).build().unwrap().read("v").unwrap(), *b"3");
    }
}

#[test]
fn other_files_among_the_patches() {
    let home = three_versions();
    home.patch("1", "2", "patches/p.pak.disabled");
    home.0.write("patches/read me.txt", "Put patches here.");
    home.0.rename("1.pak", "patches/game.pak");
    home.0.rename("3.pak", "patches/not-a-patch.pak");
    let assets = home.patched("patches/game");
    assert_eq!(*assets.read("v").unwrap(), *b"1");
    let [problem] = &problems(&assets)[..] else { panic!("{:?}", assets.problems()) };
    assert_mentions(problem, &["not-a-patch.pak", "no record"]);

    home.0.write("patches/short.pak", &home.0.read("patches/p.pak.disabled")[..40]);
    assert_mentions(assets.refresh().unwrap_err(), &["short.pak"]);
    let lenient = builder([home.version("patches/game"), home.patches()]).skip_broken(true);
    assert_eq!(lenient.build().unwrap().problems().len(), 2);
}

/// Released patches hold these names, so they can never change.
#[test]
fn the_record_is_as_the_format_describes_it() {
    let home = Home::new(&[("1", &[]), ("2", &[("a", "1"), ("b/", "")])]);
    home.patch("1", "2", "p.pak");
    let patch = PakFile::open(home.0.join("p.pak")).unwrap();
    let record = patch.files().next().unwrap();
    assert_eq!(
        (record.name(), record.size()),
        (".wh..wh.patch-cbf29ce484222325-13f70b9b22745977", 0)
    );
    let tree = |name| PakFile::open(home.0.join(name)).unwrap().tree_id();
    assert_eq!(patch.patch_ends(), Some((tree("1.pak"), tree("2.pak"))));
}

#[cfg(feature = "watch")]
#[test]
fn a_watcher_reports_a_patch_that_arrives() {
    let home = three_versions();
    home.patch("1", "3", "download");
    let assets = home.patched("1");
    let mut watcher = assets.watch().unwrap();
    home.0.rename("download", "patches/update");
    let changes = watcher.wait(std::time::Duration::from_secs(60)).unwrap();
    assert!(changes.iter().map(|change| change.name()).eq(["v"]), "{changes:?}");
    assert_eq!(*assets.read("v").unwrap(), *b"3");
}
