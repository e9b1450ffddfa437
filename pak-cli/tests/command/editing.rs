use pak_core::Packer;
use test_support::Tree;

use crate::{Shell, game, packed};

#[test]
fn create_passes_each_option_on() {
    let files = [("in/a.js", "1"), ("in/a.js.map", "2"), ("in/.env", "3"), ("in/notes", "4")];
    let home = Tree::new(&files);
    home.ok("create a.pak in --include a.* --include .env --exclude *.map --keep .env --align 64 --mtime");
    assert_eq!(home.ok("list a.pak"), ".env\na.js\n");
    let packer = Packer::new(home.join("in")).include(["a.js", ".env"]).keep([".env"]);
    assert_eq!(home.read("a.pak"), packer.align(64).mtime(true).into_vec().unwrap());
    home.ok("create a.pak missing --optional");
    assert_eq!(home.ok("list a.pak"), "");
}

#[test]
fn a_failed_create_leaves_the_pack_and_names_the_flag_that_helps() {
    let home = game();
    home.write("secret/.env", "");
    home.write("quake.pak", "PACK");
    let before = home.contents();
    home.fails("create a.pak missing", 1, &["`missing`"]);
    home.fails("create a.pak secret", 1, &[".env`", "--exclude", "--keep"]);
    home.fails("create a.pak in --include *.png", 1, &["--include pattern `*.png`"]);
    home.fails("create a.pak quake.pak", 1, &["--include"]);
    home.fails("create in a.pak", 1, &["name the pack first"]);
    home.fails("create quake.pak in", 1, &["Quake", "delete it first"]);
    home.fails("create nowhere/a.pak in", 1, &["nowhere"]);
    assert_eq!(home.contents(), before);
}

#[test]
fn create_replaces_an_empty_file_or_a_broken_pack() {
    let home = game();
    let whole = home.read("a.pak");
    for length in [0, whole.len() - 1] {
        home.write("a.pak", &whole[..length]);
        home.ok("create a.pak in");
        assert_eq!(home.read("a.pak"), whole);
    }
}

#[cfg(unix)]
#[test]
fn create_leaves_a_file_that_it_cannot_read() {
    let home = game();
    home.write("notes", "not a pack");
    home.chmod("notes", 0o200);
    home.fails("create notes in", 1, &["`notes`", "delete it first"]);
    home.chmod("notes", 0o600);
    assert_eq!(home.read("notes"), b"not a pack");
}

#[cfg(unix)]
#[test]
fn advice_is_reworded_but_names_are_not() {
    let home = game();
    home.link("in/dangling", "nowhere");
    home.fails("create a.pak in", 1, &["mend it, or leave it out with --exclude"]);
    let output = home.command("remove a.pak").arg("keep or exclude it").output().unwrap();
    test_support::assert_mentions(
        String::from_utf8_lossy(&output.stderr),
        &["`keep or exclude it`"],
    );
}

#[test]
fn a_pack_does_not_swallow_itself() {
    let home = Tree::new(&[("a", "1")]);
    for line in ["create self.pak .", "create self.pak .", "add self.pak ."] {
        home.ok(line);
        assert_eq!(home.ok("list self.pak"), "a\n");
    }
    home.fails("add self.pak self.pak", 1, &["the pack itself"]);
}

