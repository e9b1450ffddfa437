use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Barrier;
use std::{env, fs, thread};

use bstpak::{EmbeddedPak, ErrorKind, Extractor, Mount, Pak, PakFile, include_pak};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, archive, failure, forge, resolver};

fn names_on(disk: &Tree) -> Vec<String> {
    disk.contents().into_keys().collect()
}

#[test]
fn every_source_gives_the_same_tree_and_takes_the_same_names() {
    static LIVE: EmbeddedPak = include_pak!("tests/fixtures/tree");
    let home = Tree::empty();
    let pack = PakFile::open(home.write("x.pak", FIXTURE.pak().as_bytes())).unwrap();
    let sources: [&dyn Fn() -> Extractor<'static>; 5] = [
        &|| FIXTURE.extractor(),
        &|| LIVE.extractor(),
        &|| FIXTURE.pak().extractor(),
        &|| FIXTURE.resolver().extractor(),
        &|| pack.extractor(),
    ];
    for source in sources {
        let (all, some) = (Tree::empty(), Tree::empty());
        source().write_to(all.path()).unwrap();
        let expected = FIXTURE.pak().files().map(|it| (it.name().into(), it.bytes().into()));
        assert_eq!(all.contents(), expected.collect());

        let refusal = |extractor: Extractor<'_>| extractor.write_to(some.path()).unwrap_err();
        assert_eq!(refusal(source().subtree("a.txt")).kind(), ErrorKind::NotADirectory);
        assert_eq!(
            refusal(source().subtree("a").only(["../a.txt"])).kind(),
            ErrorKind::InvalidName
        );
        assert_mentions(refusal(source().only(["bytes.bi"])), &["did you mean `bytes.bin`?"]);
        source().subtree("./docs/").only(["/cafe\u{301} menu.txt"]).write_to(some.path()).unwrap();
        assert_eq!(some.contents().len(), 1);
    }
}

#[test]
fn a_resolver_writes_what_its_highest_layers_have() {
    let top = Tree::new(&[("Same", "top"), ("hides", "file"), ("empty/", "")]);
    let lower = Mount::files([("Same", "low"), ("hides/x", ""), ("Deep/y", "y")]);
    let builder = bstpak::Resolver::builder().mount(lower).dir(top.path()).ignore_case(true);
    let (assets, all, some) = (builder.build().unwrap(), Tree::empty(), Tree::empty());
    assets.extract_to(all.path()).unwrap();
    top.write("Deep/y", "y");
    assert_eq!(all.contents(), top.contents());
    assets.extractor().subtree("DEEP").only(["Y"]).write_to(some.path()).unwrap();
    assert_eq!(names_on(&some), ["y"]);
}

#[test]
fn files_and_empty_folders_are_renamed_after_they_are_chosen() {
    let bytes = archive(&[("t/Cargo.toml.in", "1"), ("t/NAME/", ""), ("t/x/", ""), ("u", "")]);
    let out = Tree::empty();
    let extractor = Pak::from_bytes(&bytes).unwrap().extractor().subtree("t");
    extractor
        .rename(|name| name.trim_end_matches(".in").replace("NAME", "x"))
        .rename(|name| format!("./new\\{name}"))
        .write_to(out.path())
        .unwrap();
    assert_eq!(out.contents(), Tree::new(&[("new/Cargo.toml", "1"), ("new/x/", "")]).contents());
}

#[test]
fn a_bad_new_name_is_found_before_anything_is_written() {
    let files = ["a", "a.txt", "b/c", "z"].map(|name| (name, ""));
    let (assets, home) = (resolver([Mount::files(files)]).unwrap(), Tree::empty());
    let invalid = ["../z", "b/../../z", "/z", "\\z", "", ".", "z\n"];
    let invalid = invalid.map(|name| (name, ErrorKind::InvalidName));
    let taken = ["a", "./a", "a/z", "b"].map(|name| (name, ErrorKind::AlreadyExists));
    for (new, kind) in invalid.into_iter().chain(taken) {
        let extractor =
            || assets.extractor().rename(|name| if name == "z" { new } else { name }.to_owned());
        for error in [
            extractor().overwrite(true).write_to(home.join("out")).unwrap_err(),
            extractor().install_to(home.join("out")).unwrap_err(),
        ] {
            assert_eq!(error.kind(), kind, "{new}");
            assert_mentions(error, &["`z`"]);
        }
        assert!(home.contents().is_empty());
    }
}

#[test]
fn a_file_that_appears_meanwhile_is_treated_as_one_that_was_there() {
    let bytes = archive(&[("new/a", "ours"), ("top", "ours")]);
    for (name, overwrite, skip, winner) in ["new/a", "top"].into_iter().flat_map(|name| {
        [(name, true, false, "ours"), (name, false, true, "theirs"), (name, false, false, "theirs")]
    }) {
        let out = Tree::empty();
        let extractor = Pak::from_bytes(&bytes).unwrap().extractor().on_progress(|progress| {
            if progress.name() == name {
                out.write(name, "theirs");
            }
            ControlFlow::Continue(())
        });
        let outcome = extractor.overwrite(overwrite).skip_existing(skip).write_to(out.path());
        assert_eq!(outcome.is_ok(), overwrite || skip, "{outcome:?}");
        assert_eq!(out.read(name), winner.as_bytes());
    }
}

const WAYS: [&str; 3] = ["overwrite", "skip", "install"];

