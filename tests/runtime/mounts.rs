//! The kinds of mount, and the options that they share.

use std::error::Error as _;
use std::io;

use bstpak::{EmbeddedPak, ErrorKind, Mount, OriginKind, Resolver, Source, include_pak, join_name};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, archive, failure, listing, pack_in, problems, resolver, text, texts};

#[test]
fn read_all_gives_every_copy_from_the_highest_down() {
    static OVERLAID: EmbeddedPak = include_pak!("tests/fixtures/tree");
    let home = Tree::new(&[("dir/a.txt", "dir"), ("early/a.txt", "early")]);
    let assets = Resolver::builder()
        .dir(home.join("dir"))
        .mount(Mount::embedded(&OVERLAID))
        .mount(Mount::path(pack_in(&home, "x.pak", &[("a.txt", "pack")])))
        .mount(Mount::dir(home.join("early")))
        .mount(Mount::dir(home.join("absent")))
        .mount(Mount::archive(archive(&[("a.txt", "late")])))
        .build()
        .unwrap();
    assert_eq!(texts(&assets, "a.txt"), ["dir", "late", "early", "pack", "beside a"]);
    assert_eq!(texts(&assets, "absent"), [""; 0]);
    assert_eq!(failure(assets.read_all("a")), ErrorKind::IsADirectory);
}

#[test]
fn each_mistake_in_a_mount_is_named() {
    let home = Tree::new(&[("notes.txt", "text")]);
    for (mount, words) in [
        (Mount::path(home.join("absent")), "cannot mount"),
        (Mount::path(home.join("notes.txt")), "notes.txt` is not a BSTPAK archive"),
        (Mount::each_in(home.join("notes.txt")), "`Mount::path`"),
        (Mount::archive(vec![]), "it is empty"),
        (Mount::embedded(&FIXTURE).subtree("texturez"), "has no folder `texturez`"),
        (Mount::embedded(&FIXTURE).subtree("a.txt"), "has no folder `a.txt`"),
        (Mount::embedded(&FIXTURE).at("../up"), "holds `..`"),
        (Mount::files([("/", "")]), "is the top folder"),
        (Mount::files([("a", ""), ("a.b", ""), ("a/b", "")]), "`a/b` lies inside it"),
        (Mount::path(home.path()).arrange(|_| ()), "needs `Mount::each_in`"),
        (Mount::each_in(home.path()).marker("/"), "is the top folder"),
        (Mount::embedded(&FIXTURE).marker("a.txt"), "use `subtree`"),
        (Mount::path(home.path()).optional(true).subtree("typo"), "has no folder `typo`"),
    ] {
        assert_mentions(resolver([mount]).unwrap_err(), &[words]);
    }

    let assets = FIXTURE.with_overrides(home.join("notes.txt"));
    assert_mentions(problems(&assets), &["notes.txt", "`Mount::path`"]);
    assert_mentions(assets.read("anything").unwrap_err(), &["`Mount::path`"]);
}

#[test]
fn a_removal_needs_asking_for_and_an_empty_marker_and_is_explained() {
    let patch = Mount::archive(archive(&[(".wh.a.txt", ""), (".wh.a-b.txt", "not empty")]));
    let plain = resolver([Mount::embedded(&FIXTURE), patch.clone()]).unwrap();
    assert!(plain.exists("a.txt").unwrap() && plain.exists(".wh.a.txt").unwrap());

    let patched = resolver([Mount::embedded(&FIXTURE), patch.removals(true)]).unwrap();
    assert_mentions(patched.read("a.txt").unwrap_err(), &["an archive in memory removes it"]);
    assert_eq!(failure(patched.find_bare("a.txt")), ErrorKind::NotFound);
    assert!(patched.exists("a-b.txt").unwrap() && patched.exists(".wh.a-b.txt").unwrap());
}

#[test]
fn a_file_that_is_only_named_like_a_marker_is_not_blamed_for_a_miss() {
    let assets = resolver([Mount::files([(".wh.a", "x")]).removals(true)]).unwrap();
    assert!(!assets.read("a").unwrap_err().to_string().contains("removes"));
}

