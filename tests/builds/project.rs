//! A scratch Cargo project that depends on this checkout.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use test_support::{Tree, set_modified};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const DEBUG: &str = "dev";
pub const RELEASE: &str = "release";

/// Prints what was compiled in, and reads the names on its command line.
const MAIN: &str = r#"
fn main() {
    let names: Vec<_> = std::env::args().skip(1).collect();
    if names.is_empty() {
        for file in ASSETS.pak().files() {
            print!("{}={} ", file.name(), String::from_utf8_lossy(file.bytes()));
        }
    }
    for name in names {
        match ASSETS.read(&name) {
            Ok(asset) => print!("{} ", asset.as_str().unwrap()),
            Err(error) => print!("{:?} ", error.kind()),
        }
    }
}"#;

/// A target folder with bstpak built in it. Each project starts from a copy, and so has only its
/// own crates to compile.
static SEED: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("seed");
    let project = Project::unseeded("");
    project.write("Cargo.toml", workspace("seed", ""));
    project.write("src/lib.rs", "");
    for command in ["check", "build", "build --release"] {
        succeed(project.cargo(command).env("CARGO_TARGET_DIR", &target));
    }
    target
});

/// The manifest of a package that depends on bstpak. `rest` continues its `[dependencies]`.
pub fn package(name: &str, version: &str, rest: &str) -> String {
    format!(
        "[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'\n\
         [dependencies]\nbstpak.path = '{CHECKOUT}'\n{rest}\n"
    )
}

/// The same for the root of a workspace, with profiles that compile dependencies quickly.
pub fn workspace(name: &str, rest: &str) -> String {
    package(name, "0.1.0", rest)
        + "[profile.dev.package.'*']\ndebug = false\n[profile.release.package.'*']\nopt-level = 0\n"
}

pub struct Project {
    tree: Tree,
    /// The workspace's root, within `tree`.
    root: String,
    variables: Vec<(String, String)>,
    /// What goes before Cargo on its command line.
    launcher: &'static [&'static str],
}

impl Project {
    /// A program called `app`, with `include_pak!(arguments)` and one file, `assets/a`.
    pub fn new(arguments: &str) -> Self {
        Self::in_folder("", arguments)
    }

    /// The same in `root`, which is empty or ends in a slash.
    pub fn in_folder(root: &str, arguments: &str) -> Self {
        let project = Self::unseeded(root);
        copy_with_times(&SEED, &project.join(&format!("{root}target")));
        project.write(&format!("{root}Cargo.toml"), workspace("app", ""));
        project.write(&format!("{root}assets/a"), "1");
        project.set_arguments(arguments);
        project
    }

    fn unseeded(root: &str) -> Self {
        let tree = Tree::empty();
        tree.write(
            &format!("{root}Cargo.lock"),
            fs::read(Path::new(CHECKOUT).join("Cargo.lock")).unwrap(),
        );
        Self { tree, root: root.to_owned(), variables: Vec::new(), launcher: &[] }
    }

