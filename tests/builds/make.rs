//! Cargo driven by make and Ninja, with the rules that the manual gives.

use std::process::Command;

use crate::project::{Project, stdout, succeed};

const MANUAL: &str = include_str!("../../docs/embedding.md");

fn follows_the_assets(tool: &str, file_name: &str) {
    let project = Project::new(r#""assets""#);
    let (_, rest) = MANUAL.split_once(&format!("```{tool}\n")).unwrap();
    project.write(file_name, rest.split_once("```").unwrap().0);
    let copy = project.join("dist/app");
    let build = || {
        succeed(&mut project.command(tool));
        (stdout(&mut Command::new(&copy)), copy.metadata().unwrap().modified().unwrap())
    };
    build();
    for (name, listing) in [("assets/a", "a=2"), ("assets/deep/b", "a=2 deep/b=2")] {
        project.write(name, "2");
        let built = build();
        assert_eq!(built.0, listing);
        assert_eq!(build(), built, "the step after Cargo ran again");
    }
}

#[test]
#[ignore = "needs make; .ci/build-tools installs it and runs this"]
fn make_follows_the_assets() {
    follows_the_assets("make", "Makefile");
}

#[test]
#[ignore = "needs Ninja; .ci/build-tools installs it and runs this"]
fn ninja_follows_the_assets() {
    follows_the_assets("ninja", "build.ninja");
}
