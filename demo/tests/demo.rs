//! The demo, run as a player would run it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Output, Stdio};

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use test_support::{Tree, assert_mentions, command};

static ASSETS: EmbeddedPak = include_pak!("assets");

const DEMO: &str = env!("CARGO_BIN_EXE_demo");
const MODS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods");
const PATCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/patches");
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

/// The lines of `table` that start with `label`.
fn notes<'a>(table: &'a str, label: &str) -> Vec<&'a str> {
    table.lines().filter(|line| line.starts_with(label)).collect()
}

#[test]
fn a_patch_a_zip_and_a_folder_load_in_one_order() {
    let (picture, table) = shown(&["--patches", PATCHES, "--mods", MODS].map(Path::new));
    assert_eq!(layer_of(&table, "textures/steel.tga"), r#"pack "patch-1.1.pak""#);
    assert_eq!(layer_of(&table, "meshes/room.obj"), r#"zip "rug.zip""#);
    assert_eq!(layer_of(&table, "music/theme.wav"), r#"folder "winter""#);
    assert_eq!(notes(&table, "Problem"), [""; 0]);
    let conflict = r#"Conflict: "textures/rug.tga" from folder "winter" hides zip "rug.zip""#;
    assert_eq!(notes(&table, "Conflict"), [conflict]);

    let (patch, rug) = (Path::new(PATCHES).join("patch-1.1.pak"), Path::new(MODS).join("rug.zip"));
    let [patch, rug, winter] = [&patch, &rug, Path::new(WINTER)];
    assert_eq!(shown(&[patch, rug, winter]).0, picture);
    for fewer in [[patch, rug], [patch, winter], [rug, winter]] {
        assert_ne!(shown(&fewer).0, picture, "{fewer:?}");
    }
}

#[test]
fn a_later_mod_beats_the_patch_but_cannot_use_what_it_removed() {
    let patch = Path::new(PATCHES).join("patch-1.1.pak");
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
    let problems = notes(&table, "Problem");
    assert!(matches!(problems[..], [only] if only.contains("unfinished.zip")), "{table}");
}

#[test]
fn a_load_order_chooses_among_mods_however_they_are_wrapped() {
    let mods = Tree::empty();
    for top in ["a", "b/download/b-1.0", "c"] {
        mods.write(&format!("{top}/mod.toml"), "");
        mods.write(&format!("{top}/materials/wall.xml"), r#"<material texture="grass.tga"/>"#);
    }
    mods.write("load-order.txt", "b\na\n");
    let (_, table) = shown(&["--mods".as_ref(), mods.path()]);
    let conflict = r#"Conflict: "materials/wall.xml" from folder "a" hides folder "b""#;
    assert_eq!(notes(&table, "Conflict"), [conflict]);
}

#[test]
fn the_archives_match_their_sources() {
    let contents = |mounts: &[Mount]| {
        let builder = mounts.iter().cloned().fold(Resolver::builder(), |all, one| all.mount(one));
        let files = builder.build().unwrap();
        let with_bytes = |name: String| (files.read(&name).unwrap().to_vec(), name);
        files.files().unwrap().into_iter().map(with_bytes).collect::<Vec<_>>()
    };
    let source = |name| Mount::path(Path::new(SOURCES).join(name)).removals(true);
    let advice = "make it again as demo/sources/README.md says";
    let patched = contents(&[Mount::embedded(&ASSETS), Mount::patches_in(PATCHES)]);
    assert!(patched == contents(&[Mount::embedded(&ASSETS), source("patch-1.1")]), "{advice}");
    let rug = contents(&[Mount::path(Path::new(MODS).join("rug.zip"))]);
    assert!(rug == contents(&[source("rug")]), "{advice}");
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
