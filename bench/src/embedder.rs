//! The same small program, written with each embedder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::measure::{self, Cost};

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

pub struct Embedder {
    pub name: &'static str,
    pub dependency: &'static str,
    /// `FOLDER` stands for the assets' path.
    pub source: &'static str,
}

/// The line of a manifest that adds this checkout with some features.
macro_rules! bstpak_with {
    ($features:literal) => {
        concat!(
            "bstpak = { path = '",
            env!("CARGO_MANIFEST_DIR"),
            "/..', features = [",
            $features,
            "] }"
        )
    };
}

pub const BSTPAK: Embedder = Embedder {
    name: "bstpak",
    dependency: bstpak_with!(""),
    source: "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
             fn main() { probe::run(&|name| A.read(name).ok().map(|file| file.len())); }",
};

pub const CONTESTANTS: [Embedder; 3] = [
    BSTPAK,
    Embedder {
        name: "rust-embed",
        dependency: "rust-embed = { version = '8', features = ['debug-embed'] }",
        source: "#[derive(rust_embed::Embed)] #[folder = FOLDER] struct A;
                 fn main() { probe::run(&|name| A::get(name).map(|file| file.data.len())); }",
    },
    Embedder {
        name: "include_dir",
        dependency: "include_dir = '0.7'",
        source: "static A: include_dir::Dir = include_dir::include_dir!(FOLDER);
                 fn main() { probe::run(&|name| A.get_file(name).map(|file| file.contents().len())); }",
    },
];

/// Debug builds that read the folder, which is what rust-embed does with its default features.
pub const DEFAULT_DEBUG: [Embedder; 3] = [
    BSTPAK,
    Embedder {
        name: "bstpak, loose",
        source: r#"static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER, debug = "loose");
                   fn main() { probe::run(&|name| A.read(name).ok().map(|file| file.len())); }"#,
        ..BSTPAK
    },
    Embedder { name: "rust-embed, default", dependency: "rust-embed = '8'", ..CONTESTANTS[1] },
];

/// Looks names up in the way that the variable `WAY` says.
pub const BSTPAK_EVERY_WAY: Embedder = Embedder {
    source: r#"static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
        fn main() {
            let way = std::env::var("WAY").unwrap();
            let mods = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
            let layers = bstpak::Resolver::builder().dir(mods).mount(bstpak::Mount::embedded(&A));
            let (pak, assets) = (A.pak(), layers.snapshot(way == "snapshot").build().unwrap());
            match way.as_str() {
                "get" => probe::run(&|name| pak.get(name).map(|file| file.bytes().len())),
                "read" => probe::run(&|name| A.read(name).ok().map(|file| file.len())),
                _ => probe::run(&|name| assets.read(name).ok().map(|file| file.len())),
            }
        }"#,
    ..BSTPAK
};

pub const WITH_OVERRIDES: Embedder = Embedder {
    source: r#"static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
        fn main() {
            let assets = A.with_overrides("mods");
            probe::run(&|name| assets.read(name).ok().map(|file| file.len()));
        }"#,
    ..BSTPAK
};

const MOUNTS_AND_MANAGER: Embedder = Embedder {
    source: r#"use bstpak::{Mount, Resolver, ResourceKind, ResourceManager};
        static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
        fn main() {
            let assets = Resolver::builder()
                .mount(Mount::embedded(&A))
                .mount(Mount::path("dlc.pak").optional(true))
                .mount(Mount::each_in("mods"))
                .skip_broken(true)
                .build();
            let resources = ResourceManager::new(assets.unwrap());
            probe::run(&|name| {
                let file = resources.request(ResourceKind::Texture, name).ok()?;
                Some(file.path().as_os_str().len())
            });
        }"#,
    dependency: bstpak_with!("'mods', 'resources'"),
    ..BSTPAK
};

const EXTRACTION: Embedder = Embedder {
    source: "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
             fn main() { probe::run(&|name| A.extract_to(name).ok().map(|_| 0)); }",
    dependency: bstpak_with!("'extract'"),
    ..BSTPAK
};

const INSTALLATION: Embedder = Embedder {
    source: "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
             fn main() { probe::run(&|name| Some(A.extractor().install_to(name).ok()?.kept().len())); }",
    ..EXTRACTION
};

const TEXT_AND_ITERATION: Embedder = Embedder {
    source: "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
             fn main() { probe::run(&|name| Some(A.read_text(name).ok()?.len() + A.iter().count())); }",
    ..BSTPAK
};