#[test]
fn a_folder_marker_removes_a_folder_only_when_nothing_is_left_in_it() {
    let game = Mount::files([("maps/old/a", "")]);
    let markers = ["maps/old/.wh.a", "maps/old/.wh..wh.folder", "maps/.wh..wh.folder"];
    let patch = Mount::files(markers.map(|name| (name, ""))).removals(true);
    let assets = resolver([game.clone(), patch.clone()]).unwrap();
    assert!(listing(&assets, "").is_empty());
    assert_mentions(assets.read_dir("maps").unwrap_err(), &["removes it"]);

    let assets = resolver([game, Mount::files([("maps/extra", "")]), patch]).unwrap();
    assert_eq!([listing(&assets, ""), listing(&assets, "maps")], [["maps/"], ["extra"]]);
}

#[test]
fn an_optional_mount_may_come_and_go_but_not_be_damaged() {
    let home = Tree::empty();
    let assets = resolver([Mount::path(home.join("dlc.pak")).optional(true)]).unwrap();
    assert_eq!((assets.layers().len(), problems(&assets)), (0, String::new()));
    home.write("dlc.pak", [0; 4096]);
    assert_mentions(assets.refresh().unwrap_err(), &["dlc.pak"]);
    pack_in(&home, "dlc.pak", &[("x", "bought")]);
    assets.refresh().unwrap();
    assert_eq!(text(&assets, "x"), "bought");
    // Under Wine, a deleted file keeps its name for as long as it is open.
    std::fs::rename(home.join("dlc.pak"), home.join("elsewhere.pak")).unwrap();
    assets.refresh().unwrap();
    assert!(!assets.exists("x").unwrap());
}

#[test]
fn an_embedded_archive_and_its_source_folder_do_not_conflict() {
    static LIVE: EmbeddedPak = include_pak!("tests/fixtures/tree");
    let assets = resolver([Mount::embedded(&LIVE), Mount::files([("a.txt", "")])]).unwrap();
    let conflicts = assets.conflicts().unwrap();
    assert_eq!((conflicts.len(), conflicts[0].name()), (1, "a.txt"));
    assert_eq!(conflicts[0].origins(), &assets.layers()[..2]);
}

#[test]
fn a_miss_names_a_few_layers_and_counts_the_rest() {
    let assets = resolver((0..2000).map(|_| Mount::files([("wall", "")]))).unwrap();
    let message = assets.read("wal").unwrap_err().to_string();
    assert_mentions(&message, &["memory or 1996 other layers; did you mean `wall`?"]);
    assert!(message.len() < 200, "{message}");
}

#[test]
fn a_removed_file_is_not_suggested_whatever_its_extension() {
    let patch = Tree::new(&[(".wh.intro.swf", "")]);
    let mounts = [Mount::files([("intro.swf", "")]), Mount::path(patch.path()).removals(true)];
    let assets = resolver(mounts).unwrap();
    assert!(assets.files().unwrap().is_empty());
    assert!(!assets.read("intro.sw").unwrap_err().to_string().contains("did you mean"));
}

#[test]
fn a_prefix_copies_no_embedded_bytes() {
    let assets = resolver([Mount::embedded(&FIXTURE).at("ui\\skin/")]).unwrap();
    let asset = assets.read("ui/skin/a.txt").unwrap();
    assert_eq!(
        (asset.name(), asset.as_ptr()),
        ("ui/skin/a.txt", FIXTURE.read("a.txt").unwrap().as_ptr())
    );
}

#[test]
fn a_subtree_shares_every_refresh() {
    let home = Tree::new(&[("a/ui/x", "old")]);
    let assets = resolver([Mount::each_in(home.path())]).unwrap();
    let ui = assets.subtree("ui").unwrap();
    home.write("b/ui/x", "newer");
    assets.refresh().unwrap();
    assert_eq!(text(&ui, "x"), "newer");
    home.write("c/ui/x", "newest");
    ui.refresh().unwrap();
    assert_eq!(text(&assets, "ui/x"), "newest");
    assert_eq!(failure(assets.subtree("ui/x")), ErrorKind::NotADirectory);
    assert_eq!(failure(assets.subtree("uj")), ErrorKind::NotFound);
}

