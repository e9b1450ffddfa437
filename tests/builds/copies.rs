//! Projects that are copied or moved together with what was built, which Cargo finds fresh.

use std::process::Command;

use crate::project::{DEBUG, Project, package, stdout, succeed, workspace};

const LIBRARY: &str = r#"
//! ```
//! assert_eq!(art::both(), std::env::var("EXPECTED").unwrap());
//! ```
static OWN: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
static SHARED: bstpak::EmbeddedPak = bstpak::include_pak!("../assets", debug = "loose");

pub fn both() -> String {
    [OWN, SHARED].map(|assets| assets.read("a").unwrap().as_str().unwrap().to_owned()).join(" ")
}

#[test]
fn reads() {
    assert_eq!(both(), std::env::var("EXPECTED").unwrap());
}"#;

#[test]
fn a_copied_workspace_reads_its_own_folders() {
    let mut project = Project::in_folder("original/", "");
    project.write("original/Cargo.toml", workspace("app", "art.path = 'art'\n[workspace]"));
    project.write("original/src/main.rs", r#"fn main() { print!("{}", art::both()); }"#);
    project.write("original/art/Cargo.toml", package("art", "1.0.0", ""));
    project.write("original/art/src/lib.rs", LIBRARY);
    project.write("original/art/assets/a", "1");
    project.set_variable("EXPECTED", "1 1");
    succeed(&mut project.cargo("test --package art --lib"));
    assert_eq!(project.run(DEBUG), "1 1");

    project.copy_to("copy/");
    project.write("original/art/assets/a", "2");
    project.write("original/assets/a", "2");
    project.write("copy/assets/a", "3");
    project.assert_fresh(DEBUG);
    assert_eq!(project.run(DEBUG), "1 3");
    assert_eq!(project.read_through(DEBUG, &[]), "1 3");
    project.set_variable("EXPECTED", "1 3");
    // The second of the two is the doctest, whose executable is in a temporary folder.
    let log = stdout(&mut project.cargo("test --package art"));
    assert_eq!(log.matches("1 passed").count(), 2, "{log}");

    // The original is itself, even when the copy's Cargo starts it.
    let mut original = Command::new(project.join("original/target/debug/app"));
    assert_eq!(stdout(original.env("CARGO_MANIFEST_DIR", project.join("copy"))), "2 2");
}

#[test]
fn a_project_reads_its_own_folder_wherever_the_target_folder_is() {
    let mut project = Project::in_folder("0/", r#""assets", debug = "loose""#);
    let read_after = |project: &mut Project, change: fn(&mut Project, &str), root: &str| {
        succeed(&mut project.cargo("build"));
        change(project, root);
        project.write(&format!("{root}assets/a"), root);
        assert_eq!(stdout(&mut project.cargo("run -- a")), root);
        project.assert_fresh(DEBUG);
    };
    read_after(&mut project, Project::move_to, "1/");
    project.rename("1/target", "target");
    project.set_variable("CARGO_TARGET_DIR", project.join("target").to_str().unwrap());
    project.set_arguments(r#""assets", debug = "loose""#);
    read_after(&mut project, Project::copy_to, "2/");
    read_after(&mut project, Project::move_to, "3/");

    // Another project's Cargo may start the program too.
    project.write("other/Cargo.toml", package("other", "1.0.0", "app = '1'"));
    project.write("other/assets/a", "other");
    let mut program = Command::new(project.join("target/debug/app"));
    assert_eq!(stdout(program.arg("a").env("CARGO_MANIFEST_DIR", project.join("other"))), "1/");
}
