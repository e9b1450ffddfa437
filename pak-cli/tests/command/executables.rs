use std::{env, fs};

use bstpak::{EmbeddedPak, include_pak};
use test_support::{Tree, assert_mentions};

use crate::Shell;

/// This very test program is the executable to look into.
static SOURCES: EmbeddedPak =
    include_pak!("tests", include = ["*.rs"], exclude = ["main.rs"], align = 64);

#[test]
fn a_real_executable_holds_the_bytes_that_create_makes() {
    let home = Tree::empty();
    SOURCES.pak().extract_to(home.join("in")).unwrap();
    home.ok("create a.pak in --align 64");
    assert!(home.read("a.pak") == SOURCES.pak().as_bytes());

    fs::copy(env::current_exe().unwrap(), home.join("game")).unwrap();
    assert_eq!(home.ok("diff game in"), "");
    assert_eq!(home.ok("cat game command/executables.rs"), include_str!("executables.rs"));
}

/// A file that passes for an executable, with two archives that both have `same` and `varies`.
fn with_two_archives() -> Tree {
    let home = Tree::empty();
    let mut program = b"MZ and some code".to_vec();
    for side in ["1", "2"] {
        for (name, contents) in
            [("same", "both"), ("varies", side), (&format!("only/{side}"), side)]
        {
            home.write(&format!("{side}/{name}"), contents);
        }
        home.ok(&format!("create a.pak {side}"));
        program.extend(home.read("a.pak"));
    }
    home.write("game", program);
    home
}

#[test]
fn several_archives_are_read_together_unless_they_disagree() {
    let home = with_two_archives();
    assert_eq!(home.ok("list game only"), "only/1\nonly/2\n");
    assert_eq!(home.ok("cat game same"), "both");
    assert_mentions(home.ok("info game"), &["archive 1 of `game`", "archive 2 of `game`"]);
    assert_eq!(home.ok("verify game").lines().count(), 2);
    home.ok("extract game only same -C out");
    assert_eq!(home.run("diff out 2").1, "D only/1\nA varies\n");

    for line in ["cat game varies", "extract game -C all", "diff game 1"] {
        home.fails(line, 1, &["`varies` differs", "--archive"]);
    }
    assert_eq!(home.ok("cat game varies --archive 2"), "2");
    assert_eq!(home.ok("diff game a.pak --archive 2"), "");
    home.fails("list game --archive 3", 1, &["2 archives"]);
    home.fails("extract game nothing -C all", 1, &["`nothing`"]);
    assert!(!home.join("all").exists());
}

#[test]
fn a_file_of_one_archive_cannot_hide_a_folder_of_another() {
    let home = Tree::new(&[("1/maps", "a file"), ("2/maps/cave", "dark")]);
    home.ok("create 1.pak 1");
    home.ok("create 2.pak 2");
    home.write("game", [b"MZ".to_vec(), home.read("1.pak"), home.read("2.pak")].concat());
    home.fails("extract game -C out", 1, &["`maps` differs", "--archive"]);
}

#[test]
fn damage_in_one_archive_is_reported_and_the_other_still_checked() {
    let home = with_two_archives();
    let mut program = home.read("game");
    *program.last_mut().unwrap() ^= 1;
    home.write("game", program);
    assert_eq!(home.run("verify game").1, "archive 1 of `game` is sound: 3 files\n");
    for line in ["verify game", "info game", "list game"] {
        home.fails(line, 1, &["damaged"]);
    }
    assert_eq!(home.ok("cat game varies --archive 1"), "1");
}

#[test]
fn an_executable_is_never_edited() {
    let home = with_two_archives();
    let before = home.read("game");
    for line in ["add game 1", "remove game same", "compact game", "create game 1"] {
        home.fails(line, 1, &["`game`", "an executable"]);
    }
    assert_eq!(home.read("game"), before);
}

#[test]
fn an_executable_without_archives_says_so() {
    Tree::new(&[("game", "\x7fELF BSTPAK")]).fails("list game", 1, &["no BSTPAK archive in it"]);
}
