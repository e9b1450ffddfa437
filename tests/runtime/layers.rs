//! Which layer answers, and what happens between layers.

use std::io::Read;

use bstpak::{ErrorKind, Mount, OriginKind, Packer, Resolver};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, archive, failure, forge, listing, pack_in, text};

#[test]
fn folders_are_above_all_mounts_and_otherwise_the_later_wins() {
    let home = Tree::new(&[("low/a.txt", "low"), ("high/a.txt", "high")]);
    let early = pack_in(&home, "early.pak", &[("a.txt", "early"), ("a-b.txt", "early")]);
    let late = pack_in(&home, "late.pak", &[("a.txt", "late"), ("a-b.txt", "late")]);
    let builder = Resolver::builder()
        .dir(home.join("low"))
        .mount(Mount::embedded(&FIXTURE))
        .mount(Mount::path(&early));
    let resolver = builder.dir(home.join("high")).mount(Mount::path(&late)).build().unwrap();

    let layers = resolver.layers();
    let paths: Vec<_> = layers.iter().map(|layer| layer.path().map(ToOwned::to_owned)).collect();
    assert_eq!(
        paths,
        [Some(home.join("high")), Some(home.join("low")), Some(late), Some(early), None]
    );
    for (name, contents, layer) in
        [("a.txt", "high", 0), ("a-b.txt", "late", 2), ("a/b.txt", "inside a", 4)]
    {
        assert_eq!(text(&resolver, name), contents);
        assert_eq!(resolver.metadata(name).unwrap().origin(), &layers[layer]);
    }

    let mut shadowed = String::new();
    resolver
        .open("a-b.txt")
        .unwrap()
        .open_beside("a.txt")
        .unwrap()
        .unwrap()
        .read_to_string(&mut shadowed)
        .unwrap();
    assert_eq!(shadowed, "late");
    assert!(resolver.open("a.txt").unwrap().open_beside("a-b.txt").unwrap().is_none());
}

#[test]
fn a_live_folder_may_appear_change_and_vanish() {
    let home = Tree::empty();
    let resolver = FIXTURE.with_overrides(home.join("mods"));
    assert_eq!(text(&resolver, "a.txt"), "beside a");
    home.write("mods/a.txt", "modded");
    assert_eq!(text(&resolver, "a.txt"), "modded");
    home.remove("mods");
    assert_eq!(resolver.read("a.txt").unwrap().origin().kind(), OriginKind::Embedded);
}

#[test]
fn a_snapshot_learns_new_names_on_refresh() {
    let mods = Tree::new(&[("a.txt", "one")]);
    let resolver = Resolver::builder()
        .dir(mods.path())
        .mount(Mount::embedded(&FIXTURE))
        .snapshot(true)
        .build()
        .unwrap();
    mods.write("a.txt", "two");
    mods.write("new.txt", "new");
    assert_eq!(text(&resolver, "a.txt"), "two");
    assert!(!resolver.exists("new.txt").unwrap());
    resolver.clone().refresh().unwrap();
    assert_eq!(text(&resolver, "new.txt"), "new");
    mods.remove("a.txt");
    assert_eq!(text(&resolver, "a.txt"), "beside a");
}

#[test]
fn between_a_file_and_a_folder_the_higher_wins() {
    let mods = Tree::new(&[("a", "now a file"), ("a.txt/inner", "now a folder")]);
    let resolver = FIXTURE.with_overrides(mods.path());
    assert_eq!(text(&resolver, "a"), "now a file");
    assert_eq!(failure(resolver.read_dir("a")), ErrorKind::NotADirectory);
    assert_eq!(failure(resolver.read("a.txt")), ErrorKind::IsADirectory);
    assert_eq!(text(&resolver, "a/b.txt"), "inside a", "\"not a directory\" falls through");
    assert_eq!(listing(&resolver, "")[1..4], ["a", "a-b.txt", "a.txt/"]);
    assert_eq!(resolver.files().unwrap()[1..5], ["a", "a-b.txt", "a.txt/inner", "a/b.txt"]);
}

