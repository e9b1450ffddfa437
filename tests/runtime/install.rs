//! `install_to`, case by case. Its own module holds it to a model, with faults.

use std::fs;
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use bstpak::{ErrorKind, InstallReport, Mount, Pak};
use test_support::{Tree, assert_mentions, set_modified};

use crate::{FIXTURE, archive, failure, resolver};

const RECORD: &str = ".bstpak-installed";
const NONE: [&str; 0] = [];

fn install(files: &[(&str, &str)], out: &Tree) -> InstallReport {
    Pak::from_bytes(&archive(files)).unwrap().extractor().install_to(out.path()).unwrap()
}

#[track_caller]
fn assert_holds(out: &Tree, files: &[(&str, &str)]) {
    let mut found = out.contents();
    found.remove(RECORD);
    assert_eq!(found, Tree::new(files).contents());
}

#[test]
fn each_row_of_the_table() {
    let out = Tree::new(&[("before/different", "mine"), ("before/same", "1"), ("never", "mine")]);
    let names = ["changed", "deleted", "edited/changed", "edited/dropped", "edited/same"];
    let names = names.into_iter().chain(["before/different", "before/same", "old/deep/dropped"]);
    let first = install(&Vec::from_iter(names.map(|name| (name, "1"))), &out);
    assert_eq!(first.kept(), ["before/different"]);

    out.remove("deleted");
    let edited = ["edited/changed", "edited/dropped", "edited/same"].map(|name| (name, "mine"));
    edited.iter().for_each(|(name, text)| drop(out.write(name, text)));
    let updated = [("before/same", "2"), ("changed", "2"), ("deleted", "1"), ("new", "2")];
    let withheld = [("before/different", "2"), ("edited/changed", "2"), ("edited/same", "1")];
    let second = install(&[&updated[..], &withheld].concat(), &out);
    assert_eq!(second.written(), updated.map(|(name, _)| name));
    assert_eq!(second.removed(), ["old/deep/dropped"]);
    assert_eq!(second.kept(), ["before/different", "edited/changed", "edited/dropped"]);
    let theirs = [("before/different", "mine"), ("never", "mine")];
    assert_holds(&out, &[&updated[..], &edited, &theirs].concat());
}

#[test]
fn updates_resume_when_an_edit_is_undone() {
    let out = Tree::empty();
    install(&[("a", "1")], &out);
    out.write("a", "mine");
    assert_eq!(install(&[("a", "2")], &out).kept(), ["a"]);
    out.write("a", "1");
    assert_eq!(install(&[("a", "3")], &out).written(), ["a"]);
    // Going back to an older default is an edit like any other.
    out.write("a", "1");
    assert_eq!(install(&[("a", "4")], &out).kept(), ["a"]);
}

#[test]
fn a_file_that_is_saved_while_its_replacement_is_written_is_kept() {
    let out = Tree::empty();
    install(&[("a", "1")], &out);
    let bytes = archive(&[("a", "2"), ("b", "2"), ("c/d", "2")]);
    let extractor = Pak::from_bytes(&bytes).unwrap().extractor().on_progress(|progress| {
        out.write(progress.name(), "!");
        ControlFlow::Continue(())
    });
    let report = extractor.install_to(out.path()).unwrap();
    assert_eq!(report.kept(), ["a", "b", "c/d"]);
    assert_eq!(report.written(), NONE);
    assert_holds(&out, &[("a", "!"), ("b", "!"), ("c/d", "!")]);
}

#[test]
fn when_nothing_differs_nothing_is_written() {
    let out = Tree::empty();
    FIXTURE.extractor().install_to(out.path()).unwrap();
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    out.contents().keys().for_each(|name| set_modified(&out.join(name), long_ago));
    let modified = |name: &str| fs::metadata(out.join(name)).unwrap().modified().unwrap();
    let folder = modified("");
    assert_eq!(FIXTURE.extractor().install_to(out.path()).unwrap().written(), NONE);
    assert!(out.contents().keys().all(|name| modified(name) == long_ago));
    assert_eq!(modified(""), folder);
}

#[test]
fn files_with_one_size_and_one_crc_are_told_apart() {
    let sealed = |text: &[u8]| [text, &crc32fast::hash(text).to_le_bytes()].concat();
    let [old, new, mine] = [b"old", b"new", b"own"].map(|text| sealed(text));
    assert_eq!(crc32fast::hash(&old), crc32fast::hash(&mine));
    let out = Tree::empty();
    let install = |bytes: &Vec<u8>| {
        let files = Mount::files([("a", bytes.clone()), ("b", bytes.clone())]);
        resolver([files]).unwrap().extractor().install_to(out.path()).unwrap()
    };
    install(&old);
    out.write("a", &mine);
    install(&new);
    assert_eq!([out.read("a"), out.read("b")], [mine, new]);
}