/// Programs that use more and more of the library.
pub const BSTPAK_WAYS: [(&str, Embedder); 7] = [
    (
        "`get`",
        Embedder {
            source: "static A: bstpak::EmbeddedPak = bstpak::include_pak!(FOLDER);
                     fn main() { probe::run(&|name| A.get(name).map(|file| file.len())); }",
            ..BSTPAK
        },
    ),
    ("`read`", BSTPAK),
    ("`read_text` and `iter`", TEXT_AND_ITERATION),
    ("`extract_to`", EXTRACTION),
    ("`install_to`", INSTALLATION),
    ("`with_overrides`", WITH_OVERRIDES),
    ("mounts and a resource manager", MOUNTS_AND_MANAGER),
];

/// The baseline for executable size and rebuild time.
pub const NOTHING: Embedder =
    Embedder { name: "nothing", dependency: "", source: "fn main() { probe::run(&|_| None); }" };

#[derive(Clone, Copy)]
pub struct Profile {
    pub name: &'static str,
    arguments: &'static [&'static str],
}

pub const CHECK: Profile = Profile { name: "check", arguments: &["check"] };
pub const DEBUG: Profile = Profile { name: "debug", arguments: &["build"] };
pub const RELEASE: Profile = Profile { name: "release", arguments: &["build", "--release"] };
pub const TEST: Profile = Profile { name: "test", arguments: &["test", "--no-run"] };
pub const STRIPPED: Profile = Profile {
    name: "release",
    arguments: &["build", "--release", "--config", "profile.release.package.app.strip=true"],
};

pub struct Program {
    root: PathBuf,
    source: String,
}

impl Program {
    pub fn new(embedder: &Embedder, assets: &Path, work: &Path) -> Result<Self> {
        let root = work.join("programs").join(embedder.name);
        fs::create_dir_all(root.join("src"))?;
        // Cargo would compile bstpak incrementally, as it does no crate from a registry or git.
        let manifest = format!(
            "[workspace]\n[package]\nname = 'app'\nedition = '2024'\n\
             [profile.dev.package.'*']\nincremental = false\n\
             [dependencies]\nprobe.path = '{BENCH}/probe'\n{}\n",
            embedder.dependency
        );
        fs::write(root.join("Cargo.toml"), manifest)?;
        let program =
            Self { root, source: embedder.source.replace("FOLDER", &format!("{assets:?}")) };
        program.edit_code()?;
        measure::cost_of(program.cargo().args(["fetch", "--quiet"]))?;
        Ok(program)
    }

    pub fn edit_code(&self) -> Result {
        let edit = format!("main() {{ std::hint::black_box({}u32);", fastrand::u32(..));
        Ok(fs::write(self.root.join("src/main.rs"), self.source.replace("main() {", &edit))?)
    }

    pub fn build(&self, profile: Profile) -> Result<Cost> {
        measure::settle();
        measure::cost_of(self.cargo().args(profile.arguments).args(["--quiet", "--offline"]))
    }

    pub fn clean(&self) -> Result {
        measure::cost_of(self.cargo().args(["clean", "--quiet"])).map(drop)
    }

    /// Removes what was built of the program itself, and keeps its dependencies.
    pub fn clean_own(&self, profile: Profile) -> Result {
        let arguments = ["clean", "--quiet", "--package", "app", "--profile", profile.name];
        measure::cost_of(self.cargo().args(arguments)).map(drop)
    }

    /// How many crates the embedder brings into a build.
    pub fn crate_count(&self) -> Result<usize> {
        let tree = self.cargo().args(["tree", "--prefix", "none", "--no-dedupe"]).output()?;
        let tree = String::from_utf8(tree.stdout)?;
        let crates =
            tree.lines().filter(|line| !line.starts_with("app ") && !line.starts_with("probe "));
        Ok(crates.collect::<std::collections::HashSet<_>>().len())
    }

    pub fn executable(&self) -> PathBuf {
        self.root.join("target/release/app")
    }

    /// The number that the release executable prints; see the `probe` crate.
    pub fn probe(&self, mode: &str, names: &Path, way: &str) -> Result<f64> {
        let output =
            Command::new(self.executable()).arg(mode).arg(names).env("WAY", way).output()?;
        let printed = String::from_utf8(output.stdout)?;
        printed.trim().parse().map_err(|_| String::from_utf8_lossy(&output.stderr).into())
    }

    fn cargo(&self) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(&self.root).env("CARGO_TARGET_DIR", self.root.join("target"));
        command
    }
}
