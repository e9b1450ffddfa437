//! Which of the files in a folder of patches are applied, and what is said about the others.

use pak_core::{ErrorKind, Mount, Packer, PakFile};
use test_support::{Tree, assert_mentions};

use crate::{Home, builder, contents, problems, three_versions};

#[test]
fn a_patch_left_over_from_an_older_game_is_a_problem() {
    let home = three_versions();
    home.patch("1", "2", "patches/patch-1.1.pak");
    let assets = home.patched("3");
    assert_eq!(*assets.read("v").unwrap(), *b"3");
    let [problem] = &problems(&assets)[..] else { panic!("{:?}", assets.problems()) };
    assert_mentions(
        problem,
        &["patch-1.1.pak", "not installed", "left over from an older version"],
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
    assert_eq!((&*assets.read("v").unwrap(), assets.layers().len()), (&b"3"[..], 1));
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

#[test]
fn folders_of_patches_work_together_wherever_they_are_mounted() {
    let home = three_versions();
    home.patch("1", "2", "patches/first.pak");
    home.0.write("more/", "");
    home.patch("2", "3", "more/second.pak");
    let more = Mount::patches_in(home.0.join("more"));
    let mounts = [more, home.patches(), home.version("1"), home.patches().at("elsewhere")];
    let assets = builder(mounts).build().unwrap();
    assert_eq!(contents(&assets, ""), Tree::new(&[("v", "3")]).contents());
    assert_eq!(problems(&assets), [""; 0]);
}

/// Version 1.2 undoes 1.1. Each folder could also come from a history that ends with `bad`.
#[test]
fn an_order_that_cannot_be_told_is_a_problem() {
    let home = Home::new(&[("good", &[("f", "good")]), ("bad", &[("f", "bad")])]);
    home.patch("good", "bad", "1.1");
    home.patch("bad", "good", "1.2");
    home.patch("good", "bad", "1.1 (1)");
    home.merge(&["1.1".into(), "1.2".into()], "merged");
    for (game, patches) in [
        ("bad", &["1.1", "1.2"][..]),
        ("good", &["1.1", "1.2", "1.1 (1)"]),
        ("good", &["1.1", "merged"]),
    ] {
        home.0.remove("patches");
        for name in patches {
            home.0.write(&format!("patches/{name}.pak"), home.0.read(name));
        }
        let assets = home.patched(game);
        assert_eq!(assets.read_text("f").unwrap(), game, "{patches:?}");
        assert_mentions(&assets.problems()[0], &["1.1", "order of the patches cannot be told"]);
    }
}

#[test]
fn a_version_file_tells_the_order_of_a_release_that_undoes_another() {
    let home = Home::new(&[
        ("1.0", &[("f", "good"), ("version", "1.0")]),
        ("1.1", &[("f", "bad"), ("version", "1.1")]),
        ("1.2", &[("f", "good"), ("version", "1.2")]),
    ]);
    home.patch("1.0", "1.1", "patches/1.1.pak");
    assert_eq!(home.patched("1.2").read_text("f").unwrap(), "good");
    home.patch("1.0", "1.1", "patches/1.1 (1).pak");
    home.patch("1.1", "1.2", "patches/1.2.pak");
    home.merge(&["patches/1.2.pak".into(), "patches/1.1.pak".into()], "patches/merged.pak");
    for game in ["1.0", "1.1", "1.2"] {
        assert_eq!(home.patched(game).read_text("f").unwrap(), "good");
    }
}

#[test]
fn a_half_written_patch_or_mod_never_stops_the_game() {
    let home = three_versions();
    home.patch("1", "2", "patch");
    let whole = home.0.read("patch");
    let endings = "download partial part crdownload TMP tmpAb3dEf !qB".split(' ');
    let names = endings.map(|ending| format!("x.pak.{ending}"));
    let others = [".tmpAb3dEf", ".x.pak.Ab3dEf", ".partial", "y.zip.download/v", ".tmpXy12Zw/v"];
    let names: Vec<_> = names.chain(others.map(String::from)).collect();
    for folder in [home.patches(), Mount::each_in(home.0.join("patches"))] {
        let start = || builder([home.version("1"), folder.clone()]).build().unwrap();
        for length in [0, 3, 40, whole.len()] {
            for name in &names {
                home.0.write(&format!("patches/{name}"), &whole[..length]);
            }
            let assets = start();
            assert_eq!((&*assets.read_text("v").unwrap(), problems(&assets)), ("1", vec![]));
        }
        home.0.write("patches/x.pak.unheard-of", &whole[..40]);
        assert_mentions(problems(&start()).concat(), &["x.pak.unheard-of", "truncated"]);
        home.0.remove("patches");
    }
}

#[test]
fn skip_broken_skips_only_what_a_listing_found_and_optional_mounts() {
    let home = three_versions();
    let cut = home.0.write("patches/cut.pak", &home.0.read("2.pak")[..40]);
    let build = |mount| builder([home.version("1"), mount]).skip_broken(true).build();
    let mods = Mount::each_in(home.0.join("patches"));
    for skipped in [home.patches(), mods, Mount::path(&cut).optional(true)] {
        assert!(builder([skipped.clone()]).build().is_err());
        assert_mentions(problems(&build(skipped).unwrap()).concat(), &["cut.pak", "truncated"]);
    }
    for (needed, kind) in [
        (Mount::path(&cut), ErrorKind::Truncated),
        (home.version("missing"), ErrorKind::NotFound),
        (Mount::fused(), ErrorKind::NotFound),
        (Mount::patches_in(&cut), ErrorKind::NotADirectory),
        (Mount::each_in(&cut), ErrorKind::NotADirectory),
    ] {
        assert_eq!(build(needed).unwrap_err().kind(), kind);
    }
}
