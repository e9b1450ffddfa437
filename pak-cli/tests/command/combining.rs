//! `patch` and `merge`.

use pak_core::{Mount, PakFile, Resolver};
use test_support::{Tree, assert_mentions};

use crate::{Shell, game, names_in_patch, packed};

/// Few names, so that two trees often share one, as a file or as a folder.
fn random_tree(home: &Tree, folder: &str, rng: &mut fastrand::Rng, depth: u32) {
    home.write(&format!("{folder}/"), "");
    for name in ["a", "a.b", "c"].map(|base| format!("{folder}/{base}")) {
        match rng.u8(..4) {
            0 => {}
            1 | 2 if depth > 0 => random_tree(home, &name, rng, depth - 1),
            _ => drop(home.write(&name, ["", "1", "2"][rng.usize(..3)])),
        }
    }
}

/// Every folder, and every file with its bytes.
fn everything(assets: &Resolver, folder: &str) -> Vec<(String, Option<Vec<u8>>)> {
    let mut all = Vec::new();
    for entry in assets.read_dir(folder).unwrap() {
        let name = entry.name();
        all.push((name.to_owned(), assets.read(name).ok().map(|file| file.to_vec())));
        if entry.is_dir() {
            all.extend(everything(assets, name));
        }
    }
    all
}

#[test]
fn a_patch_over_the_old_is_the_new() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..30 {
        let home = Tree::empty();
        for side in ["old", "new"] {
            random_tree(&home, side, &mut rng, 2);
            home.ok(&format!("create {side}.pak {side} --optional"));
        }
        home.ok("patch old.pak new.pak -o patch.pak");
        home.ok("patch old new -o loose.pak --optional");
        assert_eq!(home.read("loose.pak"), home.read("patch.pak"), "round {round}");

        let mount = |name| Mount::path(home.join(name));
        let patched = Resolver::builder().mount(mount("old.pak"));
        let patched = patched.mount(mount("patch.pak").removals(true)).build().unwrap();
        let new = Resolver::builder().mount(mount("new.pak")).build().unwrap();
        assert_eq!(everything(&patched, ""), everything(&new, ""), "round {round}");
        assert_eq!(patched.files().unwrap(), new.files().unwrap(), "round {round}");
        for row in PakFile::open(home.join("old.pak")).unwrap().descriptors() {
            assert_eq!(patched.exists(row.name()).unwrap(), new.exists(row.name()).unwrap());
        }

        home.ok("merge old.pak patch.pak --removals -o merged.pak");
        assert_eq!(home.read("merged.pak"), home.read("new.pak"), "round {round}");
    }
}

#[test]
fn a_patch_holds_only_what_differs() {
    let home = game();
    home.write("in/new", "1");
    home.write("in/map[1].txt", "y");
    home.remove("in/old");
    home.ok("patch a.pak in -o in/patch.pak");
    let expected = ["map[1].txt", "new", "old/.wh..wh.folder", "old/.wh.wall.tga"];
    assert_eq!(names_in_patch(&home, "in/patch.pak"), expected);
    assert_eq!(home.run("patch a.pak a.pak -o in/patch.pak").0, 0);
    assert_eq!(names_in_patch(&home, "in/patch.pak"), [""; 0]);
}

#[test]
fn a_patch_that_would_mislead_or_destroy_is_refused() {
    let home = packed(&[("a", "1")]);
    home.write("empty/.wh.b", "");
    home.write("taken/.wh.a", "text");
    home.write("odd/.wh.folder", "text");
    let before = home.contents();
    home.fails("patch a.pak empty -o p.pak", 1, &["`.wh.b` in the folder", "empty`", "a removal"]);
    home.fails("patch a.pak taken -o p.pak", 1, &["`.wh.a` in the folder", "taken`", "a removal"]);
    home.fails("patch odd in -o p.pak", 1, &["`.wh.folder` cannot be removed"]);
    home.fails("patch a.pak in -o ./a.pak", 2, &["is an input"]);
    home.fails("patch a.pak a.pak -o in/a", 1, &["delete it first"]);
    home.fails("merge a.pak missing -o a.pak", 1, &["`missing`"]);
    assert_eq!(home.contents(), before);
}

