//! What the compiler that runs this macro is doing, as its command line shows.
//!
//! No stable interface offers any of this. So when the command line is unfamiliar, each answer
//! leads to the choice that is slower but always right: real data, embedded in plain Rust.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Debug, Default)]
pub(crate) struct Compiler {
    /// The name of the executable, without its folder or extension.
    program: String,
    args: Vec<String>,
}

impl Compiler {
    pub fn current() -> Self {
        let executable = env::current_exe().unwrap_or_default();
        let program = executable.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut args = Vec::new();
        for arg in env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()) {
            // Cargo moves the arguments into a file when they are too long for the system.
            match arg.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(lines)) => args.extend(lines.lines().map(str::to_owned)),
                _ => args.push(arg),
            }
        }
        Self { program, args }
    }

    /// Whether the expansion will be run, as opposed to only type-checked.
    pub fn needs_data(&self) -> bool {
        // Miri and other analysers emit only metadata too, and then interpret it.
        let is_known = matches!(self.program.as_str(), "rustc" | "clippy-driver");
        let only_checks = self.emits().any(|kind| kind == "metadata")
            && self.emits().all(|kind| matches!(kind, "metadata" | "dep-info"));
        !(self.is_editor_or_rustdoc() || (is_known && only_checks))
    }

    /// Whether this is rust-analyzer or rustdoc. They need neither data nor rebuild tracking.
    /// Doctests are compiled by rustc.
    pub fn is_editor_or_rustdoc(&self) -> bool {
        self.program.starts_with("rust-analyzer") || self.program == "rustdoc"
    }

    /// Whether this is sccache's probe: the pass in which it asks what the crate depends on. If it
    /// has cached a compilation with those inputs, no real pass follows.
    pub fn is_cache_probe(&self) -> bool {
        self.emits().eq(["dep-info"]) && self.values("--out-dir").next().is_none()
    }

    /// Whether the crate comes from a registry or from git.
    pub fn is_downloaded_crate(&self) -> bool {
        self.values("--cap-lints").next().is_some()
    }

    /// Whether a build system will be told what the crate depends on.
    pub fn lists_dependencies(&self) -> bool {
        !self.is_editor_or_rustdoc() && self.emits().any(|kind| kind == "dep-info")
    }

    /// Whether Cargo itself started this compilation, and not a tool that inherited its variables.
    pub fn is_run_by_cargo(&self) -> bool {
        let name = env::var("CARGO_CRATE_NAME").ok();
        env::var_os("CARGO").is_some()
            && name.is_some_and(|name| self.values("--crate-name").eq([&*name]))
    }

    /// Whether Cargo will judge freshness by the contents of files rather than by their dates.
    pub fn cargo_compares_checksums(&self) -> bool {
        // This is a `-Z` option today, and may be spelled differently once it is stable.
        self.args.iter().any(|arg| arg.contains("checksum-hash-algorithm"))
            && self.is_run_by_cargo()
    }

    /// Whether the crate is being built as a test harness.
    pub fn builds_tests(&self) -> bool {
        self.args.iter().any(|arg| arg == "--test")
    }

    /// Whether anybody reads this pass's warnings, and could act on them.
    pub fn shows_warnings(&self) -> bool {
        let is_muted = self.values("--cap-lints").any(|level| level == "allow");
        !(self.is_editor_or_rustdoc() || self.is_cache_probe() || is_muted)
    }

    /// Whether diagnostics are wanted as JSON and, if so, whether in colour.
    pub fn json_diagnostics(&self) -> Option<bool> {
        let is_json = self.values("--error-format").any(|format| format == "json");
        is_json.then(|| self.values("--json").any(|list| list.contains("rendered-ansi")))
    }

    /// Whether the profile makes a program to ship, even if it has debug assertions: Cargo's
    /// `release` does, and so does any that is optimised. Games often optimise the `dev` profile,
    /// which is the exception.
    pub fn has_release_profile(&self) -> bool {
        let is_optimised = match self.codegen("opt-level").last() {
            Some(level) => !matches!(level, "0" | "1"),
            None => self.args.iter().any(|arg| arg == "-O"),
        };
        match self.output_folder().as_deref().and_then(profile_folder) {
            Some(profile) if profile.ends_with("debug") => false,
            Some(profile) if profile.ends_with("release") => true,
            _ => is_optimised,
        }
    }

    /// Whether the output may hold LLVM bitcode, whose assembly a later link assembles again.
    pub fn keeps_bitcode(&self) -> bool {
        let mut types = self.crate_types().peekable();
        // With no type here, the source may name one.
        let may_be_rlib =
            types.peek().is_none() || types.any(|kind| matches!(kind, "lib" | "rlib"));
        self.codegen("linker-plugin-lto").last().is_some_and(is_on)
            || (may_be_rlib && self.codegen("embed-bitcode").last().is_none_or(is_on))
    }

    /// Whether bitcode may be assembled by a linker that rustc does not start, as when a C program
    /// is linked with a static library under `-C linker-plugin-lto`.
    pub fn leaves_lto_to_the_linker(&self) -> bool {
        // For rustc's own LTO, Cargo gives the same option to libraries. It does so before it names
        // the dependencies, and the user's flags come after those.
        let after_dependencies = self.args.iter().rposition(|arg| arg.starts_with("dependency="));
        let mut user_flags = self.args.iter().skip(after_dependencies.unwrap_or(0));
        let is_from_user =
            user_flags.any(|arg| arg.replace('_', "-").contains("linker-plugin-lto"));
        let is_any = |wanted: &str| self.crate_types().any(|kind| kind == wanted);
        self.codegen("linker-plugin-lto").last().is_some_and(is_on)
            && (is_any("staticlib") || (is_from_user && !is_any("bin")))
    }

    /// The name of the target, such as `aarch64-apple-darwin`. For the host, it is a name of the
    /// same form, made up from the architecture and the operating system.
    pub fn target(&self) -> String {
        let host = || {
            let system = if cfg!(target_vendor = "apple") { "apple" } else { env::consts::OS };
            format!("{}-{system}", env::consts::ARCH)
        };
        self.values("--target").next().map_or_else(host, str::to_owned)
    }

    /// Whether the user has asked for code that reaches data at any distance.
    pub fn has_large_code_model(&self) -> bool {
        matches!(self.codegen("code-model").last(), Some("medium" | "large"))
    }

    /// Whether code is generated by LLVM. Cranelift rejects the `sym` operands of inline assembly.
    pub fn uses_llvm(&self) -> bool {
        let options = self.values("-Z").filter_map(|option| option.split_once('='));
        let backends = options.filter(|(name, _)| name.replace('_', "-") == "codegen-backend");
        backends.last().is_none_or(|(_, backend)| backend == "llvm")
    }

    /// The folder for this build of this crate's staged files, if there is an output folder.
    ///
    /// Build variants share the output folder, hence the hash in the name. `cargo clean -p`
    /// removes whatever matches `<crate>-*.d`.
    pub fn staging_folder(&self) -> Option<PathBuf> {
        let crate_name = self.values("--crate-name").next()?;
        Some(self.output_folder()?.join(format!("{crate_name}-{}.pak.d", self.variant())))
    }

    /// The file in which rustc lists what the crate depends on, when Cargo runs it.
    pub fn dependency_list(&self) -> Option<PathBuf> {
        let crate_name = self.values("--crate-name").next()?;
        let suffix = self.codegen("extra-filename").last().unwrap_or_default();
        Some(self.output_folder()?.join(format!("{crate_name}{suffix}.d")))
    }

    /// The hash that tells this build of the crate from its others.
    fn variant(&self) -> &str {
        let variant = self.codegen("extra-filename").last().or(self.codegen("metadata").next());
        variant.unwrap_or_default().trim_start_matches('-')
    }

    /// The absolute path of the folder that the crate is written to.
    fn output_folder(&self) -> Option<PathBuf> {
        let folder = if self.is_cache_probe() {
            self.guess_output_folder()?
        } else {
            self.values("--out-dir").next()?.into()
        };
        std::path::absolute(folder).ok()
    }

    /// Works out the output folder, which sccache leaves out of its probe, from the dependencies'.
    /// Cargo has either one `deps` for all crates, or a `build/<package>/<variant>/out` for each.
    fn guess_output_folder(&self) -> Option<PathBuf> {
        let searched = self.values("-L").filter_map(|path| path.strip_prefix("dependency="));
        searched.map(Path::new).find_map(|folder| {
            if folder.ends_with("deps") {
                return Some(folder.to_owned());
            }
            let build = folder.ancestors().nth(3)?;
            let own = build.join(env::var_os("CARGO_PKG_NAME")?).join(self.variant()).join("out");
            // The host's crates are searched too, and they have another `build`.
            own.is_dir().then_some(own)
        })
    }

    /// Text that differs for each crate in the program, even for two versions of one crate.
    pub fn crate_identity(&self) -> String {
        self.values("--crate-name").chain(self.codegen("metadata")).collect::<Vec<_>>().join(" ")
    }

    /// `path` relative to the workspace's root, if this crate and those that link it are all
    /// compiled from there. Cargo gives a relative source path to exactly such crates.
    pub fn workspace_relative<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let source = self.args.iter().find(|arg| arg.ends_with(".rs"))?;
        path.strip_prefix(env::current_dir().ok()?).ok().filter(|_| Path::new(source).is_relative())
    }

    fn crate_types(&self) -> impl Iterator<Item = &str> {
        self.values("--crate-type").flat_map(|list| list.split(','))
    }

    /// The kinds of output that were asked for.
    fn emits(&self) -> impl Iterator<Item = &str> {
        let kinds = self.values("--emit").flat_map(|list| list.split(','));
        kinds.map(|kind| kind.split_once('=').map_or(kind, |(kind, _path)| kind))
    }

    /// The values of a code generation option in any spelling. A bare option gives an empty one.
    fn codegen(&self, option: &'static str) -> impl Iterator<Item = &str> {
        self.values("-C").chain(self.values("--codegen")).filter_map(move |setting| {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            (name.replace('_', "-") == option).then_some(value)
        })
    }

    /// The values of a flag, written `--flag value`, `--flag=value`, `-F value` or `-Fvalue`.
    fn values(&self, flag: &'static str) -> impl Iterator<Item = &str> {
        self.args.iter().enumerate().filter_map(move |(at, arg)| match arg.strip_prefix(flag)? {
            "" => self.args.get(at + 1).map(String::as_str),
            joined if flag.starts_with("--") => joined.strip_prefix('='),
            joined => Some(joined),
        })
    }
}

