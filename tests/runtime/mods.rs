//! A folder of mods: which load, in what order, and what is said about the others.

use std::io;
use std::sync::{Arc, Mutex};

use bstpak::{Mount, Resolver, Source};
use test_support::{Tree, assert_mentions};

use crate::{archive, pack_in, problems, resolver, text, texts};

fn game() -> Mount {
    Mount::files([("music/theme", "game"), ("sky", "game")])
}

#[cfg(feature = "zip")]
fn zip_in(home: &Tree, name: &str, files: &[(&str, &str)]) {
    home.write(name, crate::zipped(&Tree::new(files).contents()));
}

#[test]
fn each_in_takes_mods_as_players_leave_them() {
    let home = Tree::new(&[
        ("10-folder/x", "folder"),
        ("README.txt", "Drop mods here"),
        ("README.docx", "PK\x03\x04"),
        ("next.zip.part", "PK\x03\x04"),
        ("cool.rar", "Rar!"),
        (".git/x", "clutter"),
        ("__MACOSX/x", "clutter"),
    ]);
    pack_in(&home, "05-early.pak", &[("x", "early")]);
    let assets = resolver([Mount::each_in(home.path()), Mount::each_in(home.join("no"))]).unwrap();
    assert_eq!(texts(&assets, "x"), ["folder", "early"]);
    assert_eq!(assets.problems().len(), 1);
    assert_mentions(problems(&assets), &["cool.rar", "unpack it"]);

    pack_in(&home, "20-late.dat", &[("x", "late")]);
    home.remove("10-folder");
    assets.refresh().unwrap();
    assert_eq!(texts(&assets, "x"), ["late", "early"]);
}

#[test]
fn a_broken_mod_is_an_error_unless_it_is_skipped() {
    let home = Tree::new(&[("mods/a/x", "sound")]);
    home.write("mods/b.pak", &archive(&[("y", "mended")])[..40]);
    let builder = Resolver::builder().mount(Mount::each_in(home.join("mods")));
    assert_mentions(builder.clone().build().unwrap_err(), &["b.pak", "truncated"]);

    let builder = builder.skip_broken(true);
    let required = builder.clone().mount(Mount::path(home.join("typo")));
    assert_mentions(required.build().unwrap_err(), &["typo"]);

    let assets = builder.build().unwrap();
    assert_eq!(text(&assets, "x"), "sound");
    assert_mentions(problems(&assets), &["b.pak"]);
    assert_mentions(assets.read("anything").unwrap_err(), &["b.pak", "truncated"]);
    pack_in(&home, "mods/b.pak", &[("y", "mended")]);
    assets.refresh().unwrap();
    assert_eq!((text(&assets, "y"), assets.problems().len()), ("mended".into(), 0));
}

#[test]
fn a_mod_is_switched_off_by_renaming_it() {
    let home = Tree::new(&[("cool.disabled/x", "off"), ("tales.of.old/x", "on")]);
    for name in ["cool.pak.disabled", "cool.zip.bak", "cool.PAK.Off"] {
        pack_in(&home, name, &[("x", "off")]);
    }
    let assets = resolver([Mount::each_in(home.path())]).unwrap();
    assert_eq!((texts(&assets, "x"), problems(&assets)), (vec!["on".into()], String::new()));
}

#[test]
fn arrange_drops_and_reorders_at_each_refresh_and_opens_nothing_that_it_drops() {
    let home = Tree::new(&[("a/x", "a"), ("b/x", "b"), ("c.pak", "BSTPAK"), ("d.bak/x", "")]);
    let order = Arc::new(Mutex::new(vec!["b", "a"]));
    let wanted = Arc::clone(&order);
    let mods = Mount::each_in(home.path()).arrange(move |names| {
        assert_eq!(*names, ["a", "b", "c.pak"]);
        *names = wanted.lock().unwrap().iter().map(|name| name.to_string()).collect();
    });
    let assets = resolver([mods]).unwrap();
    assert_eq!(texts(&assets, "x"), ["a", "b"]);

    *order.lock().unwrap() = vec!["b", "../a", "b", "../a"];
    assets.clone().refresh().unwrap();
    assert_eq!((texts(&assets, "x").len(), assets.problems().len()), (1, 1));
    assert_mentions(problems(&assets), &["`../a` is in the load order", "no such mod"]);
}

