//! Archives too large to link. The files are sparse, which Windows' are not by default.

#![cfg(all(unix, target_arch = "x86_64"))]

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, succeed};

fn sparse(project: &Project, name: &str, mebibytes: u64, last: u8) {
    let file = File::create(project.write(name, "")).unwrap();
    file.write_all_at(&[last], (mebibytes << 20) - 1).unwrap();
}

#[test]
fn too_much_is_one_error_before_anything_is_written() {
    let project = Project::new(r#""assets""#);
    let refused = |parts: &[&str]| {
        let log = project.failure("build");
        assert_mentions(&log, &["2 GiB", "pack file", "due to 1 previous error"]);
        assert_mentions(&log, parts);
        assert!(project.staged_archives(DEBUG).is_empty());
    };
    sparse(&project, "assets/film", 2253, 0);
    refused(&["`film` (2.2 GiB), `a` (1 B)"]);
    sparse(&project, "assets/film", 1100, 0);
    sparse(&project, "assets/sequel", 1100, 1);
    refused(&["`film` (1.1 GiB)", "`sequel` (1.1 GiB)"]);
}

/// The crate does without `core`, so that none of these targets has to be installed.
#[test]
fn aarch64_has_a_higher_limit_except_for_apple_and_windows() {
    const LIBRARY: &str = r#"
        #![feature(no_core, rustc_attrs)]
        #![no_core]
        extern crate self as core;
        #[rustc_builtin_macro] #[macro_export] macro_rules! compile_error { () => {} }
        const _: () = pak_macros::__include_pak!([crate] "assets");"#;

    let project = Project::new(r#""assets""#);
    succeed(&mut project.cargo("build --package pak-macros"));
    let is_macro = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == "libpak_macros");
    let is_library = |path: &PathBuf| path.extension().is_some_and(|extension| extension != "d");
    let macros = project.outputs(DEBUG).into_iter().filter(is_macro).find(is_library).unwrap();
    project.write("lib.rs", LIBRARY);
    sparse(&project, "assets/film", 4200, 0);
    for (target, limit) in [
        ("aarch64-unknown-linux-gnu", "less than 4 GiB"),
        ("aarch64-apple-darwin", "less than 2 GiB"),
        ("aarch64-pc-windows-msvc", "less than 2 GiB"),
    ] {
        let mut rustc = project.command("rustc");
        rustc.env("RUSTC_BOOTSTRAP", "1").env("CARGO_MANIFEST_DIR", project.path());
        rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--target", target]);
        rustc.arg(format!("--extern=pak_macros={}", macros.display()));
        assert_mentions(String::from_utf8(rustc.output().unwrap().stderr).unwrap(), &[limit]);
    }
}

#[test]
fn identical_files_count_once() {
    let project = Project::new(r#""assets""#);
    sparse(&project, "assets/tile", 1, 0);
    for copy in 0..2100 {
        project.link(&format!("assets/copies/{copy}"), "../tile");
    }
    succeed(&mut project.cargo("build"));
    assert!(project.executable(DEBUG).metadata().unwrap().len() < 100 << 20);
}
