//! The demo, run as a player would run it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Output, Stdio};

use bstpak::{Mount, Resolver};
use test_support::{Tree, assert_mentions, command};

const DEMO: &str = env!("CARGO_BIN_EXE_demo");
const MODS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sources");
const WINTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods/winter");

fn run(mods: &[&Path]) -> Output {
    command(DEMO).args(mods).output().unwrap()
}

/// The picture with its waveforms, and the table.
fn shown(mods: &[&Path]) -> (String, String) {
    let output = run(mods);
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    let (picture, table) = text.split_once("KIND").unwrap();
    (picture.to_owned(), table.to_owned())
}

#[test]
fn the_scene_uses_every_kind_and_the_example_mod_changes_it() {
    let (picture, table) = shown(&[]);
    let files = ["room.obj", "wall.xml", "textures/wall.tga", "sounds/theme", "music/theme"];
    assert_mentions(&table, &files);
    assert!(!table.contains("winter"));

    let (winter_picture, winter_table) = shown(&[WINTER.as_ref()]);
    let changed = picture.chars().zip(winter_picture.chars()).filter(|(a, b)| a != b).count();
    assert!(changed > 300, "{picture}{winter_picture}");
    assert_mentions(winter_table, &["folder \"winter\""]);
}

/// The layer that `table` shows for the file `name`.
fn layer_of<'a>(table: &'a str, name: &str) -> &'a str {
    let rest = table.lines().find_map(|row| row.split_once(&format!(" {name} ")));
    rest.unwrap_or_else(|| panic!("{name} is not in {table}")).1.trim()
}

#[test]
fn a_patch_a_zip_and_a_folder_load_in_one_order() {
    let (picture, table) = shown(&["--mods".as_ref(), MODS.as_ref()]);
    assert_eq!(layer_of(&table, "textures/steel.tga"), r#"pack "patch-1.1.pak""#);
    assert_eq!(layer_of(&table, "meshes/room.obj"), r#"zip "rug.zip""#);
    assert_eq!(layer_of(&table, "music/theme.wav"), r#"folder "winter""#);
    assert!(!table.contains("Left out"), "{table}");

    let each = ["patch-1.1.pak", "rug.zip", "winter"].map(|name| Path::new(MODS).join(name));
    let [patch, rug, winter] = each.each_ref().map(|path| path.as_path());
    assert_eq!(shown(&[patch, rug, winter]).0, picture);
    for fewer in [[patch, rug], [patch, winter], [rug, winter]] {
        assert_ne!(shown(&fewer).0, picture, "{fewer:?}");
    }
}

#[test]
fn a_later_mod_beats_the_patch_but_cannot_use_what_it_removed() {
    let patch = Path::new(MODS).join("patch-1.1.pak");
    let wooden = Tree::new(&[("materials/crate.xml", r#"<material texture="planks.tga"/>"#)]);
    assert_eq!(shown(&[wooden.path(), &patch]).0, shown(&[&patch]).0);

    let output = run(&[&patch, wooden.path()]);
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(String::from_utf8_lossy(&output.stderr), &["`planks.tga` was not found"]);
}

#[test]
fn a_mod_that_cannot_be_opened_is_shown_and_left_out() {
    let mods = Tree::new(&[("read me.txt", "Put mods here.")]);
    let rug = std::fs::read(Path::new(MODS).join("rug.zip")).unwrap();
    let whole = mods.write("rug.zip", &rug);
    mods.write("unfinished.zip", &rug[..rug.len() / 2]);

    let (picture, table) = shown(&["--mods".as_ref(), mods.path()]);
    assert_eq!(picture, shown(&[&whole]).0);
    let problems: Vec<_> = table.lines().filter(|line| line.starts_with("Left out")).collect();
    assert!(matches!(problems[..], [only] if only.contains("unfinished.zip")), "{table}");
}

#[test]
fn the_archives_match_their_sources() {
    let contents = |mount| {
        let files = Resolver::builder().mount(mount).build().unwrap();
        let with_bytes = |name: String| (files.read(&name).unwrap().to_vec(), name);
        files.files().unwrap().into_iter().map(with_bytes).collect::<Vec<_>>()
    };
    let source = |name| contents(Mount::path(Path::new(SOURCES).join(name)));
    let archive = |name| Mount::path(Path::new(MODS).join(name));
    let advice = "make it again as demo/sources/README.md says";
    assert!(contents(archive("patch-1.1.pak")) == source("patch-1.1"), "{advice}");
    assert!(contents(archive("rug.zip")) == source("rug"), "{advice}");
}

#[test]
fn a_broken_asset_is_named() {
    for name in ["wall.tga", "wall.xml", "theme.wav"] {
        let output = run(&[Tree::new(&[(name, "nonsense")]).path()]);
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(String::from_utf8_lossy(&output.stderr), &["cannot load", name]);
    }
}

#[test]
fn watching_draws_again_when_a_texture_is_saved() {
    let mods = Tree::empty();
    let mut demo =
        command(DEMO).arg("--watch").arg(mods.path()).stdout(Stdio::piped()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let output = BufReader::new(demo.stdout.take().unwrap());
    std::thread::spawn(move || {
        output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let picture_before = |news: &str| {
        let lines =
            std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(30)).ok());
        let frame: Vec<_> = lines.take_while(|line| !line.starts_with(news)).collect();
        frame.join("\n").split_once("KIND").map(|(picture, _)| picture.to_owned())
    };

    let before = picture_before("Watching");
    mods.write("wall.tga", std::fs::read(Path::new(WINTER).join("wall.tga")).unwrap());
    let after = picture_before("Added \"wall.tga\"");
    demo.kill().unwrap();
    demo.wait().unwrap();
    assert_ne!(before.unwrap(), after.unwrap());
}
