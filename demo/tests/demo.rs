//! The demo, run as a player would run it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Output, Stdio};

use test_support::{Tree, assert_mentions, command};

const DEMO: &str = env!("CARGO_BIN_EXE_demo");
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

#[test]
fn a_broken_mod_is_named() {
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
