use std::sync::Barrier;
use std::{fs, thread};

use bstpak::{ErrorKind, Packer, ResourceManager};
use test_support::{Tree, assert_mentions};

use crate::{EMBEDDED, Game, count_in};

#[test]
fn a_loose_file_is_neither_copied_nor_deleted() {
    let game = Game::new(&["textures/wall.tga"]);
    let path = game.home.write("mods/wall.tga", "mod");
    let resources = game.manager();
    let file = resources.request_file("wall.tga").unwrap();
    assert_eq!((file.path(), file.is_temporary()), (&*path, false));
    assert_eq!(count_in(game.temp.path()), 0);
    drop(file);
    resources.remove_unused();
    drop(resources);
    assert!(path.exists());
}

#[test]
fn a_guard_outlives_its_manager_and_leaves_nothing() {
    let temp = Tree::empty();
    let resources = ResourceManager::new_in(EMBEDDED.resolver(), temp.join("made/later"));
    let file = resources.request_file("wall.tga").unwrap();
    let unheld = resources.request_file("crate.obj").unwrap().path().to_owned();
    assert!(unheld.exists());
    drop(resources);
    assert!(!unheld.exists());

    assert_eq!((file.name(), file.is_temporary()), ("textures/wall.tga", true));
    assert!(file.path().is_absolute() && file.path().ends_with("wall.tga"));
    let from_exe = bstpak::exe_dir().unwrap().join(file.relative_path().unwrap());
    assert_eq!(fs::read(from_exe).unwrap(), b"textures/wall.tga");
    drop(file);
    assert_eq!(count_in(temp.join("made/later")), 0);
}

#[test]
fn unused_files_can_be_removed_early() {
    let game = Game::new(&["a/x", "b/x"]);
    let resources = game.manager();
    let held = resources.request_file("a/x").unwrap();
    let unheld = resources.request_file("b/x").unwrap().path().to_owned();
    resources.remove_unused();
    assert!(!unheld.exists());
    assert_eq!(resources.request_file("a/x").unwrap().path(), held.path());

    drop(held);
    resources.remove_unused();
    assert_eq!(count_in(game.temp.path()), 0);
    assert_eq!(fs::read(resources.request_file("b/x").unwrap()).unwrap(), b"b/x");
}

#[test]
fn threads_share_one_write() {
    let (game, bytes) = (Game::new(&[]), "0123456789".repeat(300_000));
    game.pack("base.pak", &[("a/big", &bytes)]);
    let (resources, start) = (game.manager(), Barrier::new(8));
    let request = || {
        start.wait();
        let file = resources.request_file("big").unwrap();
        assert!(fs::read(&file).unwrap() == bytes.as_bytes());
        (file.path().to_owned(), fs::metadata(&file).unwrap().modified().unwrap())
    };
    let seen =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(request)).map(|t| t.join().unwrap()));
    assert!(seen.iter().all(|each| *each == seen[0]), "{seen:?}");
}

#[test]
fn a_file_spoilt_behind_our_back_is_written_again() {
    let game = Game::new(&["a/wall.tga"]);
    let resources = game.manager();
    let file = resources.request_file("wall.tga").unwrap();
    let mut spoilers: Vec<Box<dyn Fn() -> std::io::Result<()>>> = vec![
        Box::new(|| fs::remove_file(&file)),
        Box::new(|| fs::write(&file, "a/w")),
        Box::new(|| fs::remove_dir_all(file.path().parent().unwrap())),
    ];
    if cfg!(unix) {
        spoilers.push(Box::new(|| fs::remove_dir_all(game.temp.path())));
    }
    for spoil in spoilers {
        spoil().unwrap();
        assert_eq!(resources.request_file("wall.tga").unwrap().path(), file.path());
        assert_eq!(fs::read(&file).unwrap(), b"a/wall.tga");
    }
}

#[test]
fn new_contents_get_a_new_path_even_with_the_same_checksum() {
    let game = Game::new(&[]);
    assert_eq!(crc32fast::hash(b"plumless"), crc32fast::hash(b"buckeroo"));
    game.pack("base.pak", &[("x", "plumless")]);
    let resources = game.manager();
    let old = resources.request_file("x").unwrap();
    resources.resolver().refresh().unwrap();
    assert_eq!(resources.request_file("x").unwrap().path(), old.path());

    game.pack("patch.pak", &[("x", "buckeroo"), ("y", "")]);
    resources.resolver().refresh().unwrap();
    assert_eq!(fs::read(resources.request_file("x").unwrap()).unwrap(), b"buckeroo");
    assert_eq!(fs::read(old).unwrap(), b"plumless");
}