#[test]
fn a_source_says_why_it_failed() {
    struct Flaky;
    impl Source for Flaky {
        fn names(&self) -> io::Result<Vec<String>> {
            Ok(["a.txt", "a-b.txt", "../out"].map(String::from).into())
        }
        fn read(&self, name: &str) -> io::Result<Vec<u8>> {
            Err(if name == "a.txt" {
                io::ErrorKind::NotFound.into()
            } else {
                io::Error::other("locked")
            })
        }
    }
    let assets = resolver([Mount::embedded(&FIXTURE), Mount::source(Flaky)]).unwrap();
    assert_eq!(assets.layers()[0].kind(), OriginKind::Custom);
    assert_eq!(text(&assets, "a.txt"), "beside a");
    let error = assets.read("a-b.txt").unwrap_err();
    assert_mentions(&error, &["`a-b.txt`", "Flaky", "locked"]);
    assert_eq!(error.source().unwrap().to_string(), "locked");
    assert_mentions(problems(&assets), &["Flaky", "`../out`"]);
}

#[test]
fn references_are_resolved_against_the_file_that_holds_them() {
    for (from, reference, expected) in [
        ("maps/town.tmx", "../tiles/a.png", "tiles/a.png"),
        ("maps\\town.tmx", ".\\sub//..\\a.png", "maps/a.png"),
        ("maps/town.tmx", "/a.png", "a.png"),
        ("town.tmx", "cafe\u{301}", "caf\u{e9}"),
    ] {
        assert_eq!(join_name(from, reference).unwrap(), expected);
    }
    assert_mentions(
        join_name("maps/t", "../../a").unwrap_err(),
        &["`../../a` in `maps/t`", "above"],
    );
}