#[test]
fn the_later_wins_a_merge_whatever_its_kind() {
    let home = packed(&[("both/a", "1"), ("both/b", "1"), ("file", "1"), ("folder/a", "1")]);
    for name in ["both/b", "file/a", "folder"] {
        home.write(&format!("mod/{name}"), "2");
    }
    home.write("mod/.wh.both", "");
    home.ok("create mod.pak mod --align 64 --mtime");
    home.ok("merge a.pak mod.pak -o a.pak");
    assert_eq!(home.ok("list a.pak"), ".wh.both\nboth/a\nboth/b\nfile/a\nfolder\n");
    assert_eq!(home.ok("cat a.pak both/b"), "2");
    let merged = PakFile::open(home.join("a.pak")).unwrap();
    assert_eq!((merged.align(), merged.dead_space()), (64, 0));
    assert!(merged.get("folder").unwrap().modified().is_some());
}

#[test]
fn what_a_filter_leaves_out_is_not_removed() {
    let home = packed(&[("en.po", "1"), ("ui/de.po", "1"), ("ui/old.po", "1"), ("ui/a.png", "1")]);
    home.write("ui/de.po", "2");
    home.write("in/ui/de.po", "2");
    for (options, expected) in [
        ("in --include de.po", &["ui/de.po"][..]),
        ("in --exclude en.po --exclude *.png", &["ui/de.po"]),
        ("ui --prefix ui --include /*.po", &["ui/.wh.old.po", "ui/de.po"]),
        ("ui --prefix ui", &["ui/.wh.a.png", "ui/.wh.old.po", "ui/de.po"]),
    ] {
        home.ok(&format!("patch a.pak {options} -o p.pak"));
        assert_eq!(names_in_patch(&home, "p.pak"), expected, "{options}");
        let differences = home.run(&format!("diff a.pak {options}")).1;
        assert_eq!(differences.lines().count(), expected.len(), "{options}");

        // The next patch must be able to start from what this one leaves.
        home.ok("merge a.pak p.pak --removals -o b.pak");
        let open = |name| PakFile::open(home.join(name)).unwrap();
        let ends = (open("a.pak").tree_id(), open("b.pak").tree_id());
        assert_eq!(open("p.pak").patch_ends(), Some(ends), "{options}");
    }
}

/// `a.pak`, a patch `p1.pak` that adds `brief`, and `p2.pak`, which removes that and `old`.
fn with_two_patches() -> Tree {
    let home = packed(&[("kept", "1"), ("old", "1")]);
    home.write("in/brief", "2");
    home.ok("create b.pak in");
    home.remove("in/brief");
    home.remove("in/old");
    home.ok("patch a.pak b.pak -o p1.pak");
    home.ok("patch b.pak in -o p2.pak");
    home
}

#[test]
fn merged_patches_are_one_patch() {
    let home = with_two_patches();
    home.write("patches/", "");
    home.ok("merge p1.pak p2.pak -o patches/both.pak");
    let assets = Resolver::builder().mount(Mount::path(home.join("a.pak")));
    let assets = assets.mount(Mount::patches_in(home.join("patches"))).build().unwrap();
    assert_eq!(assets.files().unwrap(), ["kept"]);
    let from = PakFile::open(home.join("a.pak")).unwrap().tree_id();
    assert_mentions(home.ok("info a.pak"), &[&from.to_string()]);
    assert_mentions(home.ok("info patches/both.pak"), &[&format!("from tree {from} to tree")]);
}

#[test]
fn a_patch_never_holds_the_old_pack() {
    let home = Tree::new(&[("in/a", "1")]);
    home.ok("create in/game.pak in");
    home.write("in/a", "2");
    home.fails("patch in/game.pak in -o p.pak", 2, &["`in/game.pak` is inside `in`"]);
    home.ok("patch in/game.pak in -o p.pak --exclude game.pak");
    assert_eq!(names_in_patch(&home, "p.pak"), ["a"]);
}

