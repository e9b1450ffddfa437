//! The `pak` command, run as a user runs it.

mod combining;
mod compression;
mod crashes;
mod editing;
mod executables;
mod fusing;
#[cfg(unix)]
mod limits;
mod manners;
mod reading;
mod safety;
#[cfg(target_os = "linux")]
mod terminal;
mod zips;

use std::process::Command;

use test_support::{Tree, assert_mentions};

/// Runs `pak` inside a folder. A command line is split at its spaces.
trait Shell {
    fn command(&self, line: &str) -> Command;

    /// The exit status, the output and the errors.
    fn run(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    /// Runs it with a limit on file size, which stands in for a full disk.
    #[cfg(unix)]
    fn run_on_full_disk(&self, line: &str) -> std::process::Output {
        let pak = self.command(line);
        // Shells count the limit in blocks of 512 or 1024 bytes.
        Command::new("sh")
            .args(["-c", r#"trap '' XFSZ; ulimit -f 1000; exec "$@""#, "sh"])
            .arg(pak.get_program())
            .args(pak.get_args())
            .current_dir(pak.get_current_dir().unwrap())
            .output()
            .unwrap()
    }

    /// The output of a command that must succeed without a word on standard error.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let (status, output, errors) = self.run(line);
        assert_eq!((status, &*errors), (0, ""), "pak {line}");
        output
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, mentions: &[&str]) {
        let (found, _, errors) = self.run(line);
        assert_eq!(found, status, "pak {line}: {errors}");
        assert_mentions(errors, mentions);
    }
}

impl Shell for Tree {
    fn command(&self, line: &str) -> Command {
        let mut command = test_support::command(env!("CARGO_BIN_EXE_pak"));
        command.args(line.split_whitespace()).current_dir(self.path());
        for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "SOURCE_DATE_EPOCH"] {
            command.env_remove(variable);
        }
        command
    }
}

/// A folder with `files` under `in/`, and `a.pak` made of them.
fn packed(files: &[(&str, &str)]) -> Tree {
    let home = Tree::new(&[("in/", "")]);
    for (name, contents) in files {
        home.write(&format!("in/{name}"), contents);
    }
    home.ok("create a.pak in --optional");
    home
}

/// The files of a patch, without its record.
fn names_in_patch(home: &Tree, patch: &str) -> Vec<String> {
    let listed = home.ok(&format!("list {patch}"));
    listed.lines().filter(|name| !name.starts_with(".wh..wh.patch-")).map(String::from).collect()
}

fn game() -> Tree {
    packed(&[
        ("art/wall.tga", "bricks"),
        ("map[1].txt", "x"),
        ("old/wall.tga", "stones"),
        ("saves/", ""),
    ])
}

/// Makes `a.pak`, whose table is one row, claim that its file is `size` zeros, in a sparse file.
/// The file's checksum is left wrong.
#[cfg(unix)]
fn inflate(home: &Tree, size: u64) {
    use std::os::unix::fs::FileExt;

    let bytes = home.read("a.pak");
    let (mut header, mut row) = (bytes[..32].to_vec(), bytes[bytes.len() - 40..].to_vec());
    row[16..24].copy_from_slice(&size.to_le_bytes());
    header[16..24].copy_from_slice(&(32 + size + 40).to_le_bytes());
    header[24..28].copy_from_slice(&crc32fast::hash(&row).to_le_bytes());
    let crc = crc32fast::hash(&header[..28]);
    header[28..].copy_from_slice(&crc.to_le_bytes());
    let file = std::fs::File::create(home.join("a.pak")).unwrap();
    file.write_all_at(&header, 0).unwrap();
    file.write_all_at(&row, 32 + size).unwrap();
}