#[test]
fn listings_merge_and_pass_over_clutter() {
    let mods = Tree::new(&[
        ("textures/roof.tga", ""),
        ("textures/wall.tga", ""),
        ("textures/wall.tga~", ""),
        (".git/config", ""),
    ]);
    let resolver = FIXTURE.with_overrides(mods.path());
    assert_eq!(listing(&resolver, "textures"), ["Floor.tga", "roof.tga", "stone/", "wall.tga"]);
    assert_eq!(resolver.read_dir("textures").unwrap()[3].origin().kind(), OriginKind::Dir);
    assert!(!resolver.exists(".git/config").unwrap());
}

#[test]
fn a_damaged_file_is_reported_and_does_not_fall_through() {
    let home = Tree::empty();
    let mut bytes = archive(&[("a.txt", "modded")]);
    bytes[32] ^= 1;
    let resolver = Resolver::builder()
        .mount(Mount::embedded(&FIXTURE))
        .mount(Mount::path(home.write("mod.pak", bytes)))
        .build()
        .unwrap();
    assert_mentions(resolver.read("a.txt").unwrap_err(), &["`a.txt`", "mod.pak", "damaged"]);
    let streamed = resolver.open("a.txt").unwrap().read_to_end(&mut Vec::new());
    assert_eq!(streamed.unwrap_err().kind(), std::io::ErrorKind::InvalidData);
}

