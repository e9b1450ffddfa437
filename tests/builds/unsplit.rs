//! An imitation of a Cargo that does not split its list of dependencies at wide spaces, and so
//! takes a stamp for one ordinary file.

use crate::project::{CHECKOUT, DEBUG, Project, succeed, workspace};

/// Runs rustc, and then gives each stamp in its list a name that Cargo reads whole.
const WRAPPER: &str = r#"
use std::{env, fs, path::Path, process};

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    let status = process::Command::new(&args[0]).args(&args[1..]).status().unwrap();
    let after = |flag| args.iter().skip_while(|arg| *arg != flag).nth(1);
    if let (Some(folder), Some(name)) = (after("--out-dir"), after("--crate-name")) {
        let suffix = args.iter().find_map(|arg| arg.strip_prefix("extra-filename="));
        let list = Path::new(folder).join(format!("{name}{}.d", suffix.unwrap_or("")));
        let text = fs::read_to_string(&list).unwrap();
        let mut rewritten = text.clone();
        let words = text.lines().next().unwrap().split(' ');
        for (number, stamp) in words.filter(|word| word.contains('\u{2003}')).enumerate() {
            let link = list.with_extension(format!("stamp{number}"));
            let _ = fs::remove_file(&link);
            fs::hard_link(stamp, &link).unwrap();
            rewritten = rewritten.replace(stamp, link.to_str().unwrap());
        }
        fs::write(list, rewritten).unwrap();
    }
    process::exit(status.code().unwrap());
}"#;

/// Goes through every case in `project`, which is in `app/` and has its first asset.
pub fn is_never_stale_and_can_settle(project: &mut Project) {
    project.write("wrapper.rs", WRAPPER);
    succeed(project.command("rustc").args(["../wrapper.rs", "--edition=2024", "--out-dir=.."]));
    project.set_variable("RUSTC_WRAPPER", project.join("wrapper").to_str().unwrap());

    project.set_arguments(r#""assets""#);
    assert_eq!(project.run(DEBUG), "a=1");
    project.assert_compiles_again(DEBUG);
    project.write("app/assets/b", "2");
    assert_eq!(project.run(DEBUG), "a=1 b=2");
    project.write("app/assets/a", "3");
    assert_eq!(project.run(DEBUG), "a=3 b=2");

    let settles_at = |listing: &str| {
        project.assert_settles_at(listing);
        let has_stamp = |path: &std::path::PathBuf| path.to_str().unwrap().contains('\u{2003}');
        assert_eq!(project.outputs(DEBUG).into_iter().find(has_stamp), None);
    };
    project.set_arguments(r#""assets", track = "files""#);
    settles_at("a=3 b=2");
    project.write("app/assets/a", "4");
    settles_at("a=4 b=2");
    project.remove("app/assets/b");
    settles_at("a=4");

    project.set_arguments(r#""assets", debug = "loose""#);
    succeed(&mut project.cargo("build"));
    project.assert_fresh(DEBUG);

    depend_on_a_vendored_crate(project);
    settles_at("5 6");
}

/// Cargo treats such a crate as it does one from a registry or from git.
fn depend_on_a_vendored_crate(project: &Project) {
    let config = "[registries.ours]\nindex = 'sparse+https://registry.invalid/'\n\
                  [source.theirs]\nregistry = 'sparse+https://registry.invalid/'\nreplace-with = 'vendored'\n\
                  [source.vendored]\ndirectory = 'vendor'";
    project.write("app/.cargo/config.toml", config);
    let rest = format!(
        "art = {{ version = '1', registry = 'ours' }}\n[patch.ours]\nbstpak.path = '{CHECKOUT}'"
    );
    project.write("app/Cargo.toml", workspace("app", &rest));
    project.write("app/src/main.rs", r#"fn main() { print!("{}", art::both()); }"#);

    let write = |name: &str, text: &str| project.write(&format!("app/vendor/art/{name}"), text);
    write(".cargo-checksum.json", r#"{"files":{}}"#);
    write(
        "Cargo.toml",
        "[package]\nname = 'art'\nversion = '1.0.0'\nedition = '2024'\n\
         [dependencies]\nbstpak = { version = '*', registry = 'ours' }",
    );
    write("assets/a", "5");
    write(
        "build.rs",
        r#"fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/a", "6").unwrap(); }"#,
    );
    write(
        "src/lib.rs",
        r#"pub fn both() -> String {
            let both = [bstpak::include_pak!("assets"), bstpak::include_pak!("$OUT_DIR")];
            both.map(|assets| assets.pak().get("a").unwrap().as_str().unwrap()).join(" ")
        }"#,
    );
}

#[test]
fn such_a_cargo_is_never_stale_and_can_settle() {
    is_never_stale_and_can_settle(&mut Project::in_folder("app/", ""));
}
