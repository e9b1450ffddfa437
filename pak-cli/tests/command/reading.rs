use serde_json::{Value, json};
use test_support::{Tree, assert_mentions};

use crate::{Shell, game, packed};

#[test]
fn list_prints_files_by_name_or_pattern() {
    let home = game();
    assert_eq!(home.ok("list a.pak"), "art/wall.tga\nmap[1].txt\nold/wall.tga\n");
    assert_eq!(home.ok("list a.pak *.tga art"), "art/wall.tga\nold/wall.tga\n");
    assert_eq!(
        home.ok(r"list -l a.pak map[1].txt .\old\wall.tga"),
        "1  map[1].txt\n6  old/wall.tga\n"
    );
    assert_eq!(home.ok("list a.pak saves"), "");
    home.fails("list a.pak art/wal.tga", 1, &["did you mean `art/wall.tga`"]);
    home.fails("list a.pak [", 2, &["pattern `[`"]);
}

#[test]
fn list_prints_json() {
    let parsed = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let expected = json!([{
        "archive": 1, "crc32": crc32fast::hash(b"bricks"), "executable": false, "mtime": null,
        "name": "art/wall.tga", "offset": 32, "size": 6, "codec": null, "stored_size": 6,
    }]);
    assert_eq!(parsed(game().ok("list --json a.pak art")), expected);
    assert_eq!(parsed(game().ok("list --json a.pak")).as_array().unwrap().len(), 3);
    assert_eq!(parsed(packed(&[]).ok("list --json a.pak")), json!([]));
}

#[test]
fn cat_prints_exact_bytes() {
    let home = packed(&[("dir/a", "\x1b[31mred\r\n")]);
    assert_eq!(home.ok("cat a.pak /dir/a"), "\x1b[31mred\r\n");
    home.fails("cat a.pak dir", 1, &["is a folder"]);
    home.fails("cat a.pak dir/b", 1, &["`dir/b` in `a.pak` was not found"]);
}

#[test]
fn extract_restores_the_tree_and_overwrites_only_by_force() {
    let (home, out) = (game(), Tree::empty());
    assert!(home.command("extract a.pak -C").arg(out.path()).status().unwrap().success());
    let source = home.contents().into_iter();
    let source =
        source.filter_map(|(name, bytes)| Some((name.strip_prefix("in/")?.to_owned(), bytes)));
    assert_eq!(out.contents(), source.collect());

    home.write("art/wall.tga", "mine");
    home.fails("extract a.pak", 1, &["wall.tga", "--force"]);
    assert_eq!(home.read("art/wall.tga"), b"mine");
    home.ok("extract a.pak art --force");
    assert_eq!(home.read("art/wall.tga"), b"bricks");
    assert!(!home.join("old").exists());
}

#[test]
fn extract_takes_patterns_and_can_skip_what_exists() {
    let (home, out) = (game(), Tree::new(&[("old/wall.tga", "mine")]));
    home.fails("extract a.pak *.tga", 1, &["`*.tga` in `a.pak` was not found"]);
    home.fails("extract a.pak --glob *.tga --glob *.png", 1, &["`*.png` matches nothing"]);
    let mut command = home.command("extract a.pak map[1].txt -g *.tga --skip-existing -C");
    assert!(command.arg(out.path()).status().unwrap().success());
    let expected = [("art/wall.tga", "bricks"), ("map[1].txt", "x"), ("old/wall.tga", "mine")];
    assert_eq!(out.contents(), Tree::new(&expected).contents());
}

#[test]
fn extraction_far_larger_than_the_pack_must_be_asked_for() {
    let home = Tree::empty();
    let mut editor = pak_core::Editor::open_or_create(home.join("a.pak")).unwrap();
    for copy in 0..65 {
        editor.add_bytes(&copy.to_string(), vec![1; 1 << 20]).unwrap();
    }
    editor.commit().unwrap();
    home.fails("extract a.pak -C out --force", 1, &["--max-size"]);
    assert!(!home.join("out").exists());
    home.ok("extract a.pak -C out --max-size 65M");
    assert_eq!(home.read("out/64").len(), 1 << 20);
}