#[test]
fn overrides_are_aligned_as_strictly_as_any_archive() {
    let home = Tree::new(&[("source/a", "packed"), ("mods/b", "loose")]);
    Packer::new(home.join("source")).align(4096).write_to(home.join("x.pak")).unwrap();
    let resolver = Resolver::builder()
        .dir(home.join("mods"))
        .mount(Mount::path(home.join("x.pak")))
        .build()
        .unwrap();
    for name in ["a", "b"] {
        assert_eq!(resolver.read(name).unwrap().as_ptr().addr() % 4096, 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ignoring_case_prefers_the_exact_name_and_never_guesses() {
    let files = [("wall.tga", "lower"), ("WALL.tga", "upper")];
    let (loose, home) = (Tree::new(&files), Tree::empty());
    let pack = pack_in(&home, "x.pak", &files);
    for builder in
        [Resolver::builder().dir(loose.path()), Resolver::builder().mount(Mount::path(pack))]
    {
        let resolver = builder.ignore_case(true).build().unwrap();
        assert_eq!(text(&resolver, "WALL.tga"), "upper");
        assert_eq!(resolver.files().unwrap(), ["WALL.tga", "wall.tga"]);
        let error = resolver.read("Wall.tga").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Ambiguous);
        assert_mentions(error, &["`WALL.tga` and `wall.tga`"]);
    }
}

#[test]
fn ignoring_case_lets_a_higher_inexact_name_override() {
    let mods = Tree::new(&[("Textures/WALL.TGA", "modded")]);
    let resolver = Resolver::builder()
        .dir(mods.path())
        .mount(Mount::embedded(&FIXTURE))
        .ignore_case(true)
        .build()
        .unwrap();
    assert_eq!(text(&resolver, "textures/wall.tga"), "modded");
    assert_eq!(resolver.read("textures/wall.tga").unwrap().name(), "Textures/WALL.TGA");
}

#[test]
fn ignoring_case_every_listing_has_the_lowest_layers_spelling() {
    let game = Mount::files([("maps/town.txt", ""), ("Old.txt", "")]);
    let patch = Mount::files([(".wh.Old.txt", ""), ("old.txt", "")]).removals(true);
    let shouting =
        Mount::files([("MAPS/TOWN.TXT", ""), ("MAPS/New/Cave.txt", ""), ("OLD.TXT", "")]);
    let builder = Resolver::builder().mount(game).mount(patch).mount(shouting);
    let resolver = builder.ignore_case(true).build().unwrap();

    let files = ["maps/New/Cave.txt", "maps/town.txt", "old.txt"];
    assert_eq!(resolver.files().unwrap(), files);
    assert_eq!(resolver.glob("*.TXT").unwrap(), files);
    assert_eq!(listing(&resolver, ""), ["maps/", "old.txt"]);
    assert_eq!(resolver.read_dir("Maps/NEW").unwrap()[0].name(), files[0]);
    assert_eq!(resolver.conflicts().unwrap()[0].name(), files[1]);
    for (bare, full) in ["cave.txt", "Town.txt", "Old.txt"].into_iter().zip(files) {
        assert_eq!(resolver.find_bare(bare).unwrap(), full);
    }
}

#[test]
fn ignoring_case_a_wildcard_takes_one_letter_of_the_name() {
    let mods = Tree::new(&[("Straße.txt", "")]);
    let resolver = Resolver::builder().dir(mods.path()).ignore_case(true).build().unwrap();
    for pattern in ["Stra?e.txt", "STRA[ß]E.*", "strasse.txt"] {
        assert_eq!(resolver.glob(pattern).unwrap(), ["Straße.txt"], "{pattern}");
    }
}

#[test]
fn threads_share_one_pack_file() {
    let home = Tree::empty();
    let resolver = Resolver::builder()
        .mount(Mount::path(home.write("x.pak", FIXTURE.pak().as_bytes())))
        .build()
        .unwrap();
    std::thread::scope(|scope| {
        for file in FIXTURE.pak().files() {
            let resolver = &resolver;
            scope.spawn(move || {
                (0..200)
                    .for_each(|_| assert_eq!(*resolver.read(file.name()).unwrap(), *file.bytes()))
            });
        }
    });
}

#[test]
fn a_relative_path_is_fixed_when_it_is_given() {
    let resolver = Resolver::builder().dir("mods").build().unwrap();
    let expected = std::env::current_dir().unwrap().join("mods");
    assert_eq!(resolver.layers()[0].path(), Some(expected.as_path()));
}

#[test]
fn overrides_win_however_many_names_are_above() {
    // Each name implies 500 folders, which is more in all than the resolver keeps track of.
    let deep = (0..140).map(|number| format!("{number}/{}f", "d/".repeat(500)));
    let mut names: Vec<_> = deep.chain(["a.txt".to_owned()]).collect();
    names.sort();
    let home = Tree::empty();
    let resolver = Resolver::builder()
        .mount(Mount::embedded(&FIXTURE))
        .mount(Mount::each_in(home.path()))
        .build()
        .unwrap();
    assert_eq!(text(&resolver, "a.txt"), "beside a");
    let rows: Vec<_> = names.iter().map(|name| forge::empty(name)).collect();
    home.write("mod.pak", forge::wide_archive(1024, b"", &rows));
    resolver.refresh().unwrap();
    assert_eq!((&*text(&resolver, "a.txt"), &*text(&resolver, "a/b.txt")), ("", "inside a"));
}

#[test]
fn clutter_is_not_taken_for_a_pack() {
    let home = Tree::new(&[(".#dlc.pak", "BSTPAK"), ("._dlc.pak", "BSTPAK")]);
    assert_eq!(
        Resolver::builder().mount(Mount::each_in(home.path())).build().unwrap().layers(),
        []
    );
}

#[cfg(unix)]
#[test]
fn an_asset_has_its_executable_bit_from_any_layer() {
    use std::os::unix::fs::PermissionsExt;

    let tree = Tree::new(&[("run", ""), ("text", "")]);
    std::fs::set_permissions(tree.join("run"), PermissionsExt::from_mode(0o755)).unwrap();
    let pack = Packer::new(tree.path()).into_vec().unwrap();
    for mount in [Mount::dir(tree.path()), Mount::archive(pack)] {
        let assets = Resolver::builder().mount(mount.at("bin")).build().unwrap();
        let bits: Vec<_> = assets.iter().map(|file| file.unwrap().is_executable()).collect();
        assert_eq!(bits, [true, false]);
    }
}

#[test]
fn a_damaged_file_is_one_error_among_the_others_of_an_iteration() {
    let mut bytes = archive(&[("a", "damaged"), ("b", "sound")]);
    bytes[32] ^= 1;
    let assets = Resolver::builder().mount(Mount::archive(bytes)).build().unwrap();
    let outcomes = assets.iter().map(|file| file.map(|it| it.len()).map_err(|it| it.kind()));
    assert_eq!(Vec::from_iter(outcomes), [Err(ErrorKind::Damaged), Ok(5)]);
    assert_eq!(failure(assets.get("a")), ErrorKind::Damaged);
}

#[test]
fn an_exact_name_wins_in_a_subtree_that_was_given_in_another_case() {
    let twins = Mount::files([("ui/a", "lower"), ("ui/A", "upper")]).subtree("UI");
    let assets = Resolver::builder().mount(twins).ignore_case(true).build().unwrap();
    assert_eq!(assets.files().unwrap(), ["A", "a"]);
    assert_eq!([text(&assets, "A"), text(&assets, "a")], ["upper", "lower"]);
}
