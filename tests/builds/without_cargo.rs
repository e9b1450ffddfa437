//! rustc driven by hand, as make and Bazel do.

use std::process::Command;

use test_support::assert_mentions;

use crate::project::{Project, stdout, warnings};

#[test]
fn libraries_stand_alone_and_do_not_clash() {
    let project = Project::new("");
    // Link-time optimisation needs bitcode in every crate.
    stdout(project.cargo("build --package bstpak").env("CARGO_PROFILE_DEV_LTO", "thin"));
    let rustc = |arguments: &str| {
        let mut command = Command::new("rustc");
        command.current_dir(project.path()).env("CARGO_MANIFEST_DIR", project.path());
        command.args(["--edition=2024", "-Dwarnings", "-Ldependency=target/debug/deps"]);
        command.args(["--extern=bstpak=target/debug/libbstpak.rlib", "--out-dir=out"]);
        command.args(arguments.split(' '));
        command
    };
    project.write(
        "art.rs",
        r#"pub fn a() -> &'static [u8] { bstpak::include_pak!("assets").pak().get("a").unwrap().bytes() }"#,
    );
    project.write("main.rs", r#"fn main() { print!("{:?}{:?}", one::a(), two::a()); }"#);

    for (library, program) in
        [("-Cembed-bitcode=no", "-Clto=off"), ("-Cembed-bitcode=yes", "-Clto")]
    {
        for name in ["one", "two"] {
            let said = warnings(&mut rustc(&format!(
                "art.rs --crate-name art --crate-type lib --emit=link,dep-info {library} \
                 --codegen metadata={name} --codegen extra-filename=-{name}"
            )));
            assert_mentions(&said[0], &["not run by Cargo"]);
            let listed = String::from_utf8(project.read(&format!("out/art-{name}.d"))).unwrap();
            assert_mentions(listed.replace('\\', "/"), &["assets/a"]);
            project.remove(&format!("out/art-{name}.pak.d"));
        }
        let externs = "--extern=one=out/libart-one.rlib --extern=two=out/libart-two.rlib";
        stdout(&mut rustc(&format!("main.rs {externs} {program}")));
        assert_eq!(stdout(&mut Command::new(project.join("out/main"))), "[49][49]");
    }
}