/// Writes many files in one of the [`WAYS`], and checks that all are there as soon as that returns.
fn first_run(way: &str, out: &Path) {
    let names = Vec::from_iter((0..120).map(|n| match n % 4 {
        0 => format!("file{n}"),
        folder => format!("{folder}/{}/file{n}", n % 5),
    }));
    let assets = resolver([Mount::files(names.iter().map(|it| (it.clone(), it.clone())))]).unwrap();
    match way {
        "overwrite" => assets.extractor().overwrite(true).write_to(out).unwrap(),
        "skip" => assets.extractor().skip_existing(true).write_to(out).unwrap(),
        _ => assert_eq!(assets.extractor().install_to(out).unwrap().kept(), [""; 0]),
    }
    for name in names {
        assert_eq!(fs::read_to_string(out.join(&name)).unwrap(), name);
    }
}

fn assert_no_draft_is_left(home: &Tree) {
    assert!(!names_on(home).iter().any(|name| name.contains('~')));
}

#[test]
fn threads_that_make_a_first_run_at_once_all_succeed() {
    for way in WAYS {
        let (home, start) = (Tree::empty(), Barrier::new(3));
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    start.wait();
                    first_run(way, &home.join("new/out"));
                });
            }
        });
        assert_no_draft_is_left(&home);
    }
}

#[test]
fn processes_that_make_a_first_run_at_once_all_succeed() {
    const HOME: &str = "BSTPAK_TEST_FIRST_RUN";
    if let Some(home) = env::var_os(HOME) {
        return WAYS.iter().for_each(|way| first_run(way, &Path::new(&home).join(way)));
    }
    let home = Tree::empty();
    let mut command = test_support::command(env::current_exe().unwrap());
    command.arg("processes_that_make_a_first_run").env(HOME, home.path());
    command.stdout(std::process::Stdio::piped());
    for child in [(); 2].map(|()| command.spawn().unwrap()) {
        let output = child.wait_with_output().unwrap();
        assert_mentions(String::from_utf8_lossy(&output.stdout), &["ok. 1 passed"]);
    }
    assert_no_draft_is_left(&home);
}

#[test]
fn a_sub_folder_comes_out_under_relative_names() {
    let (from_view, from_file, home) = (Tree::empty(), Tree::empty(), Tree::empty());
    FIXTURE.pak().subtree("textures").unwrap().extract_to(from_view.path()).unwrap();
    let pack = PakFile::open(home.write("x.pak", FIXTURE.pak().as_bytes())).unwrap();
    pack.extractor().subtree("/textures/").write_to(from_file.path()).unwrap();
    assert_eq!(names_on(&from_view), ["Floor.tga", "stone/twin.tga", "wall.tga"]);
    assert_eq!(from_view.contents(), from_file.contents());
}

#[test]
fn only_the_named_files_and_folders_come_out() {
    let out = Tree::empty();
    let missing = FIXTURE.pak().extractor().only(["a", "bytes.bi"]).write_to(out.path());
    assert_mentions(missing.unwrap_err(), &["did you mean `bytes.bin`?"]);
    FIXTURE
        .pak()
        .extractor()
        .only(["a", "a/b.txt", "textures\\wall.tga"])
        .write_to(out.path())
        .unwrap();
    assert_eq!(names_on(&out), ["a/b.txt", "textures/wall.tga"]);
}

#[test]
fn a_conflict_is_found_before_anything_is_written() {
    for (obstacle, overwrite) in
        [("textures/wall.tga", false), ("textures", true), ("textures/wall.tga/", true)]
    {
        let out = Tree::new(&[(obstacle, "mine")]);
        let before = out.contents();
        let result = FIXTURE.pak().extractor().overwrite(overwrite).write_to(out.path());
        assert_eq!(failure(result), ErrorKind::AlreadyExists, "{obstacle}");
        assert_eq!(out.contents(), before);
    }
}

#[test]
fn a_damaged_file_replaces_nothing_and_leaves_nothing() {
    let mut bytes = archive(&[("a", "new")]);
    bytes[32] ^= 1;
    for out in [Tree::empty(), Tree::new(&[("a", "old")])] {
        let before = out.contents();
        let result =
            Pak::from_bytes(&bytes).unwrap().extractor().overwrite(true).write_to(out.path());
        assert_eq!(failure(result), ErrorKind::Damaged);
        assert_eq!(out.contents(), before);
    }
}

#[test]
fn shared_bytes_cannot_fill_the_disk() {
    let data = vec![0; 1 << 20];
    let row = forge::file("", 32, &data);
    let rows: Vec<_> =
        (100..300).map(|n| forge::Row { name: n.to_string().into(), ..row.clone() }).collect();
    let (bytes, out) = (forge::archive(&data, &rows), Tree::empty());
    assert_eq!(
        failure(Pak::from_bytes(&bytes).unwrap().extract_to(out.path())),
        ErrorKind::TooLarge
    );
    assert!(out.contents().is_empty());
}

#[cfg(windows)]
#[test]
fn names_that_windows_would_misread_are_refused() {
    for names in [&["c:a"][..], &["nul"], &["a."], &["A", "a"]] {
        let rows: Vec<_> = names.iter().map(|name| forge::empty(name)).collect();
        let (bytes, out) = (forge::archive(b"", &rows), Tree::empty());
        assert_mentions(
            Pak::from_bytes(&bytes).unwrap().extract_to(out.path()).unwrap_err(),
            &names[..1],
        );
        assert!(out.contents().is_empty());
    }
}
