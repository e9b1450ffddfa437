//! No stale asset, and no needless build.

use test_support::assert_mentions;

use crate::project::{DEBUG, Project, RELEASE, holds, succeed};

/// With these bytes first, a digest that multiplies its state by its input gets a product of zero.
pub const ERASING_PREFIX: &[u8] = b"\x08\xc9\xbc\xf3\x67\xe6\x09\x6a";

fn follows_every_change(project: &Project, folder: &str, profile: &str) {
    let at = |name: &str| format!("{folder}/{name}");
    let expect = |listing: &str| {
        assert_eq!(project.run(profile), listing);
        project.assert_fresh(profile);
    };
    expect("a=1");
    project.write(&at("a"), "2");
    expect("a=2");
    project.write(&at("sub/b"), "3");
    expect("a=2 sub/b=3");
    project.rename(&at("sub/b"), &at("sub/c"));
    expect("a=2 sub/c=3");
    project.remove(&at("a"));
    expect("sub/c=3");
    project.remove(folder);
    project.write(&at("bundled"), "4");
    expect("bundled=4");
    assert_eq!(project.staged_archives(profile).len(), 1);
    assert_eq!(project.warnings(&format!("build --profile {profile}")), [""; 0]);
}

#[test]
fn every_change_rebuilds_in_debug() {
    follows_every_change(&Project::new(r#""assets""#), "assets", DEBUG);
}

#[test]
fn every_change_rebuilds_in_release() {
    follows_every_change(&Project::new(r#""assets""#), "assets", RELEASE);
}

#[test]
fn every_change_rebuilds_on_the_portable_path() {
    let mut project = Project::new(r#""assets""#);
    project.set_variable("BSTPAK_PORTABLE", "1");
    follows_every_change(&project, "assets", DEBUG);
}

#[test]
fn every_change_rebuilds_outside_the_crate() {
    let project = Project::in_folder("crate/", r#""../common""#);
    project.write("common/a", "1");
    follows_every_change(&project, "common", DEBUG);
}

#[test]
fn check_follows_names_and_stages_no_data() {
    let project = Project::new("");
    project.write(
        "src/main.rs",
        r#"static A: bstpak::EmbeddedPak = bstpak::include_pak!("assets");
           fn main() { A.read(bstpak::asset!(A, "a")).unwrap(); }"#,
    );
    succeed(&mut project.cargo("check"));
    assert!(project.staged_archives(DEBUG).is_empty());
    project.rename("assets/a", "assets/b");
    assert_mentions(project.failure("check"), &["there is no file `a`"]);
}

#[test]
fn tracking_survives_a_failed_build() {
    let project = Project::new(r#""assets""#);
    assert_eq!(project.run(DEBUG), "a=1");
    project.write("assets/.env", "KEY=1");
    assert_mentions(project.failure("build"), &[".env"]);
    project.rename("assets/.env", "assets/b");
    assert_eq!(project.run(DEBUG), "a=1 b=KEY=1");
    project.write("assets/c", "3");
    assert_eq!(project.run(DEBUG), "a=1 b=KEY=1 c=3");
}

#[test]
fn an_optional_folder_may_come_and_go() {
    let project = Project::new(r#""web/dist", optional = true, include = ["x"]"#);
    // The only parent holds the target folder, so until there is another the crate is never fresh.
    assert_mentions(&project.warnings("build")[0], &["every build", "dist` does not exist"]);
    project.write("web/dist/x", "1");
    project.assert_settles_at("x=1");
    project.remove("web/dist");
    project.assert_settles_at("");
    project.write("web/dist/.gitkeep", "");
    project.assert_settles_at("");
    project.write("web/dist/y", "");
    assert_mentions(project.failure("build"), &["nothing for the `include` pattern `x`"]);

    project.set_arguments(r#""dist", optional = true, track = "files""#);
    project.assert_settles_at("");
}

#[test]
fn an_optional_folder_may_lack_its_variable() {
    let mut project = Project::new(r#""$DIST/", optional = true, debug = "loose""#);
    assert_eq!(project.run(DEBUG), "");
    project.assert_fresh(DEBUG);
    for (value, found) in [("assets", "1"), ("", "NotFound")] {
        project.set_variable("DIST", value);
        succeed(&mut project.cargo("build"));
        assert_eq!(project.read_through(DEBUG, &["a"]), found);
    }
}

#[cfg(unix)]
#[test]
fn a_link_on_the_way_may_be_pointed_elsewhere() {
    let project = Project::in_folder("app/", "");
    for name in ["app/old/a", "app/new/b", "out/c"] {
        project.write(name, "1");
    }
    let point = |link: &str, target: &str| {
        let _ = std::fs::remove_file(project.join(link));
        project.link(link, target);
    };

    // Beside the target folder, such a link is noticed only by compiling every time.
    project.set_arguments(r#""current""#);
    for (target, listing) in [("old", "a=1"), ("new", "b=1"), ("../out", "c=1")] {
        point("app/current", target);
        assert_eq!(project.run(DEBUG), listing);
        assert_eq!(project.warnings("build").len(), usize::from(target != "../out"));
    }
    project.assert_fresh(DEBUG);

    point("app/links/first", "../more/second");
    project.set_arguments(r#""links/first""#);
    for (target, listing) in [("../old", "a=1"), ("../new", "b=1")] {
        point("app/more/second", target);
        assert_eq!(project.run(DEBUG), listing);
        project.assert_fresh(DEBUG);
    }
}

#[test]
fn a_changed_variable_rebuilds() {
    let mut project = Project::new(r#""themes/$THEME", mtime = true"#);
    for theme in ["dark", "light"] {
        project.write(&format!("themes/{theme}/name"), theme);
    }
    for theme in ["dark", "light"] {
        project.set_variable("THEME", theme);
        assert_eq!(project.run(DEBUG), format!("name={theme}"));
    }
    project.set_variable("SOURCE_DATE_EPOCH", "1000");
    project.run(DEBUG);
    let archive = std::fs::read(&project.staged_archives(DEBUG)[0]).unwrap();
    assert_eq!(bstpak::Pak::from_bytes(&archive).unwrap().get("name").unwrap().mtime(), Some(1000));

    // The format writes this time as it writes none.
    project.set_variable("SOURCE_DATE_EPOCH", "0");
    project.write(
        "src/main.rs",
        r#"fn main() {
            let dated = bstpak::include_pak!("assets", mtime = true, debug = "embedded");
            let time = dated.resolver().metadata("a").unwrap().modified().unwrap();
            print!("{:?}", time.duration_since(std::time::UNIX_EPOCH));
        }"#,
    );
    assert_eq!(project.run(DEBUG), "Ok(0ns)");
}

#[cfg(unix)]
#[test]
fn a_code_edit_reuses_the_archive_but_no_disguised_edit_gets_past() {
    use std::os::unix::fs::MetadataExt;
    use std::time::Duration;

    let project = Project::new(r#""assets""#);
    // Files that end in their own CRC all have the same one.
    let write_sealed = |text: &str| {
        let path = project.write(
            "assets/a",
            [text.as_bytes(), &crc32fast::hash(text.as_bytes()).to_le_bytes()].concat(),
        );
        test_support::set_modified(&path, std::time::UNIX_EPOCH);
    };
    let staged_at = || {
        project.staged_archives(DEBUG)[0].metadata().map(|m| (m.ctime(), m.ctime_nsec())).unwrap()
    };
    write_sealed("old");
    // A file is not trusted to be unchanged until it has settled.
    std::thread::sleep(Duration::from_millis(200));
    assert_mentions(project.run(DEBUG), &["a=old"]);
    let first = staged_at();
    project.set_arguments(r#""assets""#);
    assert_mentions(project.run(DEBUG), &["a=old"]);
    assert_eq!(staged_at(), first);

    for text in ["new", "end"] {
        write_sealed(text);
        project.set_arguments(r#""assets""#);
        assert_mentions(project.run(DEBUG), &[&format!("a={text}")]);
    }
}

#[test]
fn no_contents_hide_an_edit() {
    let project = Project::new(r#""assets""#);
    for tail in ["11111111", "22222222"] {
        project.write("assets/a", [ERASING_PREFIX, tail.as_bytes()].concat());
        assert_mentions(project.run(DEBUG), &[tail]);
    }
}

#[cfg(unix)]
#[test]
fn unchanged_files_are_copied_from_the_last_archive() {
    let project = Project::new(r#""assets""#);
    project.write("assets/steady", "original");
    // A file is not trusted to be unchanged until it has settled.
    std::thread::sleep(std::time::Duration::from_millis(200));
    project.run(DEBUG);

    // Mark the archive's copy, in a way that the macro cannot see.
    let archive = &project.staged_archives(DEBUG)[0];
    let date = archive.metadata().unwrap().modified().unwrap();
    let mut bytes = std::fs::read(archive).unwrap();
    let at = bytes.windows(8).position(|window| window == b"original").unwrap();
    bytes[at] = b'O';
    std::fs::write(archive, bytes).unwrap();
    std::fs::File::open(archive).unwrap().set_modified(date).unwrap();

    project.write("assets/added", "2");
    assert_eq!(project.run(DEBUG), "a=1 added=2 steady=Original");
    // Once it is touched, it is compared.
    project.write("assets/steady", "original");
    project.run(DEBUG);
    assert!(holds(&project.staged_archives(DEBUG)[0], "original"));
}

#[test]
fn a_code_edit_reuses_the_object_that_holds_the_archive() {
    const SIZE: usize = 8 << 20;
    let project = Project::new(r#""assets""#);
    project.write("assets/large", vec![7; SIZE]);
    // The compiler links a reused object into each new session's folder, which keeps its date.
    let assembled_at = || {
        let objects = project.outputs(DEBUG).into_iter().filter(|path| {
            path.starts_with(project.join("target/debug/incremental"))
                && path.extension().is_some_and(|extension| extension == "o")
        });
        let objects = objects.map(|path| path.metadata().unwrap());
        let large = objects.filter(|object| object.len() > SIZE as u64);
        large.map(|object| object.modified().unwrap()).max().unwrap()
    };
    succeed(&mut project.cargo("build"));
    let first = assembled_at();

    let main = String::from_utf8(project.read("src/main.rs")).unwrap();
    project.write("src/main.rs", main.replace("fn main() {", r#"fn main() { print!("edited ");"#));
    succeed(&mut project.cargo("build"));
    assert_eq!(project.read_through(DEBUG, &["a"]), "edited 1");
    assert_eq!(assembled_at(), first);

    project.write("assets/a", "2");
    succeed(&mut project.cargo("build"));
    assert_ne!(assembled_at(), first);
}

#[test]
fn repacking_from_the_last_archive_gives_the_bytes_of_a_fresh_one() {
    let project = Project::new(r#""assets""#);
    let mut large = vec![7; 256 << 10];
    for name in ["assets/large", "assets/steady"] {
        project.write(name, &large);
    }
    for at in [None, Some(large.len() - 1), Some(0)] {
        if let Some(at) = at {
            large[at] += 1;
            project.write("assets/large", &large);
        }
        succeed(&mut project.cargo("build"));
        let staged = std::fs::read(&project.staged_archives(DEBUG)[0]).unwrap();
        assert!(staged == bstpak::Packer::new(project.join("assets")).into_vec().unwrap());
    }
}

#[test]
fn cleaning_removes_the_staging_folder_and_spares_the_assets() {
    let project = Project::new(r#""assets""#);
    project.run(DEBUG);
    succeed(&mut project.cargo("clean --package app"));
    assert!(project.staged_archives(DEBUG).is_empty());
    project.run(DEBUG);
    succeed(&mut project.cargo("clean"));
    assert_eq!(project.read("assets/a"), b"1");
}

#[test]
fn without_a_staging_folder_every_build_compiles() {
    let project = Project::new(r#""assets""#);
    project.run(DEBUG);
    let staging = project.staged_archives(DEBUG)[0].ancestors().nth(2).unwrap().to_owned();
    std::fs::remove_dir_all(&staging).unwrap();
    std::fs::write(&staging, "in the way").unwrap();
    for (name, listing) in [("assets/a", "a=2"), ("assets/b", "a=2 b=2")] {
        project.write(name, "2");
        assert_eq!(project.run(DEBUG), listing);
    }
    assert_mentions(&project.warnings("build")[0], &["cargo::rerun-if-changed=assets"]);
}
