//! What gets packed.

use std::ops::ControlFlow;

use bstpak::{ErrorKind, Packer, Pak, PakFile};
use test_support::{Tree, assert_mentions};

use crate::failure;

/// The descriptors' names, with a `/` after each empty folder.
fn packed(packer: Packer<'_>) -> Vec<String> {
    let bytes = packer.into_vec().unwrap();
    let rows = Pak::from_bytes(&bytes).unwrap().descriptors();
    rows.map(|row| format!("{}{}", row.name(), if row.is_dir() { "/" } else { "" })).collect()
}

fn blank(names: &[&str]) -> Tree {
    Tree::new(&names.iter().map(|&name| (name, "")).collect::<Vec<_>>())
}

#[test]
fn clutter_is_skipped_and_other_dotfiles_are_not() {
    let tree = blank(&[
        ".git/HEAD",
        ".hg/x",
        ".svn/x",
        "sub/.DS_Store",
        "._a",
        "Thumbs.db",
        "desktop.ini",
        "sub/thumbs.DB",
        "sub/Desktop.ini",
        "a.png\u{f03a}Zone.Identifier",
        "a~",
        ".a.swp",
        ".#a",
        "out/.rustc_info.json",
        ".gitignore",
        ".well-known/x",
        "a.swf",
        "hollow/",
        "target/level.map",
    ]);
    if cfg!(unix) {
        tree.write("Icon\r", "");
        tree.write("a.png:Zone.Identifier", "");
    }
    tree.write("build/CACHEDIR.TAG", "# This file is a cache directory tag created by cargo.");
    assert_eq!(
        packed(Packer::new(tree.path())),
        [".gitignore", ".well-known/x", "a.swf", "hollow/", "target/level.map"]
    );
}

#[test]
fn keep_rescues_clutter_and_no_more() {
    let tree = blank(&[".git/HEAD", ".git/config", ".hg/a/b", "a~", "b~"]);
    let packer = Packer::new(tree.path()).keep([".git/HEAD", ".hg", "*~"]).exclude(["b~"]);
    assert_eq!(packed(packer), [".git/HEAD", ".hg/a/b", "a~"]);
}

#[test]
fn dot_env_needs_a_decision() {
    let tree = blank(&["web/.env", "web/app.js"]);
    assert_mentions(
        Packer::new(tree.path()).into_vec().unwrap_err(),
        &[".env", "`exclude`", "`keep`"],
    );
    assert_eq!(packed(Packer::new(tree.path()).exclude([".env"])), ["web/app.js"]);
    assert_eq!(packed(Packer::new(tree.path()).include(["*.js"])), ["web/app.js"]);
    assert_eq!(packed(Packer::new(tree.path()).keep([".env"])), ["web/.env", "web/app.js"]);
}

#[test]
fn a_suspect_file_stops_every_way_of_packing() {
    let (tree, out) = (Tree::new(&[(".env.production", "A=1"), ("a", "")]), Tree::empty());
    tree.write("wall.png", "version https://git-lfs.github.com/spec/v1\n");
    let (packer, path) = (|| Packer::new(tree.path()), out.join("a.pak"));
    for error in [
        packer().into_vec().unwrap_err(),
        packer().write_to(&path).unwrap_err(),
        packer().list(&path).unwrap_err(),
        bstpak::Editor::create(&path).unwrap().add_path("", tree.path()).unwrap_err(),
    ] {
        assert_mentions(error, &[".env.production`", "wall.png`", "git lfs pull"]);
    }
    assert!(out.contents().is_empty());
    assert_eq!(packed(packer().keep([".env.*"]).exclude(["*.png"])), [".env.production", "a"]);
}

#[test]
fn a_folder_of_placeholders_is_an_error_unless_it_is_optional() {
    let placeholders = [
        (".gitkeep", "why"),
        ("a/.keep", "why"),
        (".gitignore", "*"),
        (".empty", ""),
        ("a/b/", ""),
    ];
    for files in placeholders.chunks(1).chain([&placeholders[..], &[]]) {
        let tree = Tree::new(files);
        let error = Packer::new(tree.path()).into_vec().unwrap_err();
        assert_mentions(error, &["no file to pack", "`optional`"]);
        assert_eq!(packed(Packer::new(tree.path()).optional(true)).len(), files.len());
    }
    for (name, contents) in [(".bashrc", "alias l=ls"), ("empty", ""), (".wh.intro.ogg", "")] {
        assert_eq!(packed(Packer::new(Tree::new(&[(name, contents)]).path())), [name]);
    }
}

