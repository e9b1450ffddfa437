//! Archives in libraries, and the ways in which they reach the final link.

use crate::project::{DEBUG, Project, RELEASE, holds, package, succeed, workspace};

const LIBRARY: &str = r#"
pub static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!("assets", debug = "embedded");
#[inline]
pub fn a() -> &'static str {
    ASSETS.pak().get("a").unwrap().as_str().unwrap()
}"#;

const PRINT_A: &str = r#"fn main() { bstpak::asset!(art::ASSETS, "a"); print!("{}", art::a()); }"#;

fn add_library(project: &Project, folder: &str, version: &str, manifest_rest: &str) {
    project.write(&format!("{folder}/Cargo.toml"), package("art", version, manifest_rest));
    project.write(&format!("{folder}/src/lib.rs"), LIBRARY);
    project.write(&format!("{folder}/assets/a"), "1");
}

/// A program in `app/` that prints a file of the library at `app/{library}`.
fn app_with_library(library: &str, manifest_rest: &str) -> Project {
    let project = Project::in_folder("app/", "");
    project.write(
        "app/Cargo.toml",
        workspace("app", &format!("art.path = '{library}'\n{manifest_rest}")),
    );
    project.write("app/src/main.rs", PRINT_A);
    add_library(&project, &format!("app/{library}"), "1.0.0", "");
    project
}

#[test]
fn a_library_follows_its_assets_in_a_workspace_and_outside() {
    for (library, rest) in [("art", "[workspace]"), ("../art", "")] {
        let project = app_with_library(library, rest);
        assert_eq!(project.run(DEBUG), "1");
        project.write(&format!("app/{library}/assets/a"), "2");
        assert_eq!(project.run(DEBUG), "2");
        project.assert_fresh(DEBUG);
    }
}

#[test]
fn one_folder_twice_and_two_versions_of_a_crate_do_not_clash() {
    let project = Project::new("");
    let dependencies =
        "old = { package = 'art', path = 'old' }\nnew = { package = 'art', path = 'new' }";
    project.write("Cargo.toml", workspace("app", dependencies));
    add_library(&project, "old", "1.0.0", "");
    add_library(&project, "new", "2.0.0", "");
    project.write(
        "src/main.rs",
        format!(
            r#"mod x {{ {LIBRARY} }} mod y {{ {LIBRARY} }}
                   fn main() {{ print!("{{}}", [old::a(), new::a(), x::a(), y::a()].concat()); }}"#
        ),
    );
    assert_eq!(project.run(RELEASE), "1111");
    project.write("new/assets/a", "2");
    assert_eq!(project.run(RELEASE), "1211");
}

fn survives_link_time_optimisation(mode: &str, library: &str) {
    let mut project =
        app_with_library(library, &format!("[profile.release]\nlto = '{mode}'\nopt-level = 1"));
    assert_eq!(project.run(RELEASE), "1");
    project.write(&format!("app/{library}/assets/a"), "2");
    assert_eq!(project.run(RELEASE), "2");

    project.move_to("moved/");
    project.write("moved/src/main.rs", PRINT_A);
    assert_eq!(project.run(RELEASE), "2");

    let archive = &project.staged_archives(RELEASE)[0];
    std::fs::remove_dir_all(archive.ancestors().nth(2).unwrap()).unwrap();
    project.write("moved/src/main.rs", PRINT_A);
    assert_eq!(project.run(RELEASE), "2");
}

#[test]
fn fat_lto_survives_a_move_and_a_lost_staging_folder() {
    survives_link_time_optimisation("fat", "art");
}

/// Outside the workspace the archive has an absolute path, and Windows cannot tell that it moved.
#[cfg(unix)]
#[test]
fn thin_lto_survives_a_move_and_a_lost_staging_folder() {
    survives_link_time_optimisation("thin", "../art");
}

#[test]
fn a_rust_dylib_shares_its_archive() {
    let project = app_with_library("art", "");
    add_library(&project, "app/art", "1.0.0", "[lib]\ncrate-type = ['dylib']");
    assert_eq!(project.run(DEBUG), "1");
}

#[test]
fn a_cdylib_follows_its_assets() {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

    let project = Project::new("");
    project.remove("src/main.rs");
    project.write("Cargo.toml", workspace("app", "[lib]\ncrate-type = ['cdylib']"));
    project.write(
        "src/lib.rs",
        format!(
            "{LIBRARY} #[unsafe(no_mangle)] extern \"C\" fn start() -> *const u8 {{ a().as_ptr() }}"
        ),
    );
    for (name, contents) in [("assets/a", "edited asset"), ("assets/b", "added asset")] {
        project.write(name, contents);
        succeed(&mut project.cargo("build"));
        assert!(holds(
            &project.join(&format!("target/debug/{DLL_PREFIX}app{DLL_SUFFIX}")),
            contents
        ));
    }
}

/// Other crates compile their own copies of such items, but must share the library's archives.
#[test]
fn generic_inline_and_const_items_may_embed_for_other_crates() {
    const COPIED_ITEMS: &str = r#"
        use bstpak::{EmbeddedPak, include_pak};
        pub const CONSTANT: EmbeddedPak = include_pak!("assets");
        pub fn generic<T>() -> EmbeddedPak { include_pak!("assets") }
        #[inline(always)]
        pub fn inlined() -> EmbeddedPak { include_pak!("assets") }"#;
    const MAIN: &str = r#"fn main() {
        use art::*;
        for assets in [CONSTANT, CONSTANT, generic::<u8>(), generic::<u16>(), inlined(), inlined()] {
            print!("{}", assets.pak().get("a").unwrap().as_str().unwrap());
        }
    }"#;

    let project = app_with_library("art", "");
    project.write("app/src/main.rs", MAIN);
    for kind in ["rlib", "dylib"] {
        add_library(&project, "app/art", "1.0.0", &format!("[lib]\ncrate-type = ['{kind}']"));
        project.write("app/art/src/lib.rs", COPIED_ITEMS);
        for profile in [DEBUG, RELEASE] {
            assert_eq!(project.run(profile), "111111", "{kind}");
        }
    }
}

/// A C build system links the library from a folder of its own, and the linker assembles the bitcode.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_static_library_with_linker_plugin_lto_links_from_any_folder() {
    use std::process::Command;

    use crate::project::stdout;

    let project = Project::new("");
    project.remove("src/main.rs");
    project.write("Cargo.toml", workspace("app", "[lib]\ncrate-type = ['staticlib']"));
    let export = "#[unsafe(no_mangle)] extern \"C\" fn first() -> u8 { a().as_bytes()[0] }";
    project.write("src/lib.rs", format!("{LIBRARY} {export}"));
    project
        .write("c/main.c", "int putchar(int); char first(void); int main() { putchar(first()); }");
    // The toolchain's own linker is the one that is sure to read its bitcode.
    let libraries = stdout(Command::new("rustc").arg("--print=target-libdir"));
    let linker = format!("-B{libraries}/../bin/gcc-ld");

    // A small archive is embedded in plain Rust, and a large one by its absolute path.
    for (contents, size) in [("2", 1), ("3", 17 << 20)] {
        project.write("assets/a", contents.repeat(size));
        succeed(&mut project.cargo("rustc --release -- -Clinker-plugin-lto"));
        let arguments = ["-fuse-ld=lld", &linker, "main.c", "../target/release/libapp.a"];
        succeed(Command::new("cc").args(arguments).current_dir(project.join("c")));
        assert_eq!(stdout(&mut Command::new(project.join("c/a.out"))), contents);
    }
}
