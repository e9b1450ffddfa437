//! `test_each!` under `cargo test`.

use std::fs;
use std::path::Path;

use test_support::assert_mentions;

use crate::project::Project;

const TESTS: &str = r#"
#![deny(warnings)]
fn main() {}

#[cfg(test)]
mod tests {
    use bstpak::{Entry, Pak, test_each};

    test_each!(shouts, "cases", cases = ["*.in"], exclude = ["drafts/"], debug = "loose");
    fn shouts(case: Entry<'static>, fixtures: Pak<'static>) -> Result<(), std::str::Utf8Error> {
        let expected = fixtures.get(&case.name().replace(".in", ".out")).unwrap();
        assert_eq!(case.as_str()?.to_uppercase(), expected.as_str()?);
        Ok(())
    }

    test_each!(is_named, "assets", prefix = "all");
    fn is_named(case: Entry<'static>, _: Pak<'static>) {
        assert!(case.name().starts_with("all/"));
    }

    test_each!(never, "missing", optional = true);
    fn never(_: Entry<'static>, _: Pak<'static>) {
        unreachable!()
    }
}
"#;

/// A project whose module `tests` holds `items`.
fn project_with(items: &str) -> Project {
    let project = Project::new("");
    let tests = format!("#[cfg(test)] mod tests {{ {items} }}");
    project.write("src/main.rs", format!("#![deny(warnings)] fn main() {{}} {tests}"));
    project
}

/// What `cargo test` prints, and each test's outcome.
fn run_tests(project: &Project, flags: &str) -> (String, Vec<String>) {
    let command = format!("test -- --test-threads 1 --format pretty {flags}");
    let output = project.cargo(command.trim_end()).output().unwrap();
    let log = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let outcomes = log.lines().filter_map(|line| line.strip_prefix("test tests::"));
    let outcomes = outcomes.map(|line| line.replace(" ...", "")).collect();
    (log, outcomes)
}

#[test]
fn each_file_has_a_test_of_its_own() {
    let project = Project::new("");
    project.write("src/main.rs", TESTS);
    for name in ["1", "fn", "Run", "test", "hollow/", "é", "α", "壁 {}"] {
        project.write(&format!("assets/{name}"), "");
    }
    for (name, output) in [("nested/a", "A"), ("nested-a", "wrong"), ("drafts/a", "wrong")] {
        project.write(&format!("cases/{name}.in"), "a");
        project.write(&format!("cases/{name}.out"), output);
    }

    let (log, outcomes) = run_tests(&project, "");
    let named = ["_1", "a", "fn_", "run", "test", "é", "α", "壁___"];
    let mut expected = named.map(|name| format!("is_named::{name} ok")).to_vec();
    expected.extend(["shouts::nested_a_in FAILED".into(), "shouts::nested_a_in_2 ok".into()]);
    assert_eq!(outcomes, expected, "{log}");
    assert_mentions(&log, &["case: nested-a.in"]);
    let location = log.lines().find_map(|line| line.strip_prefix(" --> ")).unwrap();
    let file = fs::canonicalize(location.strip_suffix(":1:1").unwrap()).unwrap();
    assert_eq!(file, fs::canonicalize(project.join("cases/nested-a.in")).unwrap());

    project.write("cases/z.in", b"\xff");
    project.write("cases/z.out", "");
    let (log, outcomes) = run_tests(&project, "");
    expected.push("shouts::z_in FAILED".into());
    assert_eq!(outcomes, expected, "{log}");
    assert_mentions(log, &["Utf8Error"]);
}

#[test]
fn a_case_may_be_ignored_or_known_to_fail() {
    let project = project_with(
        r#"
        bstpak::test_each!(t, "cases", ignore = ["slow/"], fails = ["bug-*"], prefix = "p");
        fn t(case: bstpak::Entry<'static>, _: bstpak::Pak<'static>) -> Result<(), String> {
            assert_ne!(case.bytes(), b"panic");
            if case.bytes() == b"error" { Err("no good".into()) } else { Ok(()) }
        }"#,
    );
    for (name, contents) in [("bug-1", "panic"), ("bug-2", "error"), ("bug-3", ""), ("fine", "")] {
        project.write(&format!("cases/{name}"), contents);
        project.write(&format!("cases/slow/{name}"), contents);
    }

    let (log, outcomes) = run_tests(&project, "");
    let quick = ["t::bug_1 ok", "t::bug_2 ok", "t::bug_3 FAILED", "t::fine ok"];
    assert_eq!(outcomes[..4], quick, "{log}");
    assert_mentions(log, &["`p/bug-3` no longer fails; remove it from `fails`", "4 ignored"]);

    let (log, outcomes) = run_tests(&project, "--ignored");
    assert_eq!(outcomes, quick.map(|line| line.replace("t::", "t::slow_")), "{log}");
}

