//! Archives too large to link. The files are sparse, which Windows' are not by default.

#![cfg(all(unix, target_arch = "x86_64"))]

use std::fs::File;
use std::os::unix::fs::FileExt;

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