// Windows refuses to open a file whose deletion is pending, which is not the same as its absence.
#[cfg(unix)]
#[test]
fn an_override_that_comes_and_goes_gives_the_old_or_the_new() {
    use std::sync::atomic::{AtomicBool, Ordering};

    let (mods, is_done) = (Tree::new(&[("textures/wall.tga", "mod")]), AtomicBool::new(false));
    let builder = Resolver::builder().dir(mods.path()).mount(Mount::embedded(&FIXTURE));
    let resolvers = [builder.clone(), builder.clone().snapshot(true), builder.ignore_case(true)];
    let resolvers = resolvers.map(|builder| builder.build().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for _ in 0..2000 {
                mods.remove("textures");
                mods.write("textures/wall.tga", "mod");
            }
            is_done.store(true, Ordering::Relaxed);
        });
        for assets in resolvers.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
            assets.read("textures/wall.tga").unwrap();
            assets.open("textures/wall.tga").unwrap();
            assets.read_bare("wall.tga").unwrap();
            assert!(assets.files().unwrap().contains(&"textures/wall.tga".to_owned()));
            assert_eq!(assets.read_dir("textures").unwrap().len(), 3);
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
fn stray_items_are_problems_and_fail_nothing() {
    use std::os::unix::ffi::OsStrExt;

    let mods =
        Tree::new(&[("good", ""), ("back\\slash", ""), ("caf\u{e9}", ""), ("cafe\u{301}", "")]);
    std::fs::write(mods.path().join(std::ffi::OsStr::from_bytes(b"latin\xe9")), "").unwrap();
    for (name, target) in [("dangling", "nowhere"), ("itself", "itself"), ("..data", ".")] {
        mods.link(name, target);
    }
    for snapshot in [false, true] {
        let assets = Resolver::builder().dir(mods.path()).snapshot(snapshot).build().unwrap();
        assert_eq!(assets.files().unwrap(), ["caf\u{e9}", "good"]);
        assert_eq!(listing(&assets, ""), ["caf\u{e9}", "good"]);
        assert_eq!(assets.find_bare("good").unwrap(), "good");
        assert_mentions(
            problems(&assets),
            &["slash", "latin", "dangling", "itself", "..data", "Unicode"],
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn neither_a_refresh_nor_an_error_takes_more_handles() {
    let home = Tree::empty();
    let handles = || {
        let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        let targets =
            open.filter_map(|handle| Some((handle.path().read_link().ok()?, handle.path())));
        targets.filter(|(target, _)| target.starts_with(home.path())).collect::<Vec<_>>()
    };
    for number in 0..10 {
        pack_in(&home, &format!("{number}.pak"), &[("wall", "old")]);
    }
    let assets = Resolver::builder().mount(Mount::each_in(home.path())).build().unwrap();
    let before = handles();
    pack_in(&home, "9.pak", &[("wall", "overwritten")]);
    assets.refresh().unwrap();
    assert_eq!((text(&assets, "wall"), before.len()), ("overwritten".into(), 10));
    assert_eq!(handles(), before);

    let error = assets.read("wal").unwrap_err();
    drop(assets);
    assert_eq!(handles(), []);
    assert_mentions(error, &["9.pak", "did you mean `wall`?"]);
}

#[test]
fn an_error_keeps_the_systems_own() {
    let home = Tree::empty();
    let error = bstpak::PakFile::open(home.join("absent")).unwrap_err();
    let code = std::fs::metadata(home.join("absent")).unwrap_err().raw_os_error();
    assert!(code.is_some() && error.raw_os_error() == code);
    assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().raw_os_error(), code);
}

#[cfg(target_os = "linux")]
#[test]
fn small_reads_share_a_system_call() {
    use std::io::Read;

    let calls = || -> Option<u64> {
        let counts = std::fs::read_to_string("/proc/thread-self/io").ok()?;
        counts.lines().find_map(|line| line.strip_prefix("syscr: "))?.parse().ok()
    };
    let home = Tree::new(&[("loose/a", &"x".repeat(80_000))]);
    let pack = pack_in(&home, "x.pak", &[("b", &"x".repeat(80_000))]);
    let assets = resolver([Mount::path(home.join("loose")), Mount::path(pack)]).unwrap();
    for name in ["a", "b"] {
        let (mut file, before) = (assets.open(name).unwrap(), calls());
        assert_eq!((0..).take_while(|_| file.read_exact(&mut [0; 4]).is_ok()).count(), 20_000);
        // Not every kernel keeps count.
        assert!(calls().zip(before).is_none_or(|(after, before)| after - before < 30));
    }
}

#[test]
fn a_reader_tells_an_overwrite_from_a_replacement() {
    let home = Tree::new(&[("loose/a", "old"), ("loose/b", "old"), ("new", "newer")]);
    let pack = pack_in(&home, "x.pak", &[("c", "old")]);
    let assets = resolver([Mount::path(home.join("loose")), Mount::path(pack)]).unwrap();
    let [mut a, mut b, mut c] = ["a", "b", "c"].map(|name| assets.open(name).unwrap());
    assert!(a.check_unchanged().is_ok() && c.check_unchanged().is_ok());
    home.write("loose/a", "newer");
    pack_in(&home, "x.pak", &[("c", "a good deal newer")]);
    assert_mentions(a.check_unchanged().unwrap_err(), &["changed while it was being read"]);
    assert_eq!(failure(c.check_unchanged()), ErrorKind::Damaged);
    // Wine cannot replace a file that is open.
    if cfg!(unix) {
        home.rename("new", "loose/b");
        b.check_unchanged().unwrap();
    }
}

#[test]
fn a_pack_whose_codec_is_off_is_a_problem_before_any_read() {
    let assets = resolver([Mount::archive(include_bytes!("../golden/v2.pak"))]).unwrap();
    let can_read_all = assets.files().unwrap().iter().all(|name| assets.read(name).is_ok());
    assert_eq!(can_read_all, cfg!(all(feature = "deflate", feature = "zstd")));
    assert_eq!(problems(&assets).contains("feature"), !can_read_all);
}
