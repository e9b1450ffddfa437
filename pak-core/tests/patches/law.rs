//! An archive with its patches reads as the new version would in its place. `model.rs` tries that
//! on random histories, and these are the cases that a patch in a layer of its own would get wrong.

use pak_core::{Editor, Listing, Mount, Packer, Resolver};
use test_support::Tree;

use crate::{Home, builder, contents};

type Files<'a> = &'a [(&'a str, &'a str)];

/// A home with the versions `old` and `new`, and the patch between them.
fn updated(old: Files<'_>, new: Files<'_>) -> Home {
    let home = Home::new(&[("old", old), ("new", new)]);
    home.patch("old", "new", "patches/p.pak");
    home
}

fn resolver<const N: usize>(mounts: [Mount; N]) -> Resolver {
    builder(mounts).build().unwrap()
}

fn ignoring_case(home: &Home) -> Resolver {
    builder([home.version("old"), home.patches()]).ignore_case(true).build().unwrap()
}

#[test]
fn a_dlcs_patch_that_drops_an_override_uncovers_the_games_file() {
    let home = updated(&[("sky", "dlc"), ("map", "dlc")], &[("map", "dlc")]);
    let assets = resolver([Mount::files([("sky", "game")]), home.version("old"), home.patches()]);
    assert_eq!(assets.read_text("sky").unwrap(), "game");
}

#[test]
fn the_games_patch_neither_edits_nor_removes_a_dlcs_file() {
    for new in [&[("a", "new")], &[("b", "new")]] {
        let home = updated(&[("a", "old")], new);
        let assets = resolver([home.version("old"), Mount::files([("a", "dlc")]), home.patches()]);
        assert_eq!(assets.read_text("a").unwrap(), "dlc");
    }
}

#[test]
fn the_copy_that_a_patch_replaces_is_gone() {
    let home = updated(&[("items.json", "old")], &[("items.json", "new")]);
    let a_mod = Mount::files([("items.json", "mod")]);
    let assets = resolver([home.version("old"), home.patches(), a_mod]);
    let copies = assets.read_all("items.json").unwrap();
    assert!(copies.iter().map(|copy| copy.as_str().unwrap()).eq(["mod", "new"]));
    assert!(
        assets.conflicts().unwrap()[0].origins().iter().eq(copies.iter().map(|it| it.origin()))
    );
    assert_eq!(copies[1].origin().path(), Some(&*home.0.join("patches/p.pak")));
}

#[test]
fn a_patched_file_does_not_win_a_bare_name() {
    let home = updated(
        &[("wall.tga", ""), ("hd/wall.tga", "old")],
        &[("wall.tga", ""), ("hd/wall.tga", "new")],
    );
    assert_eq!(home.patched("old").find_bare("wall.tga").unwrap(), "wall.tga");
}

#[test]
fn a_folder_that_a_patch_respells_is_listed_once_when_case_is_ignored() {
    let assets = ignoring_case(&updated(&[("Maps/town", "1")], &[("maps/town", "1")]));
    assert!(assets.read_dir("").unwrap().iter().map(|it| it.name()).eq(["maps"]));
    assert!(assets.read_dir("MAPS").unwrap().iter().map(|it| it.name()).eq(["maps/town"]));
}

#[test]
fn a_file_that_replaces_a_folder_is_found_when_case_is_ignored() {
    let home = updated(&[("credits/x", "old")], &[("Credits", "new")]);
    assert_eq!(ignoring_case(&home).read_text("credits").unwrap(), "new");
}

#[test]
fn a_pack_that_is_mounted_twice_is_patched_twice() {
    let home = updated(&[("a/x", "old"), ("b/y", "old")], &[("a/x", "new"), ("b/y", "new")]);
    let [a, b] = ["a", "b"].map(|folder| home.version("old").subtree(folder));
    let expected = Tree::new(&[("x", "new"), ("y", "new")]).contents();
    assert_eq!(contents(&resolver([a, b, home.patches()]), ""), expected);
}

#[test]
fn the_alignment_of_the_archive_and_of_its_patch_holds_for_every_file() {
    let sources = ["old", "new"].map(|text| Tree::new(&[("kept", "1"), ("v", text)]));
    for aligned in ["old", "new"] {
        let home = Home::new(&[]);
        for (version, source) in ["old", "new"].into_iter().zip(&sources) {
            let packer =
                Packer::new(source.path()).align(if version == aligned { 4096 } else { 1 });
            home.0.write(&format!("{version}.pak"), packer.into_vec().unwrap());
        }
        home.patch("old", "new", "patches/p.pak");
        for file in home.patched("old").iter() {
            assert!(file.unwrap().as_ptr().addr().is_multiple_of(4096));
        }
    }
}

#[cfg(feature = "deflate")]
#[test]
fn an_editor_copies_the_files_of_a_patched_archive_as_they_are_stored() {
    let home = Home::new(&[]);
    for version in ["old", "new"] {
        let source = Tree::new(&[("kept", &"same ".repeat(99)), ("v", &version.repeat(99))]);
        let packer = Packer::new(source.path()).compress(pak_core::Codec::Deflate);
        home.0.write(&format!("{version}.pak"), packer.into_vec().unwrap());
    }
    home.patch("old", "new", "patches/p.pak");
    let mut editor = Editor::create(home.0.join("copy.pak")).unwrap();
    editor.add_all(&Listing::new(&home.patched("old")).unwrap()).unwrap();
    editor.commit().unwrap();
    assert_eq!(home.0.read("copy.pak"), home.0.read("new.pak"));
}

#[cfg(feature = "zip")]
#[test]
fn the_folder_that_wraps_a_mod_is_judged_by_the_patched_game() {
    let home = updated(&[("sky", "game")], &[("sky", "game"), ("music/theme", "game")]);
    home.0.write(
        "mods/music.zip",
        test_support::zip(&[test_support::ZipEntry::stored("music/theme", b"mod")]),
    );
    let mods = Mount::each_in(home.0.join("mods"));
    let assets = resolver([home.version("old"), mods, home.patches()]);
    assert_eq!(assets.read_text("music/theme").unwrap(), "mod");
}

#[test]
fn a_patch_that_is_mounted_as_a_layer_removes_only_the_files_that_it_knows() {
    let home = updated(&[("maps/old/town", "1"), ("v", "1")], &[("v", "2")]);
    let patch = home.version("patches/p").removals(true);
    assert!(!resolver([home.version("old"), patch.clone()]).exists("maps").unwrap());
    let assets = resolver([home.version("old"), Mount::files([("maps/extra", "")]), patch]);
    assert!(contents(&assets, "").keys().eq(["maps/extra", "v"]));
}

#[cfg(feature = "watch")]
#[test]
fn a_watcher_reports_only_the_files_that_differ_in_the_new_version() {
    let home = Home::new(&[
        ("1", &[("f", "good"), ("v", "1")]),
        ("2", &[("f", "bad"), ("v", "2")]),
        ("3", &[("f", "good"), ("v", "3")]),
    ]);
    home.patch("2", "3", "patches/second.pak");
    home.patch("1", "2", "download");
    let assets = home.patched("1");
    let mut watcher = assets.watch().unwrap();
    home.0.rename("download", "patches/first.pak");
    let changes = watcher.wait(std::time::Duration::from_secs(60)).unwrap();
    assert!(changes.iter().map(|change| change.name()).eq(["v"]), "{changes:?}");
    assert_eq!(assets.read_text("v").unwrap(), "3");
}
