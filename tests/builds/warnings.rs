//! Warnings are shown once, never fail a build, and can be silenced.

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, stdout, workspace};

#[test]
fn a_warning_is_given_once_under_the_strictest_lints() {
    let project = Project::new("");
    let call = r#"bstpak::include_pak!("dist", optional = true).pak();"#;
    project.write("src/main.rs", format!("#![forbid(warnings)] fn main() {{\n{call} {call} }}"));
    assert_eq!(project.warnings("build --all-targets").len(), 1);
    let json = stdout(&mut project.cargo("build --message-format json"));
    assert_mentions(json, &["every build will compile", "main.rs:2:22"]);
}

#[test]
fn a_folder_that_publishing_would_drop_is_pointed_out() {
    let project = Project::new(r#""assets", exclude = ["*.toml"]"#);
    project.write("assets/template/Cargo.toml", "");
    project.write("assets/template/src/main.rs", "");
    let [warning] = &*project.warnings("check") else { panic!() };
    assert_mentions(warning, &["`cargo package` will leave out", "Cargo.toml`", "publish = false"]);
    assert!(!stdout(&mut project.cargo("package --list")).contains("template"));

    let inherited = "[workspace.package]\npublish = false";
    for (key, rest) in [("publish = false", ""), ("publish.workspace = true", inherited)] {
        let manifest = workspace("app", rest).replace("edition", &format!("{key}\nedition"));
        project.write("Cargo.toml", manifest);
        assert_eq!(project.warnings("check"), [""; 0]);
    }

    project.write("Cargo.toml", workspace("app", ""));
    project.set_arguments(r#""assets/template/src""#);
    assert_eq!(project.warnings("check").len(), 1);
    project.set_arguments(r#""assets", keep = ["Cargo.toml"]"#);
    assert_eq!(project.warnings("check"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_folder_that_cargo_would_misread_comes_with_the_line_that_helps() {
    let project = Project::new(r#""art ""#);
    project.write("art /a", "1");
    let [warning] = &*project.warnings("build") else { panic!() };
    assert_mentions(warning, &[r#"println!("cargo::rerun-if-changed=art ");"#]);
    project.write("art /b", "2");
    assert_eq!(project.run(DEBUG), "a=1 b=2");
}