#[test]
fn a_case_may_be_a_folder() {
    let project = project_with(
        r#"
        bstpak::test_each!(top, "cases", folders = ["/*"], ignore = ["b"], fails = ["hollow/"]);
        fn top(name: &'static str, fixtures: bstpak::Pak<'static>) {
            assert!(fixtures.subtree(name).unwrap().contains("src/main"));
        }

        bstpak::test_each!(deep, "cases", folders = ["src"], ignore = ["/b/"], prefix = "p");
        fn deep(name: &'static str, fixtures: bstpak::Pak<'static>) {
            assert_eq!(name, "p/a/src");
            assert!(fixtures.contains("p/loose"));
        }"#,
    );
    for name in ["a/src/main", "a/src/x/y", "b/src/main", "c/other", "hollow/", "loose"] {
        project.write(&format!("cases/{name}"), "");
    }

    let (log, outcomes) = run_tests(&project, "");
    let deep = ["deep::a_src ok", "deep::b_src ignored"];
    let top = ["top::a ok", "top::b ignored", "top::c FAILED", "top::hollow ok"];
    assert_eq!(outcomes, [&deep[..], &top].concat(), "{log}");
    let location = log.lines().find_map(|line| line.strip_prefix(" --> ")).unwrap();
    assert!(Path::new(location).join("other").is_file(), "{location}");
}

#[test]
fn attributes_go_on_each_test() {
    let project = project_with(
        r#"
        bstpak::test_each!(#[should_panic = "bad"] rejects, "cases");
        fn rejects(case: bstpak::Entry<'static>, _: bstpak::Pak<'static>) {
            assert!(case.bytes().is_empty(), "bad");
        }

        bstpak::test_each!(#[test] #[ignore = "slow"] once, "assets", ignore = ["a"]);
        fn once(_: bstpak::Entry<'static>, _: bstpak::Pak<'static>) {}"#,
    );
    project.write("cases/invalid", "x");
    project.write("cases/valid", "");

    let (log, outcomes) = run_tests(&project, "");
    let expected = [
        "once::a ignored, slow",
        "rejects::invalid - should panic ok",
        "rejects::valid - should panic FAILED",
    ];
    assert_eq!(outcomes, expected, "{log}");
}

#[test]
fn the_crate_needs_no_prelude() {
    let project = project_with(
        r#"
        #![no_implicit_prelude]
        ::bstpak::test_each!(t, "assets");
        fn t(_: ::bstpak::Entry<'static>, _: ::bstpak::Pak<'static>) {}"#,
    );
    let (log, outcomes) = run_tests(&project, "");
    assert_eq!(outcomes, ["t::a ok"], "{log}");
}

#[test]
fn the_manuals_recipe_rewrites_expected_files() {
    let manual = include_str!("../../docs/testing.md");
    let (_, section) = manual.split_once("## Rewriting expected files").unwrap();
    let recipe = section.split("```").nth(1).unwrap().strip_prefix("rust").unwrap();
    let mut project = project_with(recipe);
    project.write("tests/cases/new.in", "a");
    project.write("tests/cases/stale.in", "b");
    project.write("tests/cases/stale.out", "wrong");

    let (log, outcomes) = run_tests(&project, "");
    assert_eq!(outcomes, ["shouts::new_in FAILED", "shouts::stale_in FAILED"], "{log}");
    project.set_variable("BLESS", "1");
    run_tests(&project, "");
    assert_eq!(project.read("tests/cases/stale.out"), b"B");

    project.set_variable("BLESS", "0");
    let (log, outcomes) = run_tests(&project, "");
    assert_eq!(outcomes, ["shouts::new_in ok", "shouts::stale_in ok"], "{log}");
}
