use bstpak::{ErrorKind, OriginKind, Resolver};
use test_support::{Tree, assert_mentions};

use crate::{EMBEDDED, Game, OVERLAID};

/// Runs `check` on `files` as a live folder, a snapshot and a pack.
fn in_each_layer(files: &[&str], ignore_case: bool, check: impl Fn(&Resolver)) {
    let tree = Tree::new(&files.iter().map(|&name| (name, name)).collect::<Vec<_>>());
    let (loose, game) = (Resolver::builder().dir(tree.path()), Game::new(files));
    for builder in [loose.clone(), loose.snapshot(true), game.builder()] {
        check(&builder.ignore_case(ignore_case).build().unwrap());
    }
}

fn clashes(assets: &Resolver) -> Vec<String> {
    let clashes = assets.clashes().unwrap();
    clashes
        .iter()
        .map(|clash| format!("{}: {}", clash.bare_name(), clash.files().join(" ")))
        .collect()
}

#[test]
fn a_file_is_found_in_whatever_folder_it_is() {
    in_each_layer(
        &["a/b/wall.tga", "a/caf\u{e9}", "wall.tga.d/x", "x.d/caf\u{e9}/y"],
        false,
        |assets| {
            assert_eq!(assets.find_bare("wall.tga").unwrap(), "a/b/wall.tga");
            assert_eq!(assets.find_bare("cafe\u{301}").unwrap(), "a/caf\u{e9}");
            assert_eq!(assets.find_bare(r".\a\b\wall.tga").unwrap(), "a/b/wall.tga");
            assert_eq!(&*assets.read_bare("wall.tga").unwrap(), b"a/b/wall.tga");
            for (name, kind) in [
                ("b/wall.tga", ErrorKind::NotFound),
                ("Wall.tga", ErrorKind::NotFound),
                ("a", ErrorKind::IsADirectory),
                ("", ErrorKind::IsADirectory),
                ("../wall.tga", ErrorKind::InvalidName),
            ] {
                assert_eq!(assets.find_bare(name).unwrap_err().kind(), kind, "{name}");
            }
            assert_mentions(
                assets.find_bare("wlal.tga").unwrap_err(),
                &["did you mean `a/b/wall.tga`"],
            );
        },
    );
}

#[test]
fn a_full_name_wins_and_two_matches_are_an_error() {
    in_each_layer(&["top", "a/top", "b/top", "a/twin", "b/twin"], false, |assets| {
        assert_eq!(assets.find_bare("top").unwrap(), "top");
        let error = assets.find_bare("twin").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Ambiguous);
        assert_mentions(error, &["`a/twin` and `b/twin`", "full name"]);
        assert_eq!(clashes(assets), ["twin: a/twin b/twin"]);
    });
}

#[test]
fn a_long_list_of_matches_is_cut_short() {
    let names: Vec<_> = (10..35).map(|folder| format!("{folder}/x")).collect();
    let assets = Game::new(&names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_mentions(assets.resolver().find_bare("x").unwrap_err(), &["`19/x` and 15 more"]);
    assert_eq!(assets.resolver().clashes().unwrap()[0].files(), names);
}

#[test]
fn ignoring_case_still_prefers_the_exact_one() {
    in_each_layer(&["a/Wall.tga", "b/wall.tga", "c/Door.tga"], true, |assets| {
        assert_eq!(assets.find_bare("DOOR.TGA").unwrap(), "c/Door.tga");
        assert_eq!(assets.find_bare("wall.tga").unwrap(), "b/wall.tga");
        assert_eq!(assets.find_bare("WALL.tga").unwrap_err().kind(), ErrorKind::Ambiguous);
        assert_eq!(clashes(assets), ["Wall.tga: a/Wall.tga b/wall.tga"]);
    });
}

#[test]
fn the_first_layer_with_a_match_decides() {
    let game = Game::new(&["wall.tga", "a/door.tga", "b/door.tga"]);
    let assets = game.resolver();
    game.home.write("mods/deep/wall.tga", "mod");
    game.home.write("mods/door.tga", "mod");
    for name in ["wall.tga", "door.tga"] {
        assert_eq!(assets.read_bare(name).unwrap().origin().kind(), OriginKind::Dir);
    }
    assert!(clashes(&assets).is_empty());
}

#[test]
fn a_file_hidden_by_a_higher_folder_is_no_match() {
    let game = Game::new(&["a/x", "b/x"]);
    game.home.write("mods/a/x/inside", "");
    assert_eq!(game.resolver().find_bare("x").unwrap(), "b/x");
    assert!(clashes(&game.resolver()).is_empty());
}

#[test]
fn a_file_deleted_since_the_snapshot_falls_through() {
    let game = Game::new(&["textures/wall.tga"]);
    game.home.write("mods/wall.tga", "mod");
    let assets = game.builder().snapshot(true).build().unwrap();
    game.home.remove("mods/wall.tga");
    assert_eq!(assets.find_bare("wall.tga").unwrap(), "textures/wall.tga");
}

#[test]
fn debug_and_release_agree() {
    for assets in [OVERLAID.resolver(), EMBEDDED.resolver()] {
        assert_eq!(assets.find_bare("wall.tga").unwrap(), "textures/wall.tga");
        assert_eq!(assets.find_bare("wall.psd").unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(assets.find_bare("door.tga").unwrap_err().kind(), ErrorKind::Ambiguous);
        let expected = [
            "door.tga: textures/door.tga textures/old/door.tga",
            "theme.ogg: music/theme.ogg sounds/theme.ogg",
        ];
        assert_eq!(clashes(&assets), expected);
    }
}

#[cfg(unix)]
#[test]
fn a_bad_link_fails_only_the_searches_that_it_could_answer() {
    let game = Game::new(&["a/wall.tga", "a/door.tga"]);
    game.home.link("mods/door.tga", "nowhere");
    assert_eq!(game.resolver().find_bare("wall.tga").unwrap(), "a/wall.tga");
    assert_mentions(game.resolver().find_bare("door.tga").unwrap_err(), &["nowhere"]);

    game.home.link("mods/outside", game.temp.path());
    assert_eq!(game.resolver().find_bare("wall.tga").unwrap(), "a/wall.tga");
}
