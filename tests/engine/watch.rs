use std::time::{Duration, Instant};

use bstpak::{ErrorKind, Mount, OriginKind, Resolver, Watcher};

use crate::Game;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

struct Watched {
    // In this order, so that the folders are let go of before they are deleted.
    watcher: Watcher,
    assets: Resolver,
    game: Game,
    fences: usize,
}

impl Watched {
    /// `fences` is a layer of its own, through which [`expect`](Self::expect) marks time.
    fn new(game: Game, builder: impl FnOnce(&Game) -> bstpak::ResolverBuilder) -> Self {
        game.temp.write("fences/", "");
        let assets = builder(&game).dir(game.temp.join("fences")).build().unwrap();
        Self { watcher: assets.watch().unwrap(), game, assets, fences: 0 }
    }

    fn packing(names: &[&str]) -> Self {
        Self::new(Game::new(names), Game::builder)
    }

    fn replace(&self, pack: &str, with: &str) {
        // Wine cannot replace a file that is open.
        if cfg!(windows) {
            self.game.home.rename(pack, "previous");
        }
        self.game.home.rename(with, pack);
    }

    /// Asserts that exactly these changes come, and no more before one made afterwards.
    #[track_caller]
    fn expect(&mut self, expected: &[&str]) {
        let (mut seen, deadline) = (Vec::new(), Instant::now() + PATIENCE);
        let mut receive = |seen: &mut Vec<String>| {
            assert!(Instant::now() < deadline, "expected {expected:?}, and saw {seen:?}");
            let changes = self.watcher.wait(Duration::from_secs(1)).unwrap();
            seen.extend(
                changes.iter().map(|change| format!("{:?} {}", change.kind(), change.name())),
            );
        };
        while seen.len() < expected.len() {
            receive(&mut seen);
        }
        self.fences += 1;
        self.game.temp.write(&format!("fences/{}", self.fences), "");
        let fence = format!("Added {}", self.fences);
        while !seen.contains(&fence) {
            receive(&mut seen);
        }
        seen.retain(|change| *change != fence);
        seen.sort();
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_folder_made_later_is_seen_each_time() {
    let mut watched =
        Watched::new(Game::new(&[]), |game| Resolver::builder().dir(game.home.join("user/mods")));
    for round in 0..3 {
        watched.game.home.write("user/mods/a/b/x", "1");
        watched.expect(&["Added a/b/x"]);
        watched.game.home.write("user/mods/a/b/x", "2");
        watched.expect(&["Changed a/b/x"]);
        // Wine cannot delete a folder that is open.
        if round == 0 || cfg!(windows) {
            watched.game.home.rename("user/mods", &format!("user/old{round}"));
        } else {
            watched.game.home.remove("user/mods");
        }
        watched.expect(&["Removed a/b/x"]);
    }
}

#[test]
fn a_save_by_rename_is_one_change_and_swap_files_are_none() {
    let game = Game::new(&[]);
    game.home.write("mods/x", "old");
    let mut watched = Watched::new(game, Game::builder);
    let home = &watched.game.home;
    home.write("mods/.x.swp", "swap");
    home.write("mods/x.tmp", "new");
    home.rename("mods/x", "mods/x~");
    home.rename("mods/x.tmp", "mods/x");
    watched.expect(&["Changed x"]);

    watched.assets.read("x").unwrap();
    watched.game.home.write("mods/.x.swp", "more");
    watched.game.home.write("notes.txt", "beside the packs");
    watched.expect(&[]);
}

#[test]
fn a_shadowed_file_gives_no_change() {
    let game = Game::new(&["x"]);
    game.home.write("low/x", "low");
    game.home.write("top/x", "top");
    let mut watched = Watched::new(game, |game| {
        game.builder().dir(game.home.join("low")).dir(game.home.join("top"))
    });
    watched.game.home.write("low/x", "edited");
    watched.game.pack("patch.pak", &[("x", "patched")]);
    watched.expect(&[]);
}

#[test]
fn removing_an_override_changes_back_to_the_packed_file() {
    let mut watched = Watched::new(Game::new(&["a/x"]), |game| game.builder().snapshot(true));
    watched.game.home.write("mods/a/x", "mod");
    watched.expect(&["Changed a/x"]);
    assert_eq!(&*watched.assets.read("a/x").unwrap(), b"mod");

    watched.game.home.remove("mods/a/x");
    let [change] = &watched.watcher.wait(PATIENCE).unwrap()[..] else { panic!() };
    assert_eq!((change.name(), change.bare_name()), ("a/x", "x"));
    assert_eq!(change.kind(), bstpak::ChangeKind::Changed);
    assert_eq!(change.origin().kind(), OriginKind::PakFile);
    assert!(watched.watcher.poll().unwrap().is_empty());
}

#[test]
fn an_override_in_another_case_is_a_change_when_case_is_ignored() {
    let mut watched = Watched::new(Game::new(&["x"]), |game| game.builder().ignore_case(true));
    watched.game.home.write("mods/X", "mod");
    watched.expect(&["Changed x"]);
    assert_eq!(watched.assets.glob("x").unwrap(), ["x"]);
}

#[test]
fn optional_mounts_markers_and_load_orders_are_watched() {
    let mut watched = Watched::new(Game::new(&["x"]), |game| {
        let mods = Mount::each_in(game.home.join("mods")).marker("mod.toml");
        Resolver::builder()
            .mount(game.packs())
            .mount(Mount::path(game.home.join("extra/dlc.pak")).optional(true))
            .mount(mods.arrange(|names| names.retain(|name| name != "off")))
    });
    watched.game.home.write("extra/", "");
    watched.game.pack("extra/dlc.pak", &[("y", "")]);
    watched.expect(&["Added y"]);
    for name in ["off", "on"] {
        for file in ["mod.toml", "x", name] {
            watched.game.temp.write(&format!("unpacked/v1/{file}"), "mod");
        }
        watched.game.home.write("mods/", "");
        let (from, to) = (watched.game.temp.join("unpacked"), watched.game.home.join("mods"));
        std::fs::rename(from, to.join(name)).unwrap();
    }
    watched.expect(&["Added mod.toml", "Added on", "Changed x"]);
}

#[test]
fn a_renamed_folder_stays_watched() {
    let mut watched = Watched::packing(&[]);
    watched.game.home.write("mods/a/x", "1");
    watched.expect(&["Added a/x"]);
    watched.game.home.rename("mods/a", "mods/b");
    watched.expect(&["Added b/x", "Removed a/x"]);
    watched.game.home.write("mods/b/x", "22");
    watched.expect(&["Changed b/x"]);
}

#[test]
fn packs_are_picked_up_and_only_what_differs_is_reported() {
    let mut watched = Watched::packing(&["x"]);
    watched.game.pack("dlc.pak", &[("x", "1"), ("same", "1"), ("gone", "1")]);
    watched.expect(&["Added gone", "Added same", "Changed x"]);
    watched.game.pack("next", &[("x", "2"), ("same", "1")]);
    watched.replace("dlc.pak", "next");
    watched.expect(&["Changed x", "Removed gone"]);
    assert_eq!(&*watched.assets.read("x").unwrap(), b"2");
}

#[cfg(feature = "edit")]
#[test]
fn a_named_pack_edited_in_place_is_picked_up() {
    let named = |game: &Game| Resolver::builder().mount(Mount::path(game.home.join("base.pak")));
    let mut watched = Watched::new(Game::new(&["x", "y"]), named);
    let mut editor =
        bstpak::Editor::open(watched.game.home.join("base.pak")).unwrap().in_place(true);
    editor.remove("y").unwrap();
    editor.commit().unwrap();
    watched.expect(&["Removed y"]);
}

#[test]
fn a_bad_pack_is_reported_once_and_watching_goes_on() {
    let mut watched = Watched::packing(&["x"]);
    let whole = watched.game.home.read("base.pak");
    watched.game.home.write("dlc.pak", &whole[..whole.len() - 1]);
    assert_eq!(watched.watcher.wait(PATIENCE).unwrap_err().kind(), ErrorKind::Truncated);
    watched.game.home.write("mods/y", "");
    watched.expect(&["Added y"]);
    watched.game.home.write("dlc.pak", whole);
    watched.expect(&["Changed x"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_not_reported_while_it_is_being_written() {
    use std::io::Write;

    let mut watched = Watched::packing(&[]);
    watched.game.home.write("mods/", "");
    watched.expect(&[]);
    let mut file = std::fs::File::create(watched.game.home.join("mods/slow")).unwrap();
    file.write_all(b"first half").unwrap();
    watched.expect(&[]);
    file.write_all(b"second half").unwrap();
    drop(file);
    watched.expect(&["Added slow"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_followed_when_the_link_moves() {
    let game = Game::new(&[]);
    game.home.write("sets/one/x", "1");
    game.home.write("sets/two/y", "1");
    game.home.link("mods", "sets/one");
    let mut watched = Watched::new(game, Game::builder);
    watched.game.home.write("sets/one/x", "2");
    watched.expect(&["Changed x"]);
    watched.game.home.link("next", "sets/two");
    watched.game.home.rename("next", "mods");
    watched.expect(&["Added y", "Removed x"]);
    watched.game.home.write("sets/two/y", "2");
    watched.expect(&["Changed y"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_seen_again_after_it_is_deleted() {
    let game = Game::new(&[]);
    game.temp.write("data/mods/x", "1");
    game.home.link("mods", game.temp.join("data/mods"));
    let mut watched = Watched::new(game, Game::builder);
    watched.game.temp.remove("data/mods");
    watched.expect(&["Removed x"]);
    watched.game.temp.write("data/mods/y", "1");
    watched.expect(&["Added y"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_stays_watched_when_a_link_to_it_goes() {
    let game = Game::new(&[]);
    game.home.write("mods/real/x", "1");
    game.home.link("mods/alias", "real");
    game.home.write("mods/sub/", "");
    game.home.link("mods/sub/alias", "../real");
    let mut watched = Watched::new(game, Game::builder);
    watched.game.home.remove("mods/alias");
    watched.expect(&["Removed alias/x"]);
    watched.game.home.write("mods/real/x", "22");
    watched.expect(&["Changed real/x", "Changed sub/alias/x"]);
    watched.game.home.rename("mods/sub", "gone");
    watched.expect(&["Removed sub/alias/x"]);
    watched.game.home.write("mods/real/x", "333");
    watched.expect(&["Changed real/x"]);
}

#[test]
fn mods_that_are_dropped_in_are_seen_under_their_mounted_names() {
    let each = |game: &Game| Mount::each_in(game.home.join("mods")).at("ui").removals(true);
    let mut watched = Watched::new(Game::new(&["ui/x", "ui/y"]), |game| {
        Resolver::builder().mount(game.packs()).mount(each(game))
    });
    watched.game.home.write("mods/a/x", "mod");
    watched.expect(&["Changed ui/x"]);
    watched.game.pack("mods/b.pak", &[(".wh.y", ""), ("z", "")]);
    watched.expect(&["Added ui/z", "Removed ui/y"]);
}

#[test]
fn a_refresh_tells_of_a_source_and_a_watcher_that_has_died_says_so() {
    use std::sync::{Arc, Mutex};

    struct Shared(Arc<Mutex<Option<&'static str>>>);
    impl bstpak::Source for Shared {
        fn names(&self) -> std::io::Result<Vec<String>> {
            Ok(vec!["x".into()])
        }
        fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
            let text = *self.0.lock().unwrap();
            Ok(text.expect("this panic is part of the test").into())
        }
    }
    let text = Arc::new(Mutex::new(Some("old")));
    let mount = Mount::source(Shared(text.clone()));
    let mut watched = Watched::new(Game::new(&[]), |_| Resolver::builder().mount(mount));
    watched.expect(&[]);
    *text.lock().unwrap() = Some("new");
    watched.assets.refresh().unwrap();
    watched.expect(&["Changed x"]);

    *text.lock().unwrap() = None;
    watched.assets.refresh().unwrap();
    test_support::assert_mentions(watched.watcher.wait(PATIENCE).unwrap_err(), &["panicked"]);
    assert!(watched.watcher.poll().is_err());
}

#[cfg(feature = "deflate")]
#[test]
fn compressing_a_pack_changes_only_what_was_edited() {
    let game = Game::new(&[]);
    let (source, pack) = (game.home.join("in"), game.home.join("x.pak"));
    for name in ["in/same", "in/edited"] {
        game.home.write(name, name.repeat(99));
    }
    bstpak::Packer::new(&source).write_to(&pack).unwrap();
    let mut watched = Watched::new(game, |_| Resolver::builder().mount(Mount::path(&pack)));

    let contents = "in/EDITED".repeat(99);
    watched.game.home.write("in/edited", &contents);
    let next = watched.game.home.join("next");
    bstpak::Packer::new(&source).compress(bstpak::Codec::Deflate).write_to(next).unwrap();
    watched.replace("x.pak", "next");
    watched.expect(&["Changed edited"]);
    assert!(watched.assets.open("edited").unwrap().stored().is_some());
    assert_eq!(watched.assets.read("edited").unwrap().as_str().unwrap(), contents);
}

#[test]
#[cfg(unix)]
fn a_dangling_link_over_one_file_does_not_stop_news_of_others() {
    let game = Game::new(&["day", "wall"]);
    game.home.link("mods/day", "nowhere");
    let mut watched = Watched::new(game, Game::builder);
    watched.game.home.write("mods/wall", "new");
    watched.expect(&["Changed wall"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_may_not_be_read_fails_neither_a_snapshot_nor_watching() {
    let game = Game::new(&[]);
    for folder in ["mods/a/", "mods/lost+found/", "mods/z/"] {
        game.home.write(folder, "");
    }
    game.home.chmod("mods/lost+found", 0);
    if game.home.join("mods/lost+found").read_dir().is_ok() {
        // Root reads anything, so this test runs itself again without that right.
        let (own, thread) =
            (test_support::command(std::env::current_exe().unwrap()), std::thread::current());
        let mut again = std::process::Command::new("setpriv");
        again.args(["--inh-caps=-all", "--bounding-set=-all"]).arg(own.get_program());
        let output = again.args(own.get_args()).args(["--exact", thread.name().unwrap()]).output();
        let report = String::from_utf8(output.unwrap().stdout).unwrap();
        return test_support::assert_mentions(report, &[" 1 passed"]);
    }
    let mut watched = Watched::new(game, |game| game.builder().snapshot(true));
    test_support::assert_mentions(&watched.assets.problems()[0], &["lost+found"]);
    watched.game.home.write("mods/a/x", "");
    watched.game.home.write("mods/z/new/y", "");
    watched.expect(&["Added a/x", "Added z/new/y"]);
    watched.game.home.chmod("mods/lost+found", 0o700);
}
