//! What the compiler that runs this macro is doing, as its command line shows.
//!
//! No stable interface offers any of this. So every answer errs towards the choice that is slower
//! but always right: real data, embedded in plain Rust.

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
        !(self.only_reads() || (is_known && only_checks))
    }

    /// Whether this is rust-analyzer or rustdoc, which need neither data nor rebuild tracking.
    /// Doctests are compiled by rustc.
    pub fn only_reads(&self) -> bool {
        self.program.starts_with("rust-analyzer") || self.program == "rustdoc"
    }

    /// Whether this is the pass in which sccache asks what the crate depends on. If the answer is
    /// familiar, no real compilation follows.
    pub fn is_cache_probe(&self) -> bool {
        self.emits().eq(["dep-info"]) && self.values("--out-dir").next().is_none()
    }

    /// Whether the crate comes from a registry or from git.
    pub fn is_downloaded_crate(&self) -> bool {
        self.values("--cap-lints").next().is_some()
    }

    /// The folder for this build of this crate's staged files, if there is an output folder.
    ///
    /// Build variants share the output folder, hence the hash in the name. `cargo clean -p`
    /// removes whatever matches `<crate>-*.d`.
    pub fn staging_folder(&self) -> Option<PathBuf> {
        let out_dir = if self.is_cache_probe() {
            self.values("-L").find_map(|path| path.strip_prefix("dependency="))?
        } else {
            self.values("--out-dir").next()?
        };
        let crate_name = self.values("--crate-name").next()?;
        let variant = self.codegen("extra-filename").or_else(|| self.codegen("metadata"));
        let variant = variant.unwrap_or_default().trim_start_matches('-');
        std::path::absolute(Path::new(out_dir).join(format!("{crate_name}-{variant}.pak.d"))).ok()
    }

    /// What tells this crate from every other in the program, other versions of it included.
    pub fn crate_identity(&self) -> String {
        let metadata = self.values("-C").filter(|option| option.starts_with("metadata="));
        self.values("--crate-name").chain(metadata).collect::<Vec<_>>().join(" ")
    }

    /// `path` relative to the workspace's root, if this crate and those that link it are all
    /// compiled from there. Cargo gives a relative source path to exactly such crates.
    pub fn workspace_relative<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let source = self.args.iter().find(|arg| arg.ends_with(".rs"))?;
        path.strip_prefix(env::current_dir().ok()?).ok().filter(|_| Path::new(source).is_relative())
    }

    fn emits(&self) -> impl Iterator<Item = &str> {
        let kinds = self.values("--emit").flat_map(|list| list.split(','));
        kinds.map(|kind| kind.split_once('=').map_or(kind, |(kind, _path)| kind))
    }

    fn codegen(&self, option: &str) -> Option<&str> {
        self.values("-C").find_map(|value| value.strip_prefix(option)?.strip_prefix('='))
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
    fn a_cache_probe_stages_where_the_real_pass_does() {
        let common = "--crate-name app -C metadata=1 -Cextra-filename=-ab -L dependency=deps";
        let real = running("rustc", &format!("{common} --emit=link --out-dir deps"));
        let probe = running("rustc", &format!("{common} --emit dep-info -o x.d"));
        assert!(real.staging_folder().unwrap().ends_with("deps/app-ab.pak.d"));
        assert_eq!(probe.staging_folder(), real.staging_folder());
        assert_eq!(running("rustc", "--out-dir deps").staging_folder(), None);
    }
}
