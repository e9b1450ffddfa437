//! `test_each!` under `cargo test`.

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

/// What `cargo test` prints, and each test's outcome.
fn run_tests(project: &Project) -> (String, Vec<String>) {
    let output = project.cargo("test -- --test-threads 1 --format pretty").output().unwrap();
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

    let (log, outcomes) = run_tests(&project);
    let named = ["_1", "a", "fn_", "run", "test", "é", "α", "壁___"];
    let mut expected = named.map(|name| format!("is_named::{name} ok")).to_vec();
    expected.extend(["shouts::nested_a_in FAILED".into(), "shouts::nested_a_in_2 ok".into()]);
    assert_eq!(outcomes, expected, "{log}");
    assert_mentions(log, &["case: nested-a.in"]);

    project.write("cases/z.in", b"\xff");
    project.write("cases/z.out", "");
    let (log, outcomes) = run_tests(&project);
    expected.push("shouts::z_in FAILED".into());
    assert_eq!(outcomes, expected, "{log}");
    assert_mentions(log, &["Utf8Error"]);
}