#[test]
fn patches_do_not_replace_a_pack_of_a_newer_format() {
    let home = with_two_patches();
    let mut newer = home.read("a.pak");
    newer[10] = 99;
    home.write("a.pak", &newer);
    home.fails("merge p1.pak p2.pak -o a.pak", 1, &["a.pak`", "version 99"]);
    assert!(home.read("a.pak") == newer);
}

#[test]
fn info_counts_the_markers_of_a_patch_apart_from_its_files() {
    let home = Tree::new(&[("old/gone", "1"), ("new/added", "2")]);
    home.ok("patch old new -o p.pak");
    assert_mentions(home.ok("info p.pak"), &["files          1\n  markers        2\n"]);

    // Only an empty file is a marker.
    home.write(".wh.text", "3");
    home.ok("add p.pak .wh.text");
    assert_mentions(home.ok("info p.pak"), &["files          2\n  markers        2\n"]);
}

#[test]
fn a_merge_orders_patches_by_their_records() {
    let home = with_two_patches();
    home.ok("create c.pak in");
    home.ok("merge p1.pak p2.pak -o both.pak");
    home.ok("extract a.pak -C loose");
    for (inputs, expected) in [
        ("a.pak p2.pak p1.pak --removals", "c.pak"),
        ("p2.pak p1.pak a.pak", "c.pak"),
        ("loose p1.pak both.pak p2.pak", "c.pak"),
        ("p2.pak p1.pak", "both.pak"),
        ("p2.pak p1.pak p2.pak p1.pak", "both.pak"),
    ] {
        home.ok(&format!("merge {inputs} -o out.pak"));
        assert!(home.read("out.pak") == home.read(expected), "{inputs}");
        home.remove("out.pak");
    }
}

#[test]
fn a_merge_patches_each_archive_before_it_combines_them() {
    let home = Tree::new(&[("game/sky", "game"), ("1/sky", "dlc"), ("1/map", ""), ("2/map", "")]);
    home.ok("patch 1 2 -o patch.pak");
    home.ok("merge game 1 patch.pak --removals -o all.pak");
    assert_eq!(home.ok("cat all.pak sky"), "game");
}

#[test]
fn a_merge_of_patches_that_do_not_fit_writes_nothing() {
    let home = with_two_patches();
    home.write("other/x", "");
    home.ok("patch a.pak other -o fork.pak");
    home.ok("patch b.pak a.pak -o undo.pak");
    home.write("other/.wh.old", "");
    home.ok("create dlc.pak other");
    let before = home.contents();
    for (line, mentions) in [
        ("a.pak p2.pak --removals -o a.pak", ["p2.pak", "an earlier patch is missing"]),
        ("a.pak p2.pak -o new.pak", ["p2.pak", "an earlier patch is missing"]),
        ("b.pak p1.pak p2.pak --removals -o b.pak", ["p1.pak", "can be deleted"]),
        ("a.pak p1.pak fork.pak --removals -o a.pak", ["p1.pak", "several different"]),
        ("b.pak undo.pak p1.pak --removals -o b.pak", ["undo.pak", "cannot be told"]),
        ("p1.pak p2.pak --removals -o a.pak", ["`a.pak` would be replaced", "input too"]),
        ("p1.pak p2.pak -o a.pak", ["`a.pak` would be replaced", "input too"]),
        ("p1.pak p2.pak -o dlc.pak", ["`dlc.pak` would be replaced", "input too"]),
        ("p1.pak p2.pak --removals -o new.pak", ["p1.pak", "cannot be applied"]),
        ("p2.pak fork.pak -o new.pak", ["fork.pak", "no patch links it"]),
        ("p1.pak fork.pak -o new.pak", ["p1.pak", "several different"]),
        ("p1.pak p1.pak undo.pak -o new.pak", ["p1.pak", "cannot be told"]),
    ] {
        home.fails(&format!("merge {line}"), 1, &mentions);
        assert!(home.contents() == before, "{line}");
    }
}