/// Whether the value of a code generation option turns it on.
fn is_on(value: &str) -> bool {
    !matches!(value, "n" | "no" | "off" | "false")
}

/// The profile's folder, such as `target/debug`, above `output`, which the compiler writes to.
pub(crate) fn profile_folder(output: &Path) -> Option<&Path> {
    let above = |levels| output.ancestors().nth(levels);
    let is_build = |levels| above(levels).is_some_and(|folder| folder.ends_with("build"));
    // Only the shape of the path tells, since a package may have the name of any of these folders.
    if output.ends_with("deps") || output.ends_with("examples") {
        above(1)
    } else if output.ends_with("out") && is_build(3) {
        // Cargo's newer layout has `build/<package>/<variant>/out` for every crate.
        above(4)
    } else {
        // The older one has `build/<package>-<variant>` for a build script.
        above(2).filter(|_| is_build(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running(program: &str, args: &str) -> Compiler {
        Compiler { program: program.into(), args: args.split(' ').map(str::to_owned).collect() }
    }

    #[test]
    fn only_known_checkers_go_without_data() {
        assert!(!running("rustc", "--emit=dep-info,metadata").needs_data());
        assert!(!running("clippy-driver", "--emit metadata=x.rmeta").needs_data());
        assert!(!running("rust-analyzer-proc-macro-srv", "").needs_data());
        assert!(running("rustc", "--emit=dep-info,metadata,link").needs_data());
        assert!(running("rustc", "--emit=metadata --emit obj").needs_data());
        assert!(running("rustc", "--emit dep-info").needs_data());
        assert!(running("rustc", "main.rs").needs_data());
        assert!(running("miri", "--emit=dep-info,metadata").needs_data());
    }

    #[test]
    fn options_count_in_every_spelling() {
        for option in
            ["-C metadata=1", "-Cmetadata=1", "--codegen metadata=1", "--codegen=metadata=1"]
        {
            assert_eq!(
                running("rustc", &format!("--crate-name a {option}")).crate_identity(),
                "a 1"
            );
        }
        assert!(running("rustc", "--crate-type=bin,rlib").keeps_bitcode());
        assert!(running("rustc", "--crate-type staticlib -Clinker-plugin-lto").keeps_bitcode());
        assert!(!running("rustc", "--crate-type lib --codegen embed_bitcode=no").keeps_bitcode());
        assert!(!running("rustc", "--crate-type bin").keeps_bitcode());
    }

    #[test]
    fn the_users_plugin_lto_is_told_from_cargos() {
        let is_left = |kind: &str, cargos: &str, users: &str| {
            let args = format!("--crate-type {kind} {cargos} -L dependency=deps {users}");
            running("rustc", &args).leaves_lto_to_the_linker()
        };
        assert!(!is_left("lib", "-C linker-plugin-lto", ""));
        assert!(is_left("lib", "-C linker-plugin-lto", "-Clinker-plugin-lto"));
        assert!(!is_left("lib", "", "-Clinker-plugin-lto=no"));
        assert!(is_left("staticlib", "-C linker-plugin-lto", ""));
        assert!(!is_left("bin", "", "-Clinker-plugin-lto"));
    }

    #[test]
    fn an_optimised_dev_profile_is_no_release() {
        let is_release = |args| running("rustc", args).has_release_profile();
        assert!(is_release("-C opt-level=s --out-dir /debug/target/release/deps"));
        assert!(is_release("-O main.rs"));
        assert!(!is_release("-C opt-level=3 --out-dir target/debug/build/app/1f/out"));
        assert!(!is_release("-C opt-level=1 --out-dir target/quick/deps"));
        assert!(is_release("-C opt-level=1 --out-dir target/release/deps"));
        assert!(!is_release("-C opt-level=3 --emit dep-info -L dependency=target/debug/deps"));
    }

    #[test]
    fn a_packages_name_does_not_hide_the_profile() {
        for name in ["app", "deps", "examples", "build", "out"] {
            for inner in
                ["deps", "examples", &format!("build/{name}-1f"), &format!("build/{name}/1f/out")]
            {
                let profile = Path::new("build/deps/debug");
                assert_eq!(profile_folder(&profile.join(inner)), Some(profile), "{inner}");
            }
        }
        assert_eq!(profile_folder("build/deps/elsewhere".as_ref()), None);
    }

    #[test]
    fn the_last_backend_named_counts() {
        assert!(running("rustc", "-Z threads=2").uses_llvm());
        assert!(running("rustc", "-Zcodegen-backend=gcc -Z codegen-backend=llvm").uses_llvm());
        assert!(!running("rustc", "-Z codegen-backend=cranelift").uses_llvm());
        assert!(!running("rustc", "-Zcodegen_backend=/opt/backend.so").uses_llvm());
    }

    #[test]
    fn a_cache_probe_stages_where_the_real_pass_does() {
        let common = "--crate-name app -C metadata=1 -Cextra-filename=-ab -L dependency=deps";
        let real = running("rustc", &format!("{common} --emit=link --out-dir deps"));
        let probe = running("rustc", &format!("{common} --emit dep-info -o x.d"));
        assert!(real.staging_folder().unwrap().ends_with("deps/app-ab.pak.d"));
        assert_eq!(probe.staging_folder(), real.staging_folder());
        assert_eq!(running("rustc", "--out-dir deps").staging_folder(), None);
    }

    #[test]
    fn a_cache_probe_does_not_guess_at_an_unknown_layout() {
        let probe = running("rustc", "--crate-name app --emit dep-info -L dependency=a/b/c/d");
        assert_eq!(probe.staging_folder(), None);
    }
}
