//! Cargo's freshness by content, `-Z checksum-freshness`.

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, stdout};
use crate::unsplit;

/// The option makes Cargo compile bstpak again, so one project goes through every case.
#[test]
fn the_default_is_never_stale_and_the_alternatives_settle() {
    let mut project = Project::in_folder("app/", r#""assets""#);
    project.set_variable("RUSTC_BOOTSTRAP", "1");
    project.set_variable("CARGO_UNSTABLE_CHECKSUM_FRESHNESS", "true");
    let [warning] = &*project.warnings("build") else { panic!() };
    assert_mentions(warning, &["every build will compile", r#"`track = "files"`"#]);
    project.write("app/assets/b", "2");
    assert_eq!(project.run(DEBUG), "a=1 b=2");

    project.set_arguments(r#""assets", track = "files""#);
    project.assert_settles_at("a=1 b=2");
    project.write("app/assets/a", "3");
    project.assert_settles_at("a=3 b=2");
    project.remove("app/assets/b");
    project.assert_settles_at("a=3");

    // The warning's advice brings back the tracking of added files.
    let line = warning.split('`').find(|part| part.starts_with("println!")).unwrap();
    project.write("app/build.rs", format!("fn main() {{ {line} }}"));
    project.assert_settles_at("a=3");
    project.write("app/assets/c", "4");
    project.assert_settles_at("a=3 c=4");
    project.remove("app/build.rs");

    project.set_arguments(r#""assets", debug = "loose""#);
    assert_eq!(project.warnings("build"), [""; 0]);
    project.write("app/assets/a", "5");
    project.assert_fresh(DEBUG);
    assert_eq!(stdout(&mut project.cargo("run -- a")), "5");

    project.remove("app/assets");
    project.write("app/assets/a", "1");
    unsplit::is_never_stale_and_can_settle(&mut project);
}
