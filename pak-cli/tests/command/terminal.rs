//! What changes when the output is a terminal.

use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use test_support::Tree;

use crate::{Shell, game, inflate, packed};

/// Starts `command` on a new terminal, and returns the end from which its screen is read.
fn on_terminal(mut command: Command) -> (Child, File) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = pty::openpt(flags).unwrap();
    pty::unlockpt(&screen).unwrap();
    let terminal = pty::ioctl_tiocgptpeer(&screen, flags).unwrap();
    command.env("TERM", "xterm").stdout(terminal.try_clone().unwrap()).stderr(terminal);
    (command.spawn().unwrap(), screen.into())
}

/// Reads until `text` appears or the command ends, and says which.
fn shows(screen: &mut File, text: &str) -> bool {
    let (mut seen, mut chunk) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = screen.read(&mut chunk) {
        seen.extend(&chunk[..count]);
        if String::from_utf8_lossy(&seen).contains(text) {
            return true;
        }
    }
    false
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let home = game();
    for line in ["info a.pak", "list missing.pak", "--help"] {
        for no_color in ["", "1"] {
            let mut command = home.command(line);
            command.env("NO_COLOR", no_color);
            let (mut child, mut screen) = on_terminal(command);
            assert_eq!(shows(&mut screen, "\x1b["), no_color.is_empty(), "{line}");
            child.wait().unwrap();
        }
        let (_, output, errors) = home.run(line);
        assert!(!(output + &errors).contains('\x1b'));
    }
}

#[test]
fn long_work_shows_a_bar_and_stops_on_a_signal() {
    let home = packed(&[("vast", "x")]);
    inflate(&home, 64 << 30);
    let (mut child, mut screen) = on_terminal(home.command("verify a.pak"));
    assert!(shows(&mut screen, "/64.00 GiB"));
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
}

/// Starts extracting a vast file into `out`, and returns once progress has been reported.
fn extracting(home: &Tree, mut command: Command) -> Child {
    let mut child = command.spawn().unwrap();
    while written(home) <= 1 << 20 {
        assert!(child.try_wait().unwrap().is_none());
    }
    child
}

fn written(home: &Tree) -> u64 {
    fn size(path: &Path) -> u64 {
        match std::fs::read_dir(path) {
            Ok(items) => items.flatten().map(|item| size(&item.path())).sum(),
            Err(_) => path.metadata().map_or(0, |file| file.len()),
        }
    }
    size(&home.join("out"))
}

#[test]
fn an_interrupted_extraction_leaves_no_short_file() {
    let signals = [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL];
    for (signal, name) in signals.into_iter().flat_map(|it| [(it, "vast"), (it, "new/vast")]) {
        let home = packed(&[(name, "x")]);
        inflate(&home, 2 << 30);
        // The tests themselves may have been started with a signal ignored.
        let mut child = extracting(&home, under(&home, &["env", "--default-signal"]));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(!home.join("out").join(name).exists());
        assert_eq!(written(&home) > 0, signal == Signal::KILL, "only a kill leaves the draft");
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let home = packed(&[("vast", "x")]);
    inflate(&home, 2 << 30);
    let mut child = extracting(&home, under(&home, &["env", "--ignore-signal=HUP"]));
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    let goal = written(&home) + (8 << 20);
    while written(&home) < goal {
        assert!(child.try_wait().unwrap().is_none());
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

/// The extraction, started through `launcher`.
fn under(home: &Tree, launcher: &[&str]) -> Command {
    let (pak, mut command) = (home.command("extract a.pak -C out"), Command::new(launcher[0]));
    command.args(&launcher[1..]).arg(pak.get_program()).args(pak.get_args());
    command.current_dir(home.path());
    command
}

#[test]
fn a_long_wait_for_the_lock_is_explained() {
    let home = game();
    let editor = pak_core::Editor::open(home.join("a.pak")).unwrap();
    let (mut child, mut screen) = on_terminal(home.command("remove a.pak old"));
    assert!(shows(&mut screen, "waiting for another writer of `a.pak`"));
    drop(editor);
    assert!(child.wait().unwrap().success());
}
