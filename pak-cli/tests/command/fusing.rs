//! `pak fuse`, and the other verbs on its output.

use test_support::{Tree, assert_mentions, fake_program};

use crate::{Shell, game};

fn with_program() -> Tree {
    let home = game();
    home.write("program", fake_program::linux(1000));
    home
}

#[test]
fn a_folder_takes_the_options_of_create_and_a_pack_takes_none() {
    let home = with_program();
    home.write("in/story", "echo ".repeat(1000));
    let options = "--exclude old/ --compress deflate --align 64 --prefix data";
    home.ok(&format!("fuse program in -o dist/game {options}"));
    home.ok(&format!("create b.pak in {options}"));
    home.ok("fuse program b.pak -o same");
    assert!(home.read("dist/game") == home.read("same"));
    home.fails("fuse program a.pak -o out --compress deflate", 2, &["`a.pak`", "folder"]);
}

#[test]
fn the_reading_verbs_take_a_fused_program() {
    let home = with_program();
    home.ok("fuse program a.pak -o game");
    assert_eq!(home.ok("list game"), home.ok("list a.pak"));
    assert_eq!(home.ok("cat game art/wall.tga"), "bricks");
    assert_mentions(home.ok("verify game"), &["sound", "3 files"]);
    assert_mentions(home.ok("info game"), &["4096"]);
    home.ok("extract game -C out");
    assert_eq!(home.ok("diff game out"), "");
    // Its pack can be moved to a newer build.
    home.ok("fuse program game -o again");
    assert!(home.read("again") == home.read("game"));

    let whole = home.read("game");
    home.write("cut", &whole[..whole.len() - 1]);
    home.fails("verify cut", 1, &["`cut`", "cut off"]);
}

#[test]
fn a_program_that_was_changed_after_fusing_fails_until_it_is_fused_again() {
    let home = with_program();
    home.ok("fuse program a.pak -o game");
    for changed in [
        fake_program::with_part_added(home.read("game"), 4096),
        fake_program::with_part_added(home.read("game"), 2 << 20),
        fake_program::with_page_inserted(home.read("game")),
    ] {
        home.write("changed", &changed);
        home.fails("verify changed", 1, &["`changed`", "patchelf", "cannot find its pack"]);
        home.ok("fuse changed a.pak -o again");
        home.ok("verify again");
        assert_eq!(home.ok("cat again art/wall.tga"), "bricks");
        assert!(home.read("again")[..5096] == changed[..5096]);
    }
}

#[test]
fn a_program_that_has_a_fused_program_as_data_is_sound() {
    let home = with_program();
    home.ok("fuse program a.pak -o game");
    let (mut installer, game) = (fake_program::linux(10_000), home.read("game"));
    installer[1000..][..game.len()].copy_from_slice(&game);
    home.write("installer", fake_program::with_part_added(installer, 4096));
    assert_mentions(home.ok("verify installer"), &["sound"]);
}

#[test]
fn no_other_verb_changes_a_fused_program() {
    let home = with_program();
    home.ok("fuse program a.pak -o game");
    let whole = home.read("game");
    home.write("cut", &whole[..whole.len() - 1]);
    let before = home.contents();
    for line in
        ["create game in", "create cut in", "add game in", "remove game old", "compact game"]
    {
        home.fails(line, 1, &["executable"]);
    }
    assert!(home.contents() == before);
}

#[test]
fn mistakes_are_explained_and_lose_nothing() {
    let home = with_program();
    let before = home.contents();
    home.fails("fuse a.pak program -o game", 1, &["`a.pak`", "not a program"]);
    home.fails("fuse program program -o dist/game", 1, &["`program`", "it is an executable"]);
    home.fails("fuse in/art/wall.tga a.pak -o game", 1, &["wall.tga`", "not a program"]);
    home.fails("fuse program typo -o game", 1, &["typo`"]);
    home.fails("fuse program a.pak -o a.pak", 1, &["`a.pak`", "not a program"]);
    assert!(home.contents() == before);

    home.write("mac", fake_program::macos(1000));
    home.fails("fuse mac a.pak -o game", 0, &["warning", "`game`", "cannot be signed"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_program_as_it_was() {
    let home = with_program();
    home.write("in/big", vec![7; 2 << 20]);
    home.ok("create a.pak in");
    let before = home.contents();
    for assets in ["in", "a.pak"] {
        let output = home.run_on_full_disk(&format!("fuse program {assets} -o program"));
        assert_mentions(String::from_utf8_lossy(&output.stderr), &["`program`: File too large"]);
        assert!(home.contents() == before);
    }
}
