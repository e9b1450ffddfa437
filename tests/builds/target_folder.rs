//! What the macro leaves in the target folder, and asset folders that lead to it.

use std::fs;
use std::time::SystemTime;

use test_support::assert_mentions;

use crate::project::{DEBUG, Project};

/// If this fails, Cargo has stopped splitting its list of dependencies at an em space. Assets are
/// still never stale, but every build compiles.
#[test]
fn cargo_reads_a_stamp_as_two_dependencies() {
    let project = Project::new(r#""assets""#);
    let started = SystemTime::now();
    project.run(DEBUG);
    let listed = String::from_utf8(project.read("target/debug/app.d")).unwrap();
    assert!(!listed.contains('\u{2003}'), "{listed}");
    assert!(listed.split_whitespace().any(|path| path.ends_with("assets")), "{listed}");

    // Such a Cargo would go by this file, which must look newer than the build.
    let whole = project.outputs(DEBUG).into_iter().find(|it| it.ends_with("stamp\u{2003}assets"));
    assert!(whole.unwrap().metadata().unwrap().modified().unwrap() > started);
}

/// Version 0.1.0 left links to the assets in its staging folders. None may be written through or
/// emptied, whatever it is called.
#[cfg(unix)]
#[test]
fn a_link_in_the_staging_folder_is_never_followed() {
    let project = Project::new(r#""assets""#);
    project.write("precious/file", "mine");
    project.run(DEBUG);
    for target in ["precious", "precious/file"] {
        let archive = project.staged_archives(DEBUG).remove(0);
        let staging = archive.parent().unwrap();
        let mut links: Vec<_> =
            fs::read_dir(staging).unwrap().map(|it| it.unwrap().path()).collect();
        links.extend(["folder", "path", "anchor-2e", "partial"].map(|name| staging.join(name)));
        fs::remove_dir_all(staging).unwrap();
        fs::create_dir(staging).unwrap();
        for link in &links {
            std::os::unix::fs::symlink(project.join(target), link).unwrap();
        }

        project.write("assets/a", target);
        assert_eq!(project.run(DEBUG), format!("a={target}"));
        assert_eq!(fs::read_dir(project.join("precious")).unwrap().count(), 1);
        assert_eq!(project.read("precious/file"), b"mine");
        links.iter().filter(|it| it.is_symlink()).for_each(|it| fs::remove_file(it).unwrap());
    }
}

/// `find target | xargs rm -rf` splits names at spaces, and would take `game src` for `src`.
#[test]
fn no_name_in_the_target_folder_has_a_space_or_repeats_the_projects_path() {
    let project = Project::in_folder("telltale/game src/", r#""../old  src/my assets""#);
    for contents in ["1", "2"] {
        project.write("telltale/old  src/my assets/a", contents);
        assert_eq!(project.run(DEBUG), format!("a={contents}"));
        project.assert_fresh(DEBUG);
    }
    for output in project.outputs(DEBUG) {
        let name =
            output.strip_prefix(project.join("telltale/game src")).unwrap().to_str().unwrap();
        assert!(!name.contains(' ') && (cfg!(windows) || !name.contains("telltale")), "{name}");
    }
}

#[test]
fn a_folder_that_holds_the_target_folder_compiles_every_time() {
    let arguments = r#"".", include = ["*.txt"]"#;
    let mut project = Project::new(arguments);
    project.write("a.txt", "1");
    let [warning] = &*project.warnings("build") else { panic!() };
    assert_mentions(warning, &["every build will", "target` leads to", r#"`track = "files"`"#]);
    project.write("b.txt", "2");
    assert_eq!(project.run(DEBUG), "a.txt=1 b.txt=2");

    // The finished program still lands in `target`.
    let elsewhere = test_support::Tree::empty();
    fs::rename(project.join("target"), elsewhere.join("build")).unwrap();
    project.set_variable("CARGO_BUILD_BUILD_DIR", elsewhere.join("build").to_str().unwrap());
    project.remove("a.txt");
    assert_eq!(project.run(DEBUG), "b.txt=2");
    assert_eq!(project.warnings("build").len(), 1);

    project.set_arguments(&format!(r#"{arguments}, track = "files""#));
    assert_eq!(project.warnings("build"), [""; 0]);
    project.assert_fresh(DEBUG);
    project.write("b.txt", "3");
    assert_eq!(project.run(DEBUG), "b.txt=3");
}

#[cfg(unix)]
#[test]
fn an_excluded_folder_may_link_back_to_the_project() {
    let project = Project::new(r#""assets", exclude = ["node_modules", "tool"]"#);
    // Neither a link to the folder itself nor another project's output is in the way.
    project.link("assets/node_modules/own", "..");
    project.write("assets/tool/Cargo.toml", "");
    project.write("assets/tool/target/debug/.cargo-lock", "");
    assert_eq!(project.warnings("build"), [""; 0]);
    project.assert_fresh(DEBUG);

    project.link("assets/node_modules/@scope/app", "../../..");
    assert_mentions(&project.warnings("build")[0], &["node_modules` leads to"]);
    project.write("assets/b", "2");
    assert_eq!(project.run(DEBUG), "a=1 b=2");
}
