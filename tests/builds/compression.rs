//! `compress`, and the reuse of compressed files. Few projects are made, as each has a codec to compile.

use std::fs;

use test_support::{assert_mentions, set_modified};

use crate::project::{CHECKOUT, DEBUG, Project, RELEASE, holds, succeed, workspace};
use crate::rebuilds::ERASING_PREFIX;

const ARGUMENTS: &str = r#""assets", compress = "deflate", store = ["raw"]"#;

/// `manifest`, with the feature turned on.
pub fn with_deflate(manifest: String) -> String {
    manifest.replace("bstpak.path", "bstpak.features = ['deflate']\nbstpak.path")
}

fn verse(word: &str) -> String {
    format!("{word},").repeat(40)
}

#[test]
fn only_a_release_build_compresses_and_it_is_never_stale() {
    let project = Project::new(ARGUMENTS);
    project.write("Cargo.toml", with_deflate(workspace("app", "")));
    project.write("assets/raw", verse("stored"));
    let shows = |profile, word| {
        assert_eq!(project.run(profile), format!("a={} raw={}", verse(word), verse("stored")));
    };

    project.write("assets/a", verse("first"));
    succeed(&mut project.cargo("check --release"));
    shows(DEBUG, "first");
    assert!(holds(&project.executable(DEBUG), &verse("first")));
    assert!(project.staged_archives(RELEASE).is_empty());

    shows(RELEASE, "first");
    project.assert_fresh(RELEASE);
    assert!(!holds(&project.executable(RELEASE), "first,first,"));
    assert!(holds(&project.executable(RELEASE), &verse("stored")));
    assert_eq!(project.read_through(RELEASE, &["a", "b"]), verse("first") + " NotFound");

    // A file that is written again with the same bytes leaves the archive alone. A second link to
    // the archive shows whether it is still the same file.
    let link = project.join("link");
    fs::hard_link(&project.staged_archives(RELEASE)[0], &link).unwrap();
    project.write("assets/a", verse("first"));
    shows(RELEASE, "first");
    fs::write(&link, "").unwrap();
    assert_eq!(project.staged_archives(RELEASE)[0].metadata().unwrap().len(), 0);

    // A weak digest would take these two for the same file.
    for tail in ["11111111", "22222222"] {
        let contents = [ERASING_PREFIX, tail.as_bytes(), &[0; 99]].concat();
        project.write("assets/a", contents);
        assert_mentions(project.run(RELEASE), &[tail]);
    }
    project.write("assets/a", verse("first"));
    shows(RELEASE, "first");

    // As if within the same second: the size and the modification time are as they were.
    let modified = project.join("assets/a").metadata().unwrap().modified().unwrap();
    let edited = project.write("assets/a", verse("other"));
    set_modified(&edited, modified);
    project.set_arguments(ARGUMENTS);
    shows(RELEASE, "other");

    let [archive] = &project.staged_archives(RELEASE)[..] else { panic!("not one archive") };
    let sound = fs::read(archive).unwrap();
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes[36] ^= 1, |bytes| bytes.truncate(36)];
    for damage in damages {
        let mut bytes = sound.clone();
        damage(&mut bytes);
        fs::write(archive, bytes).unwrap();
        project.set_arguments(ARGUMENTS);
        shows(RELEASE, "other");
        assert_eq!(fs::read(archive).unwrap(), sound);
    }

    let ledger = archive.with_file_name("ledger");
    let mut bytes = fs::read(&ledger).unwrap();
    bytes[8] ^= 0x10;
    fs::write(ledger, bytes).unwrap();
    project.set_arguments(ARGUMENTS);
    shows(RELEASE, "other");

    if cfg!(all(unix, target_arch = "x86_64")) {
        let film = fs::File::create(project.join("assets/film.mp4")).unwrap();
        film.set_len(2200 << 20).unwrap();
        assert_mentions(project.failure("build --release"), &["`film.mp4` (2.1 GiB)"]);
        assert_eq!(fs::read(archive).unwrap(), sound, "the film was packed first");
        project.remove("assets/film.mp4");
    }

    let generate = r#"fn main() {
        let folder = std::env::var("OUT_DIR").unwrap() + "/made";
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy("assets/a", folder + "/a").unwrap();
    }"#;
    project.write("build.rs", generate);
    project
        .set_arguments(r#""$OUT_DIR/made", compress = "deflate", level = 9, debug = "embedded""#);
    for word in ["third", "again"] {
        project.write("assets/a", verse(word));
        assert_eq!(project.run(DEBUG), format!("a={}", verse(word)));
        assert!(!holds(&project.executable(DEBUG), &verse(word)));
    }

    project.set_arguments(r#""assets", compress = "deflate", level = 10"#);
    assert_mentions(project.failure("check"), &["from 1 to 9, not 10", "1 previous error"]);

    // Now only the macro has the feature, and the library has not even `std`.
    let host =
        format!("[build-dependencies]\nbstpak = {{ path = '{CHECKOUT}', features = ['deflate'] }}");
    let manifest = workspace("app", &format!("bstpak.default-features = false\n{host}"));
    project.write("Cargo.toml", manifest);
    let item = format!("static A: bstpak::EmbeddedPak = bstpak::include_pak!({ARGUMENTS});");
    project.write("src/main.rs", item + "fn main() { A.pak(); }");
    assert_mentions(project.failure("check"), &[r#"`features = ["deflate"]`"#, "1 previous error"]);
}

#[test]
fn without_the_feature_a_compressed_file_names_it() {
    let project = Project::new("");
    let manifest = workspace("app", "");
    project.write(
        "Cargo.toml",
        manifest.replace("bstpak.path", "bstpak.features = ['packs']\nbstpak.path"),
    );
    project.write("v2.pak", include_bytes!("../golden/v2.pak"));
    project.write(
        "src/main.rs",
        r#"fn main() {
            let assets = bstpak::Resolver::builder().mount(bstpak::Mount::path("v2.pak")).build().unwrap();
            let mut reader = assets.open("twin.txt").unwrap();
            println!("{}", assets.read("bin/run.sh").unwrap_err());
            println!("{}", std::io::Read::read(&mut reader, &mut [0]).unwrap_err());
            let stored = reader.stored().unwrap().1.metadata().size();
            println!("{} and {stored}", assets.read("plain.txt").unwrap().len());
        }"#,
    );
    assert_mentions(
        project.run(DEBUG),
        &["`bin/run.sh` in", "`deflate` feature", "`twin.txt` in", "`zstd` feature", "60 and 22"],
    );
}
