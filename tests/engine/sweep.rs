//! What other processes leave behind. Each child is this test program, running only [`child`].

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs, io, process};

use bstpak::{Mount, Resolver, ResourceManager};
use test_support::Tree;

use crate::{Game, count_in};

const CHILD_ARGUMENTS: [&str; 4] = ["--exact", "sweep::child", "--ignored", "--nocapture"];

/// Requests `x`, says what came of it, and exits without dropping anything once its input ends.
#[test]
#[ignore = "run by the other tests here"]
fn child() {
    let (Some(home), Some(temp)) = (env::var_os("GAME_HOME"), env::var_os("GAME_TEMP")) else {
        return;
    };
    let resources = ResourceManager::new_in(
        Resolver::builder().mount(Mount::path(Path::new(&home).join("base.pak"))).build().unwrap(),
        temp,
    );
    match resources.request_file("x") {
        Ok(file) => println!("\nanswer: {}", file.path().display()),
        Err(error) => println!("\nanswer: {error}"),
    }
    io::stdin().read_to_end(&mut Vec::new()).unwrap();
    process::exit(0);
}

fn this_program() -> Command {
    let mut command = test_support::command(env::current_exe().unwrap());
    command.args(CHILD_ARGUMENTS);
    command
}

fn start(mut command: Command, game: &Game, temp: &Path) -> (Child, String) {
    command.env("GAME_HOME", game.home.path()).env("GAME_TEMP", temp);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let answer = lines.find_map(|line| Some(line.strip_prefix("answer: ")?.to_owned())).unwrap();
    (child, answer)
}

/// The private folder that a killed process left in `temp`.
fn abandoned(game: &Game, temp: &Path) -> PathBuf {
    let (mut child, path) = start(this_program(), game, temp);
    child.kill().unwrap();
    child.wait().unwrap();
    Path::new(&path).ancestors().nth(2).unwrap().to_owned()
}

#[test]
fn nothing_piles_up_and_the_living_are_left_alone() {
    let game = Game::new(&["x"]);
    let mine = game.manager().request_file("x").unwrap();
    let (mut living, theirs) = start(this_program(), &game, game.temp.path());
    for run in 0..20 {
        let (mut child, _) = start(this_program(), &game, game.temp.path());
        if run % 2 == 0 {
            child.kill().unwrap();
        }
        child.wait().unwrap();
        assert_eq!(count_in(game.temp.path()), 3, "run {run}");
    }
    game.manager();
    assert_eq!(count_in(game.temp.path()), 2);
    assert!(mine.path().exists() && Path::new(&theirs).exists());

    living.wait().unwrap();
    drop(mine);
    game.manager();
    assert_eq!(count_in(game.temp.path()), 0);
}

/// Version 0.1 marks its folder with `owner`, and takes no lock.
#[cfg(unix)]
#[test]
fn the_folder_of_a_running_program_of_version_0_1_is_left_alone() {
    let game = Game::new(&["x"]);
    let theirs = abandoned(&game, game.temp.path());
    fs::remove_file(theirs.join("lock")).unwrap();
    let _mark = std::os::unix::net::UnixDatagram::bind(theirs.join("owner")).unwrap();
    fs::File::open(&theirs).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    game.manager();
    assert!(theirs.join("owner").exists() && theirs.join("0/x").exists());
}

#[test]
fn what_we_did_not_make_is_never_swept() {
    let (game, elsewhere) = (Game::new(&["x"]), Tree::empty());
    let left = abandoned(&game, elsewhere.path());
    let name = left.file_name().unwrap().to_str().unwrap();
    let unmarked =
        game.temp.write(&format!("{}0123456789abcdef/0/x", &name[..name.len() - 16]), "");
    #[cfg(unix)]
    game.temp.link(name, &left);
    game.manager();
    assert!(unmarked.exists() && left.join("0/x").exists());

    let mut current = left.clone();
    for other in [format!("{name}.bak"), "bstpak-of_another-machine-0123456789abcdef".to_owned()] {
        fs::rename(&current, game.temp.join(&other)).unwrap();
        current = game.temp.join(&other);
        game.manager();
        assert!(current.join("0/x").exists(), "{other}");
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_was_never_marked_goes_once_it_is_old() {
    let game = Game::new(&["x"]);
    let left = abandoned(&game, game.temp.path());
    fs::remove_dir_all(&left).unwrap();
    fs::create_dir(&left).unwrap();
    game.manager();
    assert!(left.exists());

    fs::File::open(&left).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    game.manager();
    assert!(!left.exists());
}

/// A limit on file size stands in for a full disk: both fail a write halfway.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_no_partial_file() {
    let game = Game::new(&[]);
    game.pack("base.pak", &[("x", &"x".repeat(1 << 20))]);
    let (mut limited, program) = (Command::new("sh"), this_program());
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$@""#, "sh"]);
    limited.arg(program.get_program()).args(program.get_args());
    let (mut child, answer) = start(limited, &game, game.temp.path());
    test_support::assert_mentions(answer, &["cannot write", "/x`"]);
    assert_eq!(count_in(game.temp.path()), 0);
    child.wait().unwrap();
}