#[test]
fn a_pack_alone_in_a_folder_leaves_that_folder_empty() {
    let home = Tree::new(&[("out/", ""), ("out.txt", "1")]);
    home.ok("create out/x.pak .");
    let first = home.read("out/x.pak");
    for line in ["create out/x.pak .", "add out/x.pak .", "diff out/x.pak ."] {
        home.ok(line);
        assert_eq!(home.read("out/x.pak"), first, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_to_the_pack_is_the_pack_and_a_hard_link_is_a_copy() {
    let home = Tree::new(&[("a", "1")]);
    home.ok("create x.pak .");
    home.link("latest.pak", "x.pak");
    for line in ["create x.pak .", "add x.pak .", "diff x.pak ."] {
        home.ok(line);
        assert_eq!(home.ok("list x.pak"), "a\n");
    }
    std::fs::hard_link(home.join("x.pak"), home.join("old.pak")).unwrap();
    home.fails("add x.pak .", 1, &["old.pak` is a hard link to the pack", "--exclude"]);
    home.ok("create x.pak .");
    assert_eq!(home.ok("list x.pak"), "a\nold.pak\n");
}

#[test]
fn diff_refuses_options_that_would_do_nothing() {
    let home = packed(&[("a", "1")]);
    home.fails("diff a.pak a.pak --exclude a", 2, &["apply to folders"]);
    home.fails("diff a.pak in --archive 1", 2, &["applies to executables"]);
}

#[test]
fn add_stores_under_the_path_given_and_replaces() {
    let home = packed(&[("art/wall", "old")]);
    for name in ["mods/art/wall", "mods/art/wall.psd", "docs/a"] {
        home.write(name, "new");
    }
    home.ok("add a.pak -C mods art --exclude *.psd");
    home.ok("add a.pak ./docs/a");
    assert_eq!(home.ok("list a.pak"), "art/wall\ndocs/a\n");
    assert_eq!(home.ok("cat a.pak art/wall"), "new");
    home.ok("add new.pak docs/");
    assert_eq!(home.ok("list new.pak"), "docs/a\n");
}

#[test]
fn an_edit_is_all_or_nothing() {
    let home = game();
    let before = home.contents();
    home.fails("add a.pak in missing", 1, &["`missing`"]);
    home.fails("add new.pak missing", 1, &["`missing`"]);
    home.fails("add a.pak in ../x", 1, &["-C"]);
    home.fails("add a.pak in /x", 1, &["-C"]);
    home.fails("remove a.pak old art/wal.tga", 1, &["did you mean `art/wall.tga`"]);
    assert_eq!(home.contents(), before);
}

#[test]
fn remove_and_compact_give_a_fresh_pack() {
    let home = game();
    home.ok("remove a.pak old/wall.tga old old/ saves --in-place");
    home.ok("compact a.pak");
    home.ok("create b.pak in --exclude old --exclude saves");
    assert_eq!(home.read("a.pak"), home.read("b.pak"));
}

#[cfg(unix)]
#[test]
fn offsets_past_4_gib_work() {
    let home = packed(&[("vast", "x")]);
    crate::inflate(&home, 5 << 30);
    home.write("far", "away");
    home.ok("add a.pak far");
    assert_eq!(home.ok("list -l a.pak"), "         4  far\n5368709120  vast\n");
    assert_eq!(home.ok("cat a.pak far"), "away");
    home.ok("remove a.pak vast");
    home.ok("compact a.pak");
    home.ok("add b.pak far");
    assert_eq!(home.read("a.pak"), home.read("b.pak"));
}

#[test]
fn remove_takes_patterns_only_through_its_option() {
    let home = game();
    home.fails("remove a.pak *.tga", 1, &["`*.tga` in `a.pak` was not found"]);
    home.fails("remove a.pak art --glob *.png", 1, &["`*.png` matches nothing in `a.pak`"]);
    home.ok("remove a.pak art --glob *.tga --glob saves/");
    assert_eq!(home.run("diff in a.pak").1, "D art/wall.tga\nD old/wall.tga\nD saves/\n");
}

#[test]
fn rename_moves_a_file_or_a_folder_to_a_free_name() {
    let home = game();
    home.fails("rename a.pak old art", 1, &["`art` in `a.pak` already exists"]);
    home.ok("rename a.pak old art/older");
    home.ok("rename a.pak map[1].txt maps/1.txt");
    assert_eq!(home.ok("list a.pak"), "art/older/wall.tga\nart/wall.tga\nmaps/1.txt\n");
    assert_eq!(home.ok("cat a.pak art/older/wall.tga"), "stones");
}

// Other systems cannot hold the files to be packed.
#[cfg(target_os = "linux")]
#[test]
fn names_that_other_systems_cannot_extract_draw_a_warning() {
    let names = ["Art/a", "art/a", "art/b", "aux.txt", "what?/a", "what?/b", "fine"];
    let home = Tree::empty();
    names.iter().for_each(|name| drop(home.write(&format!("in/{name}"), "")));
    let case = "warning: `art` cannot be extracted on Windows or macOS: it differs only in case \
                from `Art`\n";
    let (status, _, warnings) = home.run("create a.pak in");
    assert_eq!((status, warnings.lines().count()), (0, 3), "{warnings}");
    test_support::assert_mentions(warnings, &[case, "`aux.txt`", "`what?`"]);

    home.ok("add a.pak -C in fine");
    assert_eq!(home.run("add a.pak -C in Art/a"), (0, String::new(), case.to_owned()));
    home.fails(&format!("rename a.pak fine {}", "x".repeat(256)), 0, &["255 characters"]);
    (0..30).for_each(|n| drop(home.write(&format!("in/many/{n}."), "")));
    home.fails("add a.pak -C in many", 0, &["`a.pak` has 10 more such names"]);
}

#[cfg(unix)]
#[test]
fn create_warns_when_it_replaces_a_read_only_pack() {
    let home = game();
    home.chmod("a.pak", 0o444);
    home.fails("create a.pak in/art", 0, &["warning: `a.pak` is read-only"]);
    assert_eq!(home.ok("list a.pak"), "wall.tga\n");
}

#[test]
fn add_never_packs_what_exclude_matches() {
    let home = Tree::new(&[("a.png", "1"), ("a.psd", "2"), ("drafts/x", "3"), ("art/old/y", "4")]);
    home.ok("add g.pak a.png a.psd drafts drafts/x --exclude *.psd --exclude drafts/");
    home.fails("add g.pak a.psd --exclude *.psd", 2, &["nothing to add"]);
    home.fails("add g.pak art --exclude art/old", 2, &["`art/old`", "`art/old/y`"]);
    home.ok("add g.pak art a.png --exclude /old --exclude dlc --prefix dlc");
    assert_eq!(home.ok("list g.pak"), "a.png\ndlc/a.png\n");
}

#[test]
fn a_prefix_goes_before_every_name_and_patterns_do_not_see_it() {
    let home = packed(&[("a", "1"), ("b", "2")]);
    home.ok("create b.pak in --prefix ui\\fonts/ --exclude /b");
    home.ok("add b.pak -C in b . --prefix dlc --exclude /a");
    assert_eq!(home.ok("list b.pak"), "dlc/b\nui/fonts/a\n");
    home.fails("create b.pak in --prefix ../up", 2, &["--prefix", "`..`"]);
}

#[test]
fn a_keep_that_an_exclude_overrules_is_warned_of() {
    let home = packed(&[("a", "1"), ("drafts/final.txt", "2"), (".git/HEAD", "3")]);
    for verb in ["create b.pak in", "add b.pak in"] {
        let overruled = format!("{verb} --exclude drafts/ --keep final.txt");
        home.fails(&overruled, 0, &["warning: --keep `final.txt` has no effect", "--exclude"]);
        home.ok(&format!("{verb} --exclude drafts/ --keep .git"));
    }
}
