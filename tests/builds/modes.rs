//! What debug and release builds do.

use std::process::Command;

use test_support::{Tree, assert_mentions};

use crate::project::{DEBUG, Project, RELEASE, holds, stdout, succeed, workspace};

#[test]
fn a_release_executable_stands_alone() {
    let project = Project::in_folder("telltale/", r#""$CARGO_MANIFEST_DIR/assets""#);
    project.run(RELEASE);
    assert!(!holds(&project.executable(RELEASE), "telltale"));
    project.write("telltale/assets/a", "edited");
    assert_eq!(project.read_through(RELEASE, &["a"]), "1");

    let elsewhere = Tree::empty();
    let moved = elsewhere.path().join(project.executable(RELEASE).file_name().unwrap());
    std::fs::rename(project.executable(RELEASE), &moved).unwrap();
    drop(project);
    assert_eq!(stdout(Command::new(moved).arg("a").current_dir(elsewhere.path())), "1");
}

#[test]
fn debug_assertions_do_not_make_a_release_read_the_folder() {
    let project = Project::in_folder("telltale/", "");
    let profiles = "[profile.release.package.app]\ndebug-assertions = true\n\
                    [profile.dev.package.app]\nopt-level = 2";
    project.write("telltale/Cargo.toml", workspace("app", profiles));
    for mode in ["overlay", "loose"] {
        project.set_arguments(&format!(r#""assets", debug = "{mode}""#));
        project.write("telltale/assets/a", "1");
        assert_eq!(project.run(RELEASE), "a=1");
        assert!(!holds(&project.executable(RELEASE), "telltale"));
        succeed(&mut project.cargo("build"));
        project.write("telltale/assets/a", "edited");
        assert_eq!(project.read_through(RELEASE, &["a"]), "1");
        assert_eq!(project.read_through(DEBUG, &["a"]), "edited");
    }
}

#[test]
fn a_debug_build_sees_edits_and_outlives_its_sources() {
    let project = Project::new(r#""assets", exclude = ["*.map"]"#);
    project.run(DEBUG);
    for (name, contents) in
        [("a", "edited"), ("b", "new"), ("b.map", "excluded"), ("b~", "clutter")]
    {
        project.write(&format!("assets/{name}"), contents);
    }
    assert_eq!(
        project.read_through(DEBUG, &["a", "b", "b.map", "b~"]),
        "edited new NotFound NotFound"
    );
    project.remove("assets/a");
    assert_eq!(project.read_through(DEBUG, &["a"]), "NotFound");
    project.remove("assets");
    assert_eq!(project.read_through(DEBUG, &["a", "b"]), "1 NotFound");
}

#[test]
fn a_debug_build_can_mount_a_subtree_after_its_sources_have_gone() {
    let project = Project::new(r#""assets""#);
    project.write("assets/ui/b", "2");
    let main = r#"
        static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
        fn main() {
            let ui = bstpak::Mount::embedded(&ASSETS).subtree("ui");
            print!("{:?}", bstpak::Resolver::builder().mount(ui).build().unwrap().files());
        }"#;
    project.write("src/main.rs", main);
    project.run(DEBUG);
    project.remove("assets");
    assert_eq!(project.read_through(DEBUG, &[]), r#"Ok(["b"])"#);
}

#[test]
fn loose_embeds_nothing_in_debug_and_everything_in_release() {
    let project = Project::new(r#""assets", debug = "loose""#);
    project.write("assets/a", "first draft");
    assert_eq!(stdout(&mut project.cargo("run -- a")), "first draft");
    assert!(!holds(&project.executable(DEBUG), "first draft"));
    project.write("assets/a", "final");
    project.assert_fresh(DEBUG);
    assert_eq!(project.read_through(DEBUG, &["a"]), "final");
    assert_eq!(project.run(RELEASE), "a=final");
}

#[test]
fn only_a_release_needs_a_folder_that_is_optional_in_debug() {
    let project = Project::new(r#""web/dist", optional = "debug""#);
    let refused = |arguments: &str, cause: &str| {
        let log = project.failure(arguments);
        assert_mentions(log, &[cause, "build that folder first", "due to 1 previous error"]);
    };
    assert_eq!(project.run(DEBUG), "");
    succeed(&mut project.cargo("check --release"));
    succeed(&mut project.cargo("doc --release --no-deps"));
    refused("build --release", "dist` does not exist");

    project.write("web/dist/.gitkeep", "");
    assert_eq!(project.run(DEBUG), ".gitkeep=");
    refused("build --release", "has no file to embed");
    refused("build --release --config profile.release.package.app.debug-assertions=true", "dist`");
    refused("build --config profile.dev.package.app.debug-assertions=false", "dist`");

    project.write("web/dist/index.html", "1");
    assert_eq!(project.run(RELEASE), ".gitkeep= index.html=1");

    project.set_arguments(r#""$UNSET_FOR_SURE", optional = "debug", debug = "loose""#);
    assert_eq!(project.run(DEBUG), "");
    refused("build --release", "`$UNSET_FOR_SURE` has no value");
}

#[test]
fn names_agree_in_both_profiles_and_only_debug_links_the_resolver() {
    let project = Project::new("");
    project.write(
        "src/main.rs",
        r#"fn main() {
            let assets = bstpak::include_pak!("assets", exclude = ["*.map"], prefix = "p");
            assets.names().for_each(|name| print!("{name} "));
        }"#,
    );
    for name in ["b/c", "b.txt", "b.map", "hollow/"] {
        project.write(&format!("assets/{name}"), "");
    }
    for profile in [DEBUG, RELEASE] {
        assert_eq!(project.run(profile), "p/a p/b.txt p/b/c");
        #[cfg(target_os = "linux")]
        assert_eq!(holds(&project.executable(profile), "ResolverBuilder"), profile == DEBUG);
    }
    project.write("assets/added", "");
    assert_eq!(project.read_through(DEBUG, &[]), "p/a p/added p/b.txt p/b/c");
}

#[test]
fn embedded_never_reads_the_source_folder() {
    let project = Project::new(r#""assets", debug = "embedded""#);
    project.run(DEBUG);
    project.write("assets/a", "edited");
    assert_eq!(project.read_through(DEBUG, &["a"]), "1");
}

#[cfg(target_os = "linux")]
#[test]
fn both_paths_embed_the_same_bytes() {
    let mut project = Project::new("");
    project.write("assets/hollow/", "");
    project.write(
        "src/main.rs",
        r#"fn main() { print!("{:?}", bstpak::include_pak!("assets", align = 64).pak().as_bytes()); }"#,
    );
    let expected = bstpak::Packer::new(project.join("assets")).align(64).into_vec().unwrap();
    let staged_symbol = |project: &Project| {
        let symbols = stdout(Command::new("nm").arg(project.executable(DEBUG)));
        symbols.contains(" BSTPAK_")
    };
    assert_eq!(project.run(DEBUG), format!("{expected:?}"));
    assert!(staged_symbol(&project));
    project.set_variable("BSTPAK_PORTABLE", "1");
    assert_eq!(project.run(DEBUG), format!("{expected:?}"));
    assert!(!staged_symbol(&project));
}

#[test]
fn two_folders_give_identical_release_executables() {
    let [first, second] = ["one/", "another/one/"].map(|root| {
        let project = Project::in_folder(root, r#""assets""#);
        // Enough code for several codegen units, between which the optimiser shares symbols.
        let main = String::from_utf8(project.read(&format!("{root}src/main.rs"))).unwrap();
        project.write(
            &format!("{root}src/main.rs"),
            main.replace("fn main() {", "fn main() { busy::work();")
                + "mod busy { use std::collections::*; pub fn work() {
                       println!(\"{:?}\", std::env::args().zip(0..).collect::<BTreeMap<_, _>>());
                       println!(\"{:?}\", std::env::args().zip(0..).collect::<HashMap<_, _>>());
                   } }",
        );
        project.run(RELEASE);
        std::fs::read(project.executable(RELEASE)).unwrap()
    });
    // Other platforms' linkers stamp their output.
    assert!(first == second || (!cfg!(target_os = "linux") && first.len() == second.len()));
}
