//! One suite of reading calls, run on the static in each kind of build and on a resolver.

use crate::project::{DEBUG, Project, RELEASE, holds, stdout};

const SUITE: &str = include_str!("reading/suite.rs");

/// A message that every program with a resolver holds.
pub const RESOLVER_ONLY: &str = "the resolver has no layers";

fn project() -> Project {
    let project = Project::new(r#""assets""#);
    project.remove("assets/a");
    for (name, contents) in [
        ("10_c.sql", &b"ten"[..]),
        ("2_b.sql", b"two"),
        ("a.txt", b"\xef\xbb\xbfone\r\n"),
        ("a.txt~", b"clutter"),
        ("raw.bin", b"\xff\xfe\0"),
        ("sub/b.txt", b"bee"),
        ("sub/caf\u{e9}.txt", b"coffee"),
        ("sub/empty/", b""),
        ("x.map", b"excluded"),
    ] {
        project.write(&format!("assets/{name}"), contents);
    }
    project
}

#[test]
fn every_call_gives_the_same_answer_in_every_build() {
    let project = project();
    project.write("src/main.rs", SUITE);
    for profile in [DEBUG, RELEASE] {
        assert_eq!(project.run(profile), "ok");
    }
    project.remove("assets");
    assert_eq!(project.read_through(DEBUG, &["without the folder"]), "ok");
}

#[test]
fn every_call_sees_what_happens_to_the_folder_while_a_debug_build_runs() {
    let project = project();
    project.write("src/main.rs", include_str!("reading/edits.rs"));
    assert_eq!(project.run(DEBUG), "ok");
}

#[test]
fn text_and_iteration_do_not_link_the_resolver_in_a_release() {
    let project = project();
    for (assets, has_resolver) in [("ASSETS", false), ("ASSETS.with_overrides(\"x\")", true)] {
        let main = format!(
            r#"static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
            fn main() {{
                let assets = {assets};
                print!("{{}} {{}}", assets.read_text("2_b.sql").unwrap(), assets.iter().count());
            }}"#
        );
        project.write("src/main.rs", main);
        assert_eq!(stdout(&mut project.cargo("run --release")), "two 7");
        assert_eq!(holds(&project.executable(RELEASE), RESOLVER_ONLY), has_resolver);
    }
}