#[test]
fn a_marker_finds_the_top_of_any_kind_of_mod() {
    let home = Tree::new(&[
        ("1/mod.toml", ""),
        ("1/sky", "bare"),
        ("1/examples/mod.toml", ""),
        ("2/a/b/c/d/mod.toml", ""),
        ("2/a/b/c/d/sky", "deep"),
        ("3-too-deep/a/b/c/d/e/mod.toml", ""),
        ("4-two/a/mod.toml", ""),
        ("4-two/b/mod.toml", ""),
        ("5-folder/mod.toml/sky", ""),
        ("5-folder/mod.toml.txt", ""),
    ]);
    pack_in(&home, "6.pak", &[("README", ""), ("v1/mod.toml", ""), ("v1/sky", "pack")]);
    for snapshot in [false, true] {
        let mods = Mount::each_in(home.path()).marker("mod.toml");
        let assets =
            Resolver::builder().mount(game()).mount(mods).snapshot(snapshot).build().unwrap();
        assert_eq!(texts(&assets, "sky"), ["pack", "deep", "bare", "game"]);
        assert_eq!((assets.layers().len(), assets.problems().len()), (4, 3));
        let words =
            ["too-deep` was left out", "`a/mod.toml` and `b/mod.toml`", "only `mod.toml.txt`"];
        assert_mentions(problems(&assets), &words);
    }
}

#[test]
fn a_marker_comes_before_the_subtree() {
    let files = [("frost/MOD.toml", ""), ("frost/data/sky", "frost")];
    let mount = Mount::archive(archive(&files)).subtree("data").at("ui").marker("mod.toml");
    let assets = Resolver::builder().mount(mount).ignore_case(true).build().unwrap();
    assert_eq!(assets.files().unwrap(), ["ui/sky"]);
}

#[test]
fn a_mod_in_an_extra_folder_stays_as_it_is_and_is_a_problem() {
    let home = Tree::new(&[
        ("again/frost/sky", ""),
        ("new-things/maps/cave", ""),
        ("working/sky", "working"),
        ("working/extras/sky", ""),
        ("wrapped/README", ""),
        ("wrapped/frost/sky", ""),
    ]);
    let assets = resolver([game(), Mount::each_in(home.path())]).unwrap();
    assert_eq!(text(&assets, "sky"), "working");
    assert!(assets.exists("frost/sky").unwrap());
    assert_eq!(assets.problems().len(), 2);
    assert_mentions(problems(&assets), &["again", "wrapped", "the extra folder `frost`"]);
    assert_eq!(problems(&assets.subtree("music").unwrap()), problems(&assets));
}

#[cfg(feature = "zip")]
#[test]
fn a_renamed_zip_is_a_problem_without_a_marker_and_works_with_one() {
    let home = Tree::empty();
    zip_in(&home, "frost.zip", &[("frost/mod.toml", ""), ("frost/sky", "frost")]);
    let plain = resolver([game(), Mount::each_in(home.path())]).unwrap();
    assert_eq!((text(&plain, "sky"), problems(&plain)), ("frost".into(), String::new()));
    drop(plain);

    home.rename("frost.zip", "01-frost.zip");
    let plain = resolver([game(), Mount::each_in(home.path())]).unwrap();
    assert_mentions(problems(&plain), &["01-frost.zip", "the extra folder `frost`"]);
    let marked = resolver([game(), Mount::each_in(home.path()).marker("mod.toml")]).unwrap();
    assert_eq!((text(&marked, "sky"), problems(&marked)), ("frost".into(), String::new()));
}

#[cfg(feature = "zip")]
#[test]
fn a_zip_named_after_one_of_the_games_folders_overrides_that_folder() {
    let home = Tree::empty();
    zip_in(&home, "music.zip", &[("music/theme", "remix")]);
    let assets = resolver([game(), Mount::each_in(home.path())]).unwrap();
    assert_eq!(text(&assets, "music/theme"), "remix");
}

#[test]
fn running_out_of_files_or_memory_is_no_broken_mod_and_loses_no_layer() {
    struct Starved(Arc<Mutex<Option<io::Error>>>);
    impl Source for Starved {
        fn names(&self) -> io::Result<Vec<String>> {
            self.0.lock().unwrap().take().map_or(Ok(vec!["x".into()]), Err)
        }
        fn read(&self, _: &str) -> io::Result<Vec<u8>> {
            Ok(b"mod".into())
        }
    }
    let next_error = Arc::default();
    let mount = Mount::source(Starved(Arc::clone(&next_error)));
    let assets = Resolver::builder().mount(mount).skip_broken(true).build().unwrap();
    let too_many_files = io::Error::from_raw_os_error(if cfg!(windows) { 4 } else { 24 });
    for error in [too_many_files, io::ErrorKind::OutOfMemory.into()] {
        *next_error.lock().unwrap() = Some(error);
        assert_mentions(assets.refresh().unwrap_err(), &["Starved"]);
        assert_eq!((text(&assets, "x"), problems(&assets)), ("mod".into(), String::new()));
    }
}
