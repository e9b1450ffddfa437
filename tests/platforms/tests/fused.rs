//! A real program with a pack fused to it, started as users start programs.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::RwLock;

use bstpak::{Fuser, Packer};
use test_support::{Tree, assert_mentions};

const PROBE: &str = env!("CARGO_BIN_EXE_fused-probe");

/// A process that is being started briefly holds every open file of this one. Linux would then
/// refuse to start a program that another test was writing at that moment.
static WRITING: RwLock<()> = RwLock::new(());

/// Fuses the probe with one file, `level`.
fn fused(home: &Tree, name: &str, level: &str) -> PathBuf {
    let (path, assets) =
        (home.join(&format!("{name}{EXE_SUFFIX}")), Tree::new(&[("level", level)]));
    let _writing = WRITING.read().unwrap();
    Fuser::with_folder(PROBE, Packer::new(assets.path())).write_to(&path).unwrap();
    path
}

fn start(mut command: Command, steps: &str) -> Child {
    command.args(steps.split(' '));
    let _nobody_writes = WRITING.write().unwrap();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The output of a program that succeeds, or the errors of one that fails.
fn finish(child: Child) -> Result<String, String> {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn run(program: impl AsRef<Path>, steps: &str) -> Result<String, String> {
    finish(start(test_support::command(program), steps))
}

/// Runs `program`, and while it is at its `wait` step, puts `update` in its place as updaters do.
fn run_during_update(program: &Path, update: &Path, steps: &str) -> Result<String, String> {
    let mut child = start(test_support::command(program), steps);
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    fs::rename(program, program.with_extension("old")).unwrap();
    fs::rename(update, program).unwrap();
    finish(child)
}

#[test]
fn it_finds_its_pack_however_it_is_started() {
    let home = Tree::new(&[("elsewhere/", "")]);
    let game = fused(&home, "bin/game", "cave");
    assert_eq!(run(&game, "mount level path:level").unwrap(), "cavecave");

    #[cfg(unix)]
    {
        home.link("elsewhere/link", "../bin/game");
        for typed in ["../bin/game", "./link"] {
            let mut command = test_support::command(typed);
            command.current_dir(home.join("elsewhere"));
            assert_eq!(finish(start(command, "mount level")).unwrap(), "cave");
        }
    }
    // An emulator does not search the `PATH`.
    if std::env::var_os("BSTPAK_TEST_RUNNER").is_none() {
        let mut command = Command::new("game");
        command.env("PATH", home.join("bin")).current_dir(home.join("elsewhere"));
        assert_eq!(finish(start(command, "mount level")).unwrap(), "cave");
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#[test]
fn it_finds_its_pack_and_its_folder_when_the_dynamic_loader_starts_it() {
    let home = Tree::empty();
    let game = fused(&home, "my games/caf\u{e9}/game", "cave");
    let expected = format!("cave{}", game.canonicalize().unwrap().parent().unwrap().display());
    for options in [&[][..], &["--library-path", "."]] {
        let mut loader = Command::new("/lib64/ld-linux-x86-64.so.2");
        loader.args(options).arg("./my games/caf\u{e9}/game").current_dir(home.path());
        assert_eq!(finish(start(loader, "mount level exe-dir")).unwrap(), expected);
    }
    assert_eq!(run(&game, "mount level exe-dir").unwrap(), expected);
}

#[test]
fn no_pack_is_an_error_unless_it_is_optional() {
    assert_mentions(run(PROBE, "mount").unwrap_err(), &["fused-probe", "no pack", "pak fuse"]);
    assert_eq!(run(PROBE, "mount-optional level").unwrap(), "built in");
}

#[test]
fn a_download_that_was_cut_off_is_an_error_even_if_the_pack_is_optional() {
    let home = Tree::empty();
    let game = fused(&home, "game", "cave");
    let (own, whole) = (fs::metadata(PROBE).unwrap().len(), fs::metadata(&game).unwrap().len());
    for size in [whole - 1, whole - 100, own + 1] {
        let writing = WRITING.read().unwrap();
        fs::File::options().write(true).open(&game).unwrap().set_len(size).unwrap();
        drop(writing);
        assert_mentions(run(&game, "mount-optional level").unwrap_err(), &["game", "cut off"]);
    }
}

#[test]
fn it_keeps_its_own_assets_when_it_is_replaced() {
    let home = Tree::empty();
    let (game, update) = (fused(&home, "game", "old"), fused(&home, "update", "new"));
    let steps = "mount wait level refresh level mount level";
    assert_eq!(run_during_update(&game, &update, steps).unwrap(), "oldoldold");
    assert_eq!(run(&game, "mount level").unwrap(), "new");
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn it_never_reads_an_update_that_came_before_its_first_mount() {
    let home = Tree::empty();
    let (game, update) = (fused(&home, "game", "old"), fused(&home, "update", "new"));
    let outcome = run_during_update(&game, &update, "wait mount-optional level");
    if cfg!(windows) {
        assert_mentions(outcome.unwrap_err(), &["game", "replaced"]);
    } else if std::env::var_os("BSTPAK_TEST_RUNNER").is_none() {
        // An emulator stands in for `/proc/self/exe` with the path that it was given.
        assert_eq!(outcome.unwrap(), "old");
    }
}

#[cfg(unix)]
#[test]
fn a_running_program_can_be_fused_again() {
    let home = Tree::empty();
    let game = fused(&home, "game", "old");
    let mut child = start(test_support::command(&game), "mount wait level");
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    fused(&home, "game", "new");
    assert_eq!(finish(child).unwrap(), "old");
    assert_eq!(run(&game, "mount level").unwrap(), "new");
}
