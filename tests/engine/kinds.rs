use bstpak::ResourceKind::{Material, Mesh, Music, Sound, Texture};
use bstpak::{ErrorKind, ResourceManager};
use test_support::{Tree, assert_mentions};

use crate::{EMBEDDED, Game, OVERLAID, count_in};

#[test]
fn the_kind_settles_a_clash_in_debug_and_release() {
    let temp = Tree::empty();
    for assets in [OVERLAID.resolver(), EMBEDDED.resolver()] {
        let resources = ResourceManager::new_in(assets, temp.path());
        for name in ["theme", "theme.ogg", "music/theme", "music/theme.ogg"] {
            assert_eq!(&*resources.read(Music, name).unwrap(), b"music/theme.ogg", "{name}");
        }
        assert_eq!(count_in(temp.path()), 0);
        let sound = resources.request(Sound, "theme").unwrap();
        assert_eq!(std::fs::read(sound).unwrap(), b"sounds/theme.ogg");
    }
}

#[test]
fn a_mod_overrides_only_the_kind_that_its_folder_says() {
    let game = Game::new(&["music/theme.ogg", "sounds/theme.ogg"]);
    let resources = game.manager();
    game.home.write("mods/loud/Sounds/theme.wav", "");
    assert_eq!(resources.find(Sound, "theme").unwrap(), "loud/Sounds/theme.wav");
    assert_eq!(resources.find(Music, "theme").unwrap(), "music/theme.ogg");

    game.home.write("mods/theme.mp3", "");
    assert_eq!(resources.find(Music, "theme").unwrap(), "theme.mp3");
    assert_eq!(resources.find(Sound, "theme").unwrap(), "loud/Sounds/theme.wav");
}

#[test]
fn names_are_taken_in_every_form() {
    let files =
        ["music/forest/a.ogg", "music/cave/a.ogg", "x/run.1.PNG", "sfx/b.wav", "models/c.png"];
    let game = Game::new(&files);
    let resources = game.manager();
    assert_eq!(resources.find(Music, r"forest\a").unwrap(), "music/forest/a.ogg");
    assert_eq!(resources.find(Texture, "run.1").unwrap(), "x/run.1.PNG");
    assert_eq!(resources.find(Music, "sfx/b.wav").unwrap(), "sfx/b.wav");
    assert_eq!(resources.find(Texture, "c").unwrap(), "models/c.png");
    for (kind, name) in [(Texture, "run"), (Texture, "RUN.1"), (Texture, "b.wav"), (Mesh, "")] {
        assert_eq!(resources.find(kind, name).unwrap_err().kind(), ErrorKind::NotFound, "{name}");
    }

    let any_case = game.builder().ignore_case(true).build().unwrap();
    let resources = ResourceManager::new_in(any_case, game.temp.path());
    assert_eq!(resources.find(Music, "Forest/A").unwrap(), "music/forest/a.ogg");
}

#[test]
fn what_the_kind_cannot_settle_is_an_error() {
    let game =
        Game::new(&["textures/wall.png", "textures/wall.tga", "sounds/boom.ogg", "a/boom.txt"]);
    let resources = game.manager();
    let error = resources.request(Texture, "wall").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    assert_mentions(error, &["textures/wall.png", "textures/wall.tga"]);
    let error = resources.request(Music, "boom").unwrap_err();
    assert_mentions(error, &["as a music file (ogg, ", "base.pak", "mean `sounds/boom.ogg`"]);
}

#[test]
fn each_listed_name_finds_itself() {
    let game =
        Game::new(&["a.ogg", "music/a.ogg", "sounds/a.ogg", "sounds/music/a.ogg", "m/a.xml"]);
    let resources = game.manager();
    for (kind, expected) in [
        (Music, &["a.ogg", "music/a.ogg", "sounds/music/a.ogg"][..]),
        (Sound, &["a.ogg", "sounds/a.ogg"]),
        (Material, &["m/a.xml"]),
        (Mesh, &[]),
    ] {
        assert_eq!(resources.list(kind).unwrap(), expected);
        for &name in expected {
            assert_eq!(resources.find(kind, name).unwrap(), name);
        }
    }
}

#[test]
fn extensions_and_folders_can_be_changed() {
    let game = Game::new(&["audio/bgm/a.ogg", "audio/a.ogg", "ship.mesh.xml", "ship.obj"]);
    let resources = game
        .manager()
        .with_dirs(Music, [r"Audio\BGM\"])
        .with_dirs(Sound, ["audio"])
        .with_extensions(Mesh, [".Mesh.xml", "mesh.xml"]);
    assert_eq!(resources.find(Music, "a").unwrap(), "audio/bgm/a.ogg");
    assert_eq!(resources.find(Sound, "a").unwrap(), "audio/a.ogg");
    assert_eq!(resources.find(Mesh, "ship").unwrap(), "ship.mesh.xml");
    assert!(resources.dirs(Music).eq(["audio/bgm"]));
    assert!(resources.extensions(Material).eq(["xml", "material", "mtl"]));
}

#[test]
fn a_game_may_name_kinds_of_its_own() {
    let game =
        Game::new(&["fonts/mono.ttf", "old/mono.ttf", "levels/one.xml", "materials/one.xml"]);
    let manager = game.manager().with_extensions("font", ["ttf"]).with_dirs("font", ["fonts"]);
    let manager = manager.with_extensions("level", ["xml"]).with_dirs("level", ["levels"]);
    assert_eq!(manager.find("font", "mono").unwrap(), "fonts/mono.ttf");
    assert_eq!(manager.find("level", "one").unwrap(), "levels/one.xml");
    assert_eq!(manager.list(bstpak::ResourceKind::Material).unwrap(), ["materials/one.xml"]);
    test_support::assert_mentions(
        manager.find("font", "sans").unwrap_err(),
        &["as a font file (ttf)"],
    );
    test_support::assert_mentions(
        manager.find("fonts", "mono").unwrap_err(),
        &["did you mean `font`?"],
    );
}