#[test]
fn a_name_may_change_its_case() {
    let out = Tree::empty();
    install(&[("Dark", "1"), ("Edited", "1"), ("Themes/a", "1")], &out);
    out.write("Edited", "mine");
    let report = install(&[("dark", "1"), ("edited", "2"), ("themes/a", "2")], &out);
    assert_eq!(report.kept()[0], "Edited");
    let mut found = out.contents();
    // Where case is ignored, the user's file is in the way of the new one.
    assert_eq!(found.remove("edited").is_none(), report.kept().contains(&"edited".to_owned()));
    found.remove(RECORD);
    assert_eq!(
        found,
        Tree::new(&[("dark", "1"), ("Edited", "mine"), ("themes/a", "2")]).contents()
    );
}

#[test]
fn only_leaves_the_other_names_alone() {
    let out = Tree::empty();
    install(&[("keys", "1"), ("themes/a", "1"), ("themes/b", "1")], &out);
    let new = [("keys", "2"), ("themes/a", "2")];
    let bytes = archive(&new);
    Pak::from_bytes(&bytes).unwrap().extractor().only(["themes"]).install_to(out.path()).unwrap();
    assert_holds(&out, &[("keys", "1"), ("themes/a", "2")]);
    assert_eq!(install(&new, &out).written(), ["keys"]);
}

/// The golden record was written by version 0.2, and must never be regenerated.
#[test]
fn a_record_of_the_first_format_is_understood() {
    for config in ["old\n", "newer\n"] {
        let out = Tree::new(&[
            ("config.toml", config),
            ("hooks/on start", "#!/bin/sh\n"),
            ("saves/", ""),
            ("themes/café.toml", "pale\n"),
        ]);
        out.write(RECORD, include_bytes!("../golden/install-record-v1"));
        assert_eq!(install(&[("config.toml", "newest\n")], &out).kept(), NONE);
        assert_holds(&out, &[("config.toml", "newest\n")]);
    }
}

#[test]
fn the_record_is_no_asset_and_no_asset_may_take_its_place() {
    let out = Tree::empty();
    install(&[("a", "1")], &out);
    assert_eq!(resolver([Mount::dir(out.path())]).unwrap().files().unwrap(), ["a"]);
    let extractor = FIXTURE.extractor().only(["a.txt"]).rename(|_| RECORD.to_owned());
    assert_mentions(extractor.install_to(out.path()).unwrap_err(), &[RECORD, "reserved"]);
}

#[test]
fn edits_in_an_override_folder_are_not_recorded_as_installed() {
    let out = Tree::empty();
    FIXTURE.extractor().install_to(out.path()).unwrap();
    out.write("a.txt", "mine");
    let outcome = FIXTURE.with_overrides(out.path()).extractor().install_to(out.path());
    assert_eq!(failure(outcome), ErrorKind::InvalidInput);
    FIXTURE.extractor().install_to(out.path()).unwrap();
    assert_eq!(out.read("a.txt"), b"mine");
}

#[cfg(unix)]
#[test]
fn links_are_never_followed_even_to_files_that_are_as_installed() {
    let old =
        [("changed", "1"), ("dropped", "1"), ("themes/changed", "1"), ("themes/dropped", "1")];
    let (out, dotfiles) = (Tree::empty(), Tree::new(&old));
    install(&old, &out);
    for name in ["changed", "dropped", "themes"] {
        out.remove(name);
        out.link(name, dotfiles.join(name));
    }
    out.link("dangling", dotfiles.join("dangling"));
    let new = ["changed", "dangling", "themes/changed", "themes/new"].map(|name| (name, "2"));
    let kept = ["changed", "dangling", "dropped", "themes/changed", "themes/dropped", "themes/new"];
    assert_eq!(install(&new, &out).kept(), kept);
    assert_holds(&dotfiles, &old);
    assert!(
        ["changed", "dangling", "dropped", "themes"].iter().all(|it| out.join(it).is_symlink())
    );
}

#[cfg(unix)]
#[test]
fn permissions_stay_unless_the_executable_bit_changes() {
    use std::os::unix::fs::PermissionsExt;

    let (source, out) = (Tree::new(&[("private", "1"), ("run", "same")]), Tree::empty());
    let assets = resolver([Mount::dir(source.path())]).unwrap();
    let install = || assets.extractor().install_to(out.path()).unwrap();
    install();
    out.chmod("private", 0o600);
    source.write("private", "2");
    source.chmod("run", 0o755);
    assert_eq!(install().written(), ["private", "run"]);
    let mode = |name| fs::metadata(out.join(name)).unwrap().permissions().mode();
    assert_eq!([mode("private") & 0o777, mode("run") & 0o100], [0o600, 0o100]);
    assert_eq!(install().written(), NONE);
}
