//! The recipes of `docs/tools.md`, built as they stand and run on real files.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use test_support::Tree;

use crate::project::{DEBUG, Project, RELEASE, holds, succeed, workspace};
use crate::reading::RESOLVER_ONLY;

/// Builds the example under `heading`, runs it in `home`, and returns what it printed as errors.
fn run_example(project: &Project, heading: &str, profile: &str, home: &Tree) -> String {
    let (_, section) = include_str!("../../docs/tools.md").split_once(heading).unwrap();
    let (_, code) = section.split("```").nth(1).unwrap().split_once('\n').unwrap();
    project.write("src/main.rs", code);
    succeed(&mut project.cargo(&format!("build --profile {profile}")));
    run_again(project, profile, home)
}

fn run_again(project: &Project, profile: &str, home: &Tree) -> String {
    let mut command = Command::new(project.executable(profile));
    command.arg("shop").current_dir(home.path());
    command.env("HOME", home.path()).env("USERPROFILE", home.path());
    String::from_utf8(succeed(&mut command).stderr).unwrap()
}

#[test]
fn each_recipe_does_what_the_page_says() {
    let project = Project::new(r#""assets""#);
    let features = "bstpak.features = ['extract']\nbstpak.path";
    project.write("Cargo.toml", workspace("app", "").replace("bstpak.path", features));
    project.remove("assets/a");
    project.write("assets/Cargo.toml.in", "name = {{name}}");
    project.write("assets/src/bin/NAME.rs", "{{name}}");
    #[cfg(unix)]
    fs::set_permissions(project.join("assets/Cargo.toml.in"), PermissionsExt::from_mode(0o755))
        .unwrap();
    for (heading, profile, manifest) in [
        ("## Starting a project", RELEASE, "name = {{name}}"),
        ("## Filling in", DEBUG, "name = shop"),
    ] {
        let home = Tree::empty();
        run_example(&project, heading, profile, &home);
        let expected = [("shop/Cargo.toml", manifest), ("shop/src/bin/shop.rs", "{{name}}")];
        assert_eq!(home.contents(), Tree::new(&expected).contents());
        #[cfg(unix)]
        assert_ne!(
            home.join("shop/Cargo.toml").metadata().unwrap().permissions().mode() & 0o100,
            0
        );
        assert_eq!(holds(&project.executable(profile), RESOLVER_ONLY), profile == DEBUG);
    }

    let home = Tree::empty();
    project.write("assets/theme", "first");
    assert_eq!(run_example(&project, "## Installing", DEBUG, &home), "");
    // A debug build sees the new version without being built again.
    project.write("assets/theme", "second");
    project.write("assets/Cargo.toml.in", "second");
    project.remove("assets/src");
    home.write(".config/mytool/Cargo.toml.in", "mine");
    let printed = run_again(&project, DEBUG, &home);
    assert_eq!(printed, "Cargo.toml.in has your changes, so it was left as it is\n");
    assert_eq!(home.read(".config/mytool/theme"), b"second");
    assert!(!fs::exists(home.join(".config/mytool/src")).unwrap());
}