    /// Rewrites `main.rs`, which counts as an edit to code even with the same arguments.
    pub fn set_arguments(&self, arguments: &str) {
        let item =
            format!("static ASSETS: bstpak::EmbeddedPak = bstpak::include_pak!({arguments});");
        self.write(&format!("{}src/main.rs", self.root), item + MAIN);
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Takes from root its power to ignore permissions. As another user, Cargo might not reach the
    /// toolchain.
    #[cfg(unix)]
    pub fn obey_permissions(&mut self) {
        use std::os::unix::fs::MetadataExt;

        if self.path().metadata().unwrap().uid() == 0 {
            self.launcher = &["setpriv", "--inh-caps=-all", "--bounding-set=-all"];
        }
    }

    pub fn move_to(&mut self, root: &str) {
        self.rename(&self.root, root);
        root.clone_into(&mut self.root);
    }

    /// Copies the workspace as `cp -a` does, and goes on in the copy.
    pub fn copy_to(&mut self, root: &str) {
        copy_with_times(&self.join(&self.root), &self.join(root));
        root.clone_into(&mut self.root);
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(arguments.split(' '));
        command
    }

    /// A command that runs in the workspace's root, with the project's variables.
    pub fn command(&self, program: &str) -> Command {
        let mut words = self.launcher.iter().copied().chain([program]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.join(&self.root));
        // Whatever steers the build of these tests must not steer the builds that they run.
        for (name, _) in std::env::vars_os() {
            let prefixes = [
                "CARGO_BUILD",
                "CARGO_INCREMENTAL",
                "CARGO_PROFILE",
                "CARGO_TARGET",
                "RUSTC_W",
                "RUSTFLAGS",
                "BSTPAK",
                "OUT_DIR",
                "SOURCE_DATE",
            ];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("CARGO_NET_OFFLINE", "true").env("CARGO_TERM_COLOR", "never");
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Builds and runs the program, and returns what it printed.
    #[track_caller]
    pub fn run(&self, profile: &str) -> String {
        stdout(&mut self.cargo(&format!("run --profile {profile}")))
    }

    /// Runs the program as it was last built, to read `names`.
    #[track_caller]
    pub fn read_through(&self, profile: &str, names: &[&str]) -> String {
        stdout(Command::new(self.executable(profile)).args(names))
    }

    #[track_caller]
    pub fn assert_fresh(&self, profile: &str) {
        let log = self.build_log(profile);
        assert!(log.contains("Fresh") && !log.contains("Compiling"), "{log}");
    }

    /// Checks what a debug build prints, and that the next build compiles nothing.
    #[track_caller]
    pub fn assert_settles_at(&self, output: &str) {
        assert_eq!(self.run(DEBUG), output);
        self.assert_fresh(DEBUG);
    }

    #[track_caller]
    pub fn assert_compiles_again(&self, profile: &str) {
        let log = self.build_log(profile);
        assert!(log.contains("Compiling app"), "{log}");
    }

    #[track_caller]
    fn build_log(&self, profile: &str) -> String {
        let log = succeed(&mut self.cargo(&format!("build --verbose --profile {profile}"))).stderr;
        String::from_utf8_lossy(&log).into_owned()
    }

    /// Runs Cargo, which must succeed, and returns the macro's warnings.
    #[track_caller]
    pub fn warnings(&self, arguments: &str) -> Vec<String> {
        warnings(&mut self.cargo(arguments))
    }

    /// Runs Cargo, which must fail, and returns what it printed.
    #[track_caller]
    pub fn failure(&self, arguments: &str) -> String {
        let output = self.cargo(arguments).output().unwrap();
        assert!(!output.status.success(), "`cargo {arguments}` succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn executable(&self, profile: &str) -> PathBuf {
        self.output_folder(profile).join("app").with_extension(std::env::consts::EXE_EXTENSION)
    }

    /// The archives that the macro has staged.
    pub fn staged_archives(&self, profile: &str) -> Vec<PathBuf> {
        let mut files = self.outputs(profile);
        files.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with("archive-"));
        files
    }

    /// Every file that the builds have left.
    pub fn outputs(&self, profile: &str) -> Vec<PathBuf> {
        files_and_links(self.output_folder(profile))
    }

    fn output_folder(&self, profile: &str) -> PathBuf {
        self.join(&format!(
            "{}target/{}",
            self.root,
            if profile == DEBUG { "debug" } else { profile }
        ))
    }
}

/// Whatever a test has built, and wherever, nothing in a target folder may lead out of it.
impl Drop for Project {
    fn drop(&mut self) {
        let is_target = |folder: &Path| folder.join(".rustc_info.json").exists();
        let mut links = files_and_links(self.path().to_owned());
        links.retain(|path| path.is_symlink() && path.ancestors().skip(1).any(is_target));
        assert!(links.is_empty() || std::thread::panicking(), "{links:?}");
    }
}

fn files_and_links(folder: PathBuf) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![folder]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
            let list = if entry.file_type().unwrap().is_dir() { &mut folders } else { &mut found };
            list.push(entry.path());
        }
    }
    found
}

impl Deref for Project {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    output
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    String::from_utf8(succeed(command).stdout).unwrap().trim().to_owned()
}

#[track_caller]
pub fn warnings(command: &mut Command) -> Vec<String> {
    let log = String::from_utf8(succeed(command).stderr).unwrap();
    log.lines()
        .filter(|line| line.starts_with("warning: include_pak!"))
        .map(str::to_owned)
        .collect()
}

pub fn holds(file: &Path, text: &str) -> bool {
    String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text)
}

/// Cargo judges freshness by modification times.
fn copy_with_times(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (copy, metadata) = (to.join(entry.file_name()), entry.metadata().unwrap());
        if !metadata.is_dir() {
            fs::copy(entry.path(), &copy).unwrap();
            set_modified(&copy, metadata.modified().unwrap());
        } else if entry.file_name() != "incremental" {
            copy_with_times(&entry.path(), &copy);
        }
    }
    // Windows does not open a folder as a file.
    if cfg!(unix) {
        let date = from.metadata().unwrap().modified().unwrap();
        fs::File::open(to).unwrap().set_modified(date).unwrap();
    }
}