#[test]
fn a_damaged_file_is_an_error_and_leaves_nothing() {
    let game = Game::new(&["wall.tga"]);
    let mut pack = game.home.read("base.pak");
    pack[32] ^= 1;
    game.home.write("base.pak", pack);
    let resources = game.manager();
    assert_eq!(resources.request_file("wall.tga").unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(count_in(game.temp.path()), 0);
}

#[test]
fn an_unusable_temporary_folder_is_named() {
    let game = Game::new(&["x"]);
    let resources = ResourceManager::new_in(game.resolver(), game.home.join("base.pak/tmp"));
    assert_mentions(resources.request_file("x").unwrap_err(), &["temporary files", "base.pak"]);
}

#[cfg(unix)]
#[test]
fn the_folder_is_private_and_the_executable_bit_is_kept() {
    use std::os::unix::fs::PermissionsExt;

    let (game, source) = (Game::new(&[]), Tree::new(&[("tool", ""), ("data", "")]));
    source.chmod("tool", 0o755);
    Packer::new(source.path()).write_to(game.home.join("base.pak")).unwrap();
    let resources = game.manager();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode();
    for _ in 0..2 {
        let tool = resources.request_file("tool").unwrap();
        assert_eq!(mode(tool.path()) & 0o100, 0o100);
        assert_eq!(mode(resources.request_file("data").unwrap().path()) & 0o111, 0);
        let private = tool.path().ancestors().nth(2).unwrap();
        assert_eq!(mode(private) & 0o777, 0o700);
        fs::remove_dir_all(private).unwrap();
    }
}

#[test]
fn a_folder_merges_the_layers() {
    let game =
        Game::new(&["m/ship/a.obj", "m/ship/a.mtl", "m/ship/maps/a.png", "m/ship/lod/", "m/b"]);
    let resources = game.manager();
    let plain = resources.request_dir("m/ship").unwrap();
    assert!(plain.path().ends_with("ship") && plain.path().join("lod").is_dir());
    assert_eq!(count_in(&plain), 4);
    fs::remove_file(plain.path().join("maps/a.png")).unwrap();
    assert_eq!(resources.request_dir("m/ship/").unwrap().path(), plain.path());
    assert_eq!(fs::read(plain.path().join("maps/a.png")).unwrap(), b"m/ship/maps/a.png");

    let loose = game.home.write("mods/m/ship/a.mtl", "mod");
    let modded = resources.request_dir("m/ship").unwrap();
    assert_eq!(fs::read(modded.path().join("a.mtl")).unwrap(), b"mod");
    assert_eq!(fs::read(modded.path().join("a.obj")).unwrap(), b"m/ship/a.obj");
    assert_eq!(fs::read(plain.path().join("a.mtl")).unwrap(), b"m/ship/a.mtl");
    assert!(resources.request_dir("").unwrap().path().join("m/b").is_file());

    assert_eq!(resources.request_dir("m/b").unwrap_err().kind(), ErrorKind::NotADirectory);
    assert_eq!(resources.request_dir("n").unwrap_err().kind(), ErrorKind::NotFound);
    drop((resources, plain, modded));
    assert!(loose.exists());
    assert_eq!(count_in(game.temp.path()), 0);
}

#[test]
fn a_wholly_loose_folder_stays_where_it_lies() {
    let game = Game::new(&["m/a.obj"]);
    game.home.write("mods/m/a.obj", "");
    game.home.write("mods/m/maps/a.png", "");
    assert_eq!(game.manager().request_dir("m").unwrap().path(), game.home.join("mods/m"));
}

#[test]
fn a_folder_that_unpacks_to_far_more_than_its_pack_is_refused() {
    let (game, source) = (Game::new(&[]), Tree::empty());
    let first = source.write("m/0", vec![0; 1 << 20]);
    for copy in 1..=64 {
        let path = first.with_file_name(copy.to_string());
        fs::hard_link(&first, &path).unwrap();
    }
    Packer::new(source.path()).write_to(game.home.join("base.pak")).unwrap();
    assert_eq!(game.manager().request_dir("m").unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_source_folder_does_not_show_what_is_excluded() {
    let temp = Tree::empty();
    let resources = ResourceManager::new_in(crate::OVERLAID.resolver(), temp.path());
    let textures = resources.request_dir("textures").unwrap();
    assert!(
        textures.path().join("wall.tga").exists() && !textures.path().join("wall.psd").exists()
    );
    let is_in_place = !resources.request_dir("meshes").unwrap().path().starts_with(temp.path());
    assert_eq!(is_in_place, cfg!(debug_assertions));
}

#[test]
fn a_folder_is_written_in_the_games_own_spelling() {
    let game = Game::new(&["textures/wall.tga"]);
    game.home.write("mods/Textures/Wall.TGA", "modded");
    let resolver = game.builder().ignore_case(true).build().unwrap();
    let manager = bstpak::ResourceManager::new_in(resolver, game.temp.path());
    for (asked, inside) in [("TEXTURES", ""), ("", "textures")] {
        let folder = manager.request_dir(asked).unwrap();
        let file = std::fs::read_dir(folder.path().join(inside)).unwrap().next().unwrap().unwrap();
        assert!(file.path().ends_with("textures/wall.tga"), "{file:?}");
        assert_eq!(std::fs::read(file.path()).unwrap(), b"modded");
    }
}

#[test]
#[cfg(unix)]
fn a_folder_is_not_handed_out_with_a_link_that_leads_outside() {
    let game = Game::new(&[]);
    game.home.write("mods/ship/a.obj", "");
    game.home.link("mods/ship/a.mtl", game.home.write("private", ""));
    let ship = game.manager().request_dir("ship").unwrap();
    assert!(ship.path().join("a.obj").exists() && !ship.path().join("a.mtl").exists());
}
