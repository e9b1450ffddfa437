//! What the macro leaves in the target folder, and asset folders that lead to it.

use std::fs;
use std::time::SystemTime;

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, RELEASE, holds};

/// If this fails, Cargo has stopped splitting its list of dependencies at an em space. Assets are
/// still never stale, but every build compiles.
#[test]
fn cargo_reads_a_stamp_as_two_dependencies() {
    let project = Project::new(r#""assets""#);
    let started = SystemTime::now();
    project.run(DEBUG);
    let listed = String::from_utf8(project.read("target/debug/app.d")).unwrap();
    assert!(!listed.contains('\u{2003}'), "{listed}");
    assert!(listed.split_whitespace().any(|path| path.ends_with("assets")), "{listed}");

    // Such a Cargo would go by this file, which must look newer than the build.
    let whole = project.outputs(DEBUG).into_iter().find(|it| it.ends_with("stamp\u{2003}assets"));
    assert!(whole.unwrap().metadata().unwrap().modified().unwrap() > started);
}

#[cfg(unix)]
#[test]
fn the_links_of_the_first_release_are_removed_and_not_followed() {
    let project = Project::new(r#""assets""#);
    for profile in ["release", "wasm32-wasip1/debug"] {
        project.write(&format!("target/{profile}/.cargo-lock"), "");
    }
    for folder in ["debug/deps", "release/examples", "wasm32-wasip1/debug/build/app/1f/out"] {
        let staging = format!("target/{folder}/old-1f.pak.d/0");
        project.write(&format!("{staging}/writable"), "");
        for name in ["folder", "folder.next", "path/link"] {
            project.link(&format!("{staging}/{name}"), project.join("assets"));
        }
        project.link(&format!("{staging}/anchor-2e"), project.join("assets/a"));
    }
    project.write("target/debug/deps/unzipped-3d.pak.d/1/writable", "");
    let stranger = project.write("target/levels.pak.d/1/path", "");
    // What a build script generates is not searched.
    let generated = "target/debug/build/app-2e/out/web/x.pak.d/0";
    let unsearched = project.write(&format!("{generated}/writable"), "");
    let copy = project.write("target/debug/deps/unzipped-3d.pak.d/1/folder/.env", "");
    assert_eq!(project.run(DEBUG), "a=1");
    assert_eq!(project.read("assets/a"), b"1");
    assert!(!copy.exists() && stranger.exists() && unsearched.exists());
}

/// `find target | xargs rm -rf` splits names at spaces, and would take `game src` for `src`.
#[test]
fn no_name_in_the_target_folder_has_a_space_or_repeats_the_projects_path() {
    let project = Project::in_folder("telltale/game src/", r#""../old  src/my assets""#);
    for contents in ["1", "2"] {
        project.write("telltale/old  src/my assets/a", contents);
        assert_eq!(project.run(DEBUG), format!("a={contents}"));
        project.assert_fresh(DEBUG);
    }
    for output in project.outputs(DEBUG) {
        let name =
            output.strip_prefix(project.join("telltale/game src")).unwrap().to_str().unwrap();
        assert!(!name.contains(' ') && (cfg!(windows) || !name.contains("telltale")), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn only_a_build_that_a_move_would_break_depends_on_the_shell() {
    let project = Project::new(r#""assets""#);
    let depends_on_shell = |profile, folder: &str| {
        project.run(profile);
        holds(&project.join(&format!("target/{folder}/app.d")), "bin/sh")
    };
    assert!(depends_on_shell(DEBUG, "debug"));
    assert!(!depends_on_shell(RELEASE, "release"));
    project.set_arguments(r#""assets", debug = "embedded""#);
    assert!(!depends_on_shell(DEBUG, "debug"));
}

#[test]
fn a_folder_that_holds_the_target_folder_settles_and_says_what_it_misses() {
    let arguments = r#"".", exclude = ["Cargo.*", "*.rs"]"#;
    let mut project = Project::new(arguments);
    project.write("top", "1");
    let expect = |project: &Project, listing: &str| {
        assert_eq!(project.run(DEBUG), listing);
        project.assert_fresh(DEBUG);
    };
    expect(&project, "assets/a=1 top=1");
    let [warning] = &*project.warnings("build") else { panic!() };
    assert_mentions(warning, &["target` leads to the build's own output", "build.rs"]);
    project.write("top", "2");
    expect(&project, "assets/a=1 top=2");
    project.write("assets/b", "3");
    expect(&project, "assets/a=1 assets/b=3 top=2");

    // The finished program still lands in `target`.
    let elsewhere = test_support::Tree::empty();
    fs::rename(project.join("target"), elsewhere.join("build")).unwrap();
    project.set_variable("CARGO_BUILD_BUILD_DIR", elsewhere.join("build").to_str().unwrap());
    project.remove("assets");
    expect(&project, "top=2");

    project.write("build.rs", "fn main() {}");
    project.set_arguments(&format!(r#"{arguments}, track = "files""#));
    assert_eq!(project.warnings("build"), [""; 0]);
    project.write("added", "4");
    expect(&project, "added=4 top=2");
}

#[cfg(unix)]
#[test]
fn an_excluded_folder_may_link_back_to_the_project() {
    let project = Project::new(r#""assets", exclude = ["node_modules", "tool"]"#);
    // Neither a link to the folder itself nor another project's output is in the way.
    project.link("assets/node_modules/own", "..");
    project.write("assets/tool/Cargo.toml", "");
    project.write("assets/tool/target/debug/.cargo-lock", "");
    assert_eq!(project.warnings("build"), [""; 0]);
    project.assert_fresh(DEBUG);

    project.link("assets/node_modules/@scope/app", "../../..");
    assert_mentions(&project.warnings("build")[0], &["node_modules` leads to"]);
    project.assert_fresh(DEBUG);
    project.write("assets/a", "2");
    assert_eq!(project.run(DEBUG), "a=2");
}

#[cfg(unix)]
#[test]
fn the_advice_for_a_folder_outside_the_package_is_never_stale() {
    let (outside, project) = (test_support::Tree::new(&[("a", "1")]), Project::new(""));
    outside.link("node_modules/app", project.path());
    let arguments =
        format!(r#"{:?}, exclude = ["node_modules"], debug = "embedded""#, outside.path());
    project.set_arguments(&arguments);
    let [warning] = &*project.warnings("build") else { panic!() };
    let line = warning.split('`').find(|part| part.starts_with("println!")).unwrap();
    project.write("build.rs", format!("fn main() {{ {line} }}"));
    assert_eq!(project.run(DEBUG), "a=1");
    outside.write("b", "2");
    assert_eq!(project.run(DEBUG), "a=1 b=2");
}
