//! Builds through the first sccache on the path. CI runs this with an old release and the newest.

use std::process::Command;

use crate::compression::with_deflate;
use crate::project::{Project, RELEASE, package, stdout, succeed, workspace};

fn survives_sccache(variables: &[(&str, &str)], compress: bool) {
    // sccache caches libraries only. Cargo lists this one's folder after its dependencies'.
    let mut project = Project::new("");
    project.write("Cargo.toml", workspace("app", "sprites.path = 'sprites'"));
    let (mut manifest, mut option) = (package("sprites", "1.0.0", ""), "");
    if compress {
        (manifest, option) = (with_deflate(manifest), r#"compress = "deflate""#);
    }
    project.write("sprites/Cargo.toml", manifest);
    project.write(
        "sprites/src/lib.rs",
        format!(
            r#"pub static A: bstpak::EmbeddedPak = bstpak::include_pak!("../assets", {option});"#
        ),
    );
    project.write(
        "src/main.rs",
        r#"fn main() { for f in sprites::A.pak().files() { print!("{}", &f.as_str().unwrap()[99..]); } }"#,
    );
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
        .to_string();
    project.set_variable("RUSTC_WRAPPER", "sccache");
    project.set_variable("SCCACHE_DIR", project.join("cache").to_str().unwrap());
    project.set_variable("SCCACHE_SERVER_PORT", &port);
    project.set_variable("SCCACHE_IDLE_TIMEOUT", "60");
    for (name, value) in variables {
        project.set_variable(name, value);
    }

    // Going back to `1` is a cache hit, and the edit after a hit must still be noticed.
    for (name, contents, expected) in
        [("a", "1", "1"), ("a", "2", "2"), ("a", "1", "1"), ("a", "3", "3"), ("b", "4", "34")]
    {
        project.write(&format!("assets/{name}"), contents.repeat(100));
        assert_eq!(project.run(RELEASE), expected);
        project.assert_fresh(RELEASE);
    }
    succeed(&mut project.cargo("check"));
    assert!(
        !String::from_utf8_lossy(&succeed(&mut project.cargo("check")).stderr).contains("Checking")
    );

    let stats =
        stdout(Command::new("sccache").arg("--stop-server").env("SCCACHE_SERVER_PORT", port));
    assert!(stats.contains("Cache hits (Rust)"), "{stats}");
}

#[test]
#[ignore = "needs sccache; .ci/run installs it and runs this"]
fn sccache_serves_nothing_stale() {
    for portable in ["0", "1"] {
        survives_sccache(&[("BSTPAK_PORTABLE", portable)], false);
    }
    survives_sccache(&[], true);
    // In this layout each crate has an output folder of its own.
    survives_sccache(
        &[("RUSTC_BOOTSTRAP", "1"), ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true")],
        false,
    );
}
