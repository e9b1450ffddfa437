//! Ways in which people arrange and build their projects.

use std::process::Command;

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, RELEASE, stdout, succeed, workspace};

#[test]
fn a_renamed_dependency_works_under_strict_lints() {
    let project = Project::new("");
    let manifest =
        workspace("app", "").replace("bstpak.path", "packs.package = 'bstpak'\npacks.path");
    project.write("Cargo.toml", manifest.replace("2024", "2018"));
    project.write(
        "src/main.rs",
        r#"//! Documented.
        #![forbid(unsafe_code, warnings, missing_docs, unreachable_pub, unused_qualifications, unused_results)]
        #![forbid(clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]
        #![no_implicit_prelude]
        static A: ::packs::EmbeddedPak = ::packs::include_pak!("assets");
        static B: ::packs::EmbeddedPak = ::packs::include_pak!("assets", debug = "loose");
        fn main() {
            ::std::print!("{:?}", &*A.read(::packs::asset!(B, "a")).unwrap());
        }"#,
    );
    assert_eq!(project.run(DEBUG), "[49]");
    succeed(&mut project.cargo("clippy"));
}

#[test]
fn an_awkward_path_is_only_text() {
    let root = if cfg!(windows) { "a {b} 'c' é/" } else { "a {b} \"c\" é/" };
    let mut project = Project::in_folder(&format!("{root}app/"), r#""assets""#);
    // Outside the workspace, so that the assembler is given the whole path.
    project.rename(&format!("{root}app/target"), &format!("{root}target"));
    project
        .set_variable("CARGO_TARGET_DIR", project.join(&format!("{root}target")).to_str().unwrap());
    assert_eq!(project.run(DEBUG), "a=1");
    project.assert_fresh(DEBUG);
}

#[test]
fn a_project_in_a_folder_with_an_ideographic_space_settles() {
    let root = "my\u{3000}game/";
    let mut project = Project::in_folder(root, r#""assets""#);
    for (portable, name, listing) in [("0", "b", "a=1 b=2"), ("1", "c", "a=1 b=2 c=2")] {
        project.set_variable("BSTPAK_PORTABLE", portable);
        project.write(&format!("{root}assets/{name}"), "2");
        assert_eq!(project.run(DEBUG), listing);
        project.assert_fresh(DEBUG);
    }
    assert_eq!(project.warnings("build"), [""; 0]);

    // Inside another macro, there is no telling which file a relative path would be counted from.
    let wrapper = r#"macro_rules! assets { () => { bstpak::include_pak!("assets") } }"#;
    project.write(&format!("{root}src/deep/er.rs"), wrapper);
    let main = r#"include!("deep/er.rs"); fn main() { assets!().pak(); }"#;
    project.write(&format!("{root}src/main.rs"), main);
    let [warning] = &*project.warnings("build") else { panic!() };
    assert_mentions(warning, &["every build will compile", "`CARGO_TARGET_DIR`"]);
}

/// In that layout the package's name is a folder's, below the one that tells the profile.
#[test]
fn a_package_may_have_any_name_in_cargos_new_layout() {
    let mut project = Project::new(r#""assets""#);
    project.set_variable("RUSTC_BOOTSTRAP", "1");
    project.set_variable("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
    for name in ["examples", "deps", "build"] {
        let rest = format!(
            "[[bin]]\nname = 'app'\npath = 'src/main.rs'\n[profile.dev.package.{name}]\nopt-level = 2"
        );
        project.write("Cargo.toml", workspace(name, &rest));
        succeed(&mut project.cargo("build"));
        project.assert_fresh(DEBUG);
        project.write("assets/a", name);
        assert_eq!(project.read_through(DEBUG, &["a"]), name);
    }
}

#[test]
fn generated_assets_follow_their_build_script() {
    let project = Project::new(r#""$OUT_DIR/web""#);
    project.write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=assets");
            let web = std::env::var("OUT_DIR").unwrap() + "/web";
            std::fs::create_dir_all(&web).unwrap();
            std::fs::copy("assets/a", web + "/made").unwrap();
        }"#,
    );
    for contents in ["1", "2"] {
        project.write("assets/a", contents);
        assert_eq!(project.run(DEBUG), format!("made={contents}"));
        project.assert_fresh(DEBUG);
    }
}

#[test]
fn doctests_see_the_current_assets() {
    let project = Project::new(r#""assets""#);
    project.write(
        "src/lib.rs",
        "//! ```\n//! assert_eq!(bstpak::include_pak!(\"assets\").pak().files().count(), 1);\n//! ```",
    );
    assert_mentions(stdout(&mut project.cargo("test --doc")), &["1 passed"]);
    project.write("assets/b", "");
    project.failure("test --doc");
}

#[test]
fn an_installed_program_needs_no_sources() {
    let project = Project::in_folder("app/", r#""assets""#);
    project.run(RELEASE);
    project.write("app/assets/b", "2");
    succeed(&mut project.cargo("install --locked --path . --root ../installed"));
    project.remove("app");
    assert_eq!(stdout(&mut Command::new(project.join("installed/bin/app"))), "a=1 b=2");
}