#[test]
fn verify_names_each_damaged_file() {
    let home = game();
    assert_eq!(home.ok("verify a.pak"), "`a.pak` is sound: 3 files\n");
    let mut bytes = home.read("a.pak");
    bytes[32] ^= 1;
    bytes[64] ^= 1;
    home.write("a.pak", bytes);
    home.fails("verify a.pak", 1, &["`art/wall.tga`", "`old/wall.tga`", "2 of 3 files"]);
    home.fails("cat a.pak art/wall.tga", 1, &["damaged"]);
}

#[test]
fn other_formats_are_told_apart_from_damage() {
    let home = game();
    let sound = home.read("a.pak");
    let with = |at: usize, byte| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    for (bytes, why) in [
        (b"PACK\x0c\0\0\0\0\0\0\0".to_vec(), "a Quake pak"),
        ([b"PK\x03\x04", &sound[..]].concat(), "a zip file"),
        (with(10, 3), "version 3; update pak"),
        (with(16, 1), "damaged"),
        (sound[..50].to_vec(), "truncated"),
    ] {
        home.write("b.pak", &bytes);
        for line in ["list b.pak", "info b.pak", "verify b.pak", "add b.pak in", "compact b.pak"] {
            home.fails(line, 1, &["b.pak`", why]);
        }
        assert_eq!(home.read("b.pak"), bytes);
    }
}

#[test]
fn info_shows_what_compaction_frees_the_clashes_and_a_chart() {
    let home = game();
    let info = home.ok("info a.pak");
    assert_mentions(&info, &["version 1", "dead space     0 bytes\n", "█ ", " art/\n", " *.tga\n"]);
    assert!(info.ends_with("names: 1\n  wall.tga\n    art/wall.tga\n    old/wall.tga\n"), "{info}");

    home.ok("remove a.pak old");
    let (info, before) = (home.ok("info a.pak"), home.read("a.pak").len());
    home.ok("compact a.pak");
    let freed = before - home.read("a.pak").len();
    assert_mentions(info, &[&format!("dead space     {freed} bytes"), "names: 0"]);
}

#[test]
fn diff_compares_packs_and_folders() {
    let home = game();
    assert_eq!(home.ok("diff a.pak in"), "");
    home.write("in/art/wall.tga", "BRICKS");
    home.write("in/new.psd", "");
    home.remove("in/saves");
    home.ok("create in/b.pak in");
    let changes = "M art/wall.tga\nA new.psd\nD saves/\n";
    for line in ["diff a.pak in/b.pak", "diff a.pak in --exclude b.pak"] {
        assert_eq!(home.run(line), (1, changes.to_owned(), String::new()));
    }
    assert_eq!(home.ok("diff in in/b.pak"), "");
    assert_eq!(home.run("diff in/art in/old").1, "M wall.tga\n");
}

#[test]
fn a_script_can_tell_differences_from_a_failure() {
    let home = game();
    let status = |sides| home.run(&format!("diff {sides} --status-if-different 3")).0;
    assert_eq!(["a.pak in", "a.pak in/art", "a.pak missing"].map(status), [0, 3, 1]);
}

#[test]
fn diff_is_not_fooled_by_equal_checksums() {
    let home = Tree::empty();
    for side in ["a", "b"] {
        // Whatever ends in its own CRC has the same one.
        let crc = crc32fast::hash(side.as_bytes()).to_le_bytes();
        home.write(&format!("{side}/file"), [side.as_bytes(), &crc].concat());
        home.ok(&format!("create {side}.pak {side}"));
    }
    assert_eq!(home.run("diff a.pak b.pak").1, "M file\n");
}

#[cfg(unix)]
#[test]
fn diff_sees_the_executable_bit() {
    let home = game();
    home.chmod("in/map[1].txt", 0o755);
    assert_eq!(home.run("diff a.pak in").1, "M map[1].txt\n");
}