#[test]
fn hand_made_patches_are_merged_in_the_order_given() {
    let home = packed(&[("a", "1"), ("b", "1")]);
    for (name, text) in [("1/.wh.a", ""), ("1/c", "1"), ("2/c", "2")] {
        home.write(name, text);
    }
    home.ok("merge 1 2 -o both.pak");
    home.ok("merge a.pak both.pak --removals -o a.pak");
    assert_eq!((&*home.ok("list a.pak"), &*home.ok("cat a.pak c")), ("b\nc\n", "2"));
}

#[cfg(unix)]
#[test]
fn a_merge_of_thousands_of_packs_needs_few_open_files() {
    let home = packed(&[("shared", "1")]);
    let (mut line, pack) = ("merge -o all.pak".to_owned(), home.read("a.pak"));
    for number in 0..2000 {
        home.write(&format!("{number}.pak"), &pack);
        line += &format!(" {number}.pak");
    }
    let pak = home.command(&line);
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -n 256 && exec "$@""#, "sh"])
        .arg(pak.get_program())
        .args(pak.get_args())
        .current_dir(home.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(home.read("all.pak") == pack);
}

#[test]
fn a_patch_of_an_embedded_archive_takes_a_folder_only_with_filters() {
    let home = packed(&[("wall.tga", "old")]);
    let program = test_support::fake_program::linux(4096);
    home.write("old", [program.clone(), home.read("a.pak")].concat());
    home.write("plain", &program);
    home.ok("fuse plain a.pak -o fused");
    home.write("in/wall.tga", "new");
    home.ok("create b.pak in");
    home.write("new", [program, home.read("b.pak")].concat());
    home.write("in/wall.psd", "held back");

    for options in ["", "--prefix in", "--keep *.psd"] {
        home.fails(&format!("patch old in {options} -o p.pak"), 2, &["give the new program"]);
        assert!(!home.join("p.pak").exists());
    }
    for (inputs, expected) in [
        ("old new", &["wall.tga"][..]),
        ("old in --exclude *.psd", &["wall.tga"]),
        ("old in --include *", &["wall.psd", "wall.tga"]),
        ("fused in", &["wall.psd", "wall.tga"]),
    ] {
        home.ok(&format!("patch {inputs} -o p.pak"));
        assert_eq!(names_in_patch(&home, "p.pak"), expected, "{inputs}");
    }
}

#[test]
fn a_pack_is_recompressed_only_on_request() {
    let home = packed(&[("text", &"words ".repeat(500)), ("empty/", "")]);
    home.ok("create plain.pak in --align 64 --mtime");
    home.ok("create small.pak in --align 64 --mtime --compress deflate");
    let line = "merge plain.pak --compress deflate -o out.pak";
    home.fails(line, 0, &["warning: --compress has no effect", "`plain.pak`", "--recompress"]);
    assert!(home.read("out.pak") == home.read("plain.pak"));
    home.ok(&format!("{line} --recompress"));
    assert!(home.read("out.pak") == home.read("small.pak"));
    home.ok("merge out.pak --recompress -o out.pak");
    assert!(home.read("out.pak") == home.read("plain.pak"));
}

#[test]
fn a_patch_of_nothing_and_a_patch_of_a_patch_get_warnings() {
    let home = Tree::new(&[("v1/a", "old"), ("v2/a", "new")]);
    for (line, warning) in [
        ("patch v1 v1 -o same.pak", "the patch is empty"),
        ("patch same.pak v2 -o odd.pak", "is itself a patch"),
    ] {
        let (status, _, errors) = home.run(line);
        assert!(status == 0 && errors.contains(warning), "{errors}");
    }
    assert_eq!(home.run("patch v1 v2 -o real.pak").2, "");
}
