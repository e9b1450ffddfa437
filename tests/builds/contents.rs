//! What may not be embedded unasked: secrets, what git leaves in place of a file, and nothing at all.

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, RELEASE, holds, stdout, succeed};

const KEY: &str = "-----BEGIN PRIVATE KEY-----\nAAAA\n";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

#[test]
fn one_error_names_every_suspect_file() {
    let project = Project::new(r#""assets""#);
    project.write("shared/LICENSE", "");
    project.write("assets/.env.production", "PASSWORD=hunter2");
    project.write("assets/tls.pem", KEY);
    project.write("assets/wall.png", POINTER);
    project.write("assets/LICENSE", "../shared/LICENSE");
    for command in ["build", "build --release"] {
        let log = project.failure(command);
        assert_mentions(&log, &[".env.production`", "tls.pem`", "wall.png`", "LICENSE`"]);
        assert_mentions(&log, &["git lfs pull", "core.symlinks", "due to 1 previous error"]);
    }
    assert!(project.staged_archives(DEBUG).is_empty());

    // These open no asset, so they go by names.
    assert_mentions(project.failure("check"), &[".env.production`"]);
    project.set_arguments(r#""assets", debug = "loose""#);
    assert_mentions(project.failure("build"), &[".env.production`"]);

    project.set_arguments(r#""assets", exclude = [".env.*"], keep = ["*.p??", "LICENSE"]"#);
    assert_mentions(project.run(DEBUG), &[KEY, POINTER.trim(), "../shared/LICENSE"]);
    assert!(!holds(&project.executable(DEBUG), "hunter2"));
}

#[test]
fn an_exclude_that_leaves_in_what_rust_embed_would_leave_out_is_refused() {
    let project = Project::new(r#""assets", exclude = ["js/*.map"], prefix = "static""#);
    for name in ["app.js", "app.map", "vendor/a.map", "vendor/b.map"] {
        project.write(&format!("assets/js/{name}"), "1");
    }
    let log = project.failure("check");
    assert_mentions(&log, &["`js/vendor/a.map` and 1 more", "`js/**/*.map`", "`/js/*.map`"]);
    assert_mentions(&log, &["due to 1 previous error"]);

    project.set_arguments(r#""assets", exclude = ["js/**/*.map"]"#);
    assert_eq!(project.run(DEBUG), "a=1 js/app.js=1");
    project.set_arguments(r#""assets", exclude = ["/js/*.map"]"#);
    assert_eq!(project.run(DEBUG), "a=1 js/app.js=1 js/vendor/a.map=1 js/vendor/b.map=1");
}

#[test]
fn reusing_the_staged_archive_lets_nothing_in() {
    let project = Project::new(r#""assets", keep = ["tls.pem"]"#);
    project.write("assets/tls.pem", KEY);
    project.write("assets/link", "../later");
    // A file is not trusted to be unchanged until it has settled.
    std::thread::sleep(std::time::Duration::from_millis(200));
    succeed(&mut project.cargo("build"));

    project.write("later", "");
    project.set_arguments(r#""assets""#);
    for _ in 0..2 {
        assert_mentions(project.failure("build"), &["tls.pem`", "link`"]);
    }
}

#[test]
fn an_asset_folder_that_git_wrote_as_text_gets_the_cure_for_that() {
    let project = Project::in_folder("app/", "");
    project.write("shared/icons/a", "");
    project.write("app/link", "../shared");
    for arguments in [r#""link""#, r#""link/icons""#, r#""link/icons", optional = true"#] {
        project.set_arguments(arguments);
        assert_mentions(project.failure("check"), &["link` is a symbolic link", "core.symlinks"]);
    }
}

#[test]
fn fixtures_may_be_secrets_but_not_pointers() {
    let project = Project::new("");
    let tests = r#"bstpak::test_each!(t, "assets"); fn t(_: bstpak::Entry, _: bstpak::Pak) {}"#;
    project.write("src/main.rs", format!("fn main() {{}} {tests}"));
    project.write("assets/.env", "");
    project.write("assets/tls.pem", KEY);
    assert_mentions(stdout(&mut project.cargo("test")), &["3 passed"]);
    project.write("assets/wall.png", POINTER);
    assert_mentions(project.failure("test"), &["git lfs pull"]);
}

#[test]
fn a_release_needs_more_than_placeholders() {
    let project = Project::new(r#""dist""#);
    for name in ["hollow/", ".gitkeep", "sub/.gitignore", ".nojekyll"] {
        project.write(&format!("dist/{name}"), if name.contains(".git") { "*" } else { "" });
        let log = project.failure("build --release");
        assert_mentions(log, &["dist` has no file to embed", "`optional = true`", "1 previous"]);
    }
    succeed(&mut project.cargo("build"));
    succeed(&mut project.cargo("check --release"));

    project.set_arguments(r#""dist", optional = true"#);
    succeed(&mut project.cargo("build --release"));
    project.set_arguments(r#""dist""#);
    project.write("dist/.bashrc", "1");
    assert_mentions(project.run(RELEASE), &[".bashrc=1"]);
}

/// Cargo would want bstpak from a registry, so this is the package as `cargo publish` unpacks it.
#[test]
fn a_packaged_crate_needs_its_files_even_in_a_debug_build() {
    let project = Project::in_folder("app/", r#""../shared""#);
    project.write("app/Cargo.toml.orig", "");
    let log = project.failure("check");
    assert_mentions(&log, &["shared` does not exist", "outside the package"]);
    assert!(!log.contains("optional"), "{log}");

    project.set_arguments(r#""dist", optional = "debug""#);
    assert_mentions(project.failure("build"), &["dist` does not exist", "`package.include`"]);
    project.write("app/dist/.gitkeep", "");
    for options in ["", r#"optional = "debug", debug = "loose""#] {
        project.set_arguments(&format!(r#""dist", {options}"#));
        assert_mentions(project.failure("build"), &["no file to embed", "`package.include`"]);
    }

    project.write("app/Cargo.toml.orig", "<<<<<<< HEAD");
    succeed(&mut project.cargo("build"));
    project.write("app/Cargo.toml.orig", "");
    project.set_arguments(r#""dist", optional = true"#);
    succeed(&mut project.cargo("build"));
}

/// A checkout from git has Cargo's mark, and is compiled with its lints capped.
#[test]
fn a_git_dependency_needs_its_files_too() {
    let project = Project::new(r#""dist", optional = "debug""#);
    project.write(".cargo-ok", "");
    assert_mentions(project.failure("rustc -- --cap-lints allow"), &["build that folder first"]);
}