#[test]
fn an_optional_folder_behind_a_link_written_as_text_is_not_taken_for_missing() {
    let tree = Tree::new(&[("app/assets", "../shared"), ("shared/icons/a", "")]);
    let packer = Packer::new(tree.join("app/assets/icons")).optional(true);
    assert_mentions(packer.into_vec().unwrap_err(), &["assets`", "core.symlinks"]);
}

#[test]
fn an_optional_folder_may_be_empty_despite_include() {
    let tree = blank(&[".gitkeep", "js/"]);
    let packer = || Packer::new(tree.path()).include(["*.js"]);
    assert_eq!(failure(packer().into_vec()), ErrorKind::InvalidInput);
    assert_eq!(packed(packer().optional(true)), [""; 0]);
    tree.write("js/app.mjs", "");
    assert_eq!(failure(packer().optional(true).into_vec()), ErrorKind::InvalidInput);
}

#[test]
fn patterns_filter_and_leave_no_husks() {
    let tree = blank(&["a.js", "a.map", "maps/b.map", "lib/c.js", "lib/d.css", "lib/new/", "new/"]);
    let all_but_maps = ["a.js", "lib/c.js", "lib/d.css", "lib/new/", "new/"];
    assert_eq!(packed(Packer::new(tree.path()).exclude(["*.map"])), all_but_maps);
    assert_eq!(packed(Packer::new(tree.path()).include(["*.js"])), ["a.js", "lib/c.js"]);
    assert_eq!(
        packed(Packer::new(tree.path()).include(["lib"]).exclude(["*.css"])),
        ["lib/c.js", "lib/new/"]
    );
    assert_mentions(
        Packer::new(tree.path()).include(["*.js", "*.png"]).into_vec().unwrap_err(),
        &["`*.png`"],
    );
}

#[test]
fn names_and_patterns_are_taken_in_either_unicode_form() {
    let tree = blank(&["cafe\u{301}.txt", "th\u{e9}.txt"]);
    assert_eq!(packed(Packer::new(tree.path()).exclude(["the\u{301}.*"])), ["caf\u{e9}.txt"]);
}

#[test]
fn a_pack_does_not_swallow_itself() {
    let tree = Tree::new(&[("a", "one")]);
    let path = tree.join("self.pak");
    Packer::new(tree.path()).write_to(&path).unwrap();
    let first = tree.read("self.pak");
    Packer::new(tree.path()).write_to(&path).unwrap();
    assert_eq!(tree.read("self.pak"), first);
    assert_eq!(PakFile::open(path).unwrap().files().count(), 1);
}

#[test]
fn an_empty_include_list_does_not_pack_everything() {
    let tree = Tree::new(&[("a", "one")]);
    assert_eq!(
        failure(Packer::new(tree.path()).include([""; 0]).into_vec()),
        ErrorKind::InvalidInput
    );
}

#[test]
fn a_cancelled_pack_leaves_the_old_one() {
    let (tree, out) = (Tree::new(&[("a", "one")]), Tree::empty());
    Packer::new(blank(&["old"]).path()).write_to(out.join("x.pak")).unwrap();
    let before = out.contents();
    let packer = Packer::new(tree.path()).on_progress(|_| ControlFlow::Break(()));
    assert_eq!(failure(packer.write_to(out.join("x.pak"))), ErrorKind::Cancelled);
    assert_eq!(out.contents(), before);
}

#[test]
fn a_file_that_changes_meanwhile_is_an_error() {
    let tree = Tree::new(&[("a", "one"), ("b", "two")]);
    let grow = |_: bstpak::Progress<'_>| {
        tree.write("b", "longer");
        ControlFlow::Continue(())
    };
    assert_mentions(
        Packer::new(tree.path()).on_progress(grow).into_vec().unwrap_err(),
        &["b`", "changed"],
    );
}
