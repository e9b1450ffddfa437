//! Sources that the user may not write, or may not read.

use test_support::assert_mentions;

use crate::project::{DEBUG, Project};

#[test]
fn read_only_sources_build_and_are_left_as_they_are() {
    let mut project = Project::new(r#""assets""#);
    project.obey_permissions();
    let state = || project.join("assets").metadata().unwrap().modified().unwrap();
    let before = state();
    project.chmod("assets/a", 0o444);
    project.chmod("assets", 0o555);
    assert_eq!(project.run(DEBUG), "a=1");
    project.assert_fresh(DEBUG);
    assert_eq!(state(), before);
    project.chmod("assets", 0o755);
}

#[test]
fn an_unreadable_item_is_named_until_it_is_excluded() {
    let mut project = Project::new("");
    project.obey_permissions();
    for name in ["assets/file", "assets/folder/b", "elsewhere/c"] {
        project.write(name, "2");
    }
    project.link("assets/link", "../elsewhere");
    let locked = ["assets/file", "assets/folder", "elsewhere"];
    for name in locked {
        project.chmod(name, 0);
    }

    let names = ["file", "folder", "link"];
    for name in names {
        let others: Vec<_> = names.into_iter().filter(|other| *other != name).collect();
        project.set_arguments(&format!(r#""assets", exclude = {others:?}"#));
        assert_mentions(project.failure("build"), &[&format!("assets/{name}`"), "denied"]);
    }
    project.set_arguments(&format!(r#""assets", exclude = {names:?}"#));
    assert_eq!(project.run(DEBUG), "a=1");
    project.assert_fresh(DEBUG);

    for name in locked {
        project.chmod(name, 0o755);
    }
}
