//! Input past each limit in `docs/format.md` is refused, in far less memory than it claims.

use std::fs::File;
use std::process::Command;

use test_support::{Tree, assert_mentions};

use crate::Shell;

#[allow(dead_code)]
#[path = "../../../tests/runtime/forge.rs"]
mod forge;

/// Each reads `a.pak` in its own way.
const READERS: [&str; 7] = [
    "list a.pak",
    "cat a.pak x",
    "info a.pak",
    "verify a.pak",
    "extract a.pak -C out",
    "remove a.pak x",
    "compact a.pak",
];

/// Runs `pak` in 128 MiB of address space. An emulator would need more than that for itself.
#[track_caller]
fn refuses(home: &Tree, line: &str, mentions: &[&str]) {
    let is_emulated = std::env::var_os("BSTPAK_TEST_RUNNER").is_some();
    // macOS has no such cap.
    let cap = if is_emulated || cfg!(target_os = "macos") { "" } else { "ulimit -v 131072 &&" };
    let pak = home.command(line);
    let output = Command::new("sh")
        .args(["-c", &format!(r#"{cap} exec "$@""#), "sh"])
        .arg(pak.get_program())
        .args(pak.get_args())
        .current_dir(home.path())
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "pak {line}: {errors}");
    assert_mentions(errors, mentions);
    assert!(!home.join("out").exists());
}

/// A sparse `a.pak` that is as long as its header says.
fn claiming(count: u32, name_width: u16) -> Tree {
    let home = Tree::empty();
    let length = 32 + u64::from(count) * u64::from(name_width + 32);
    let path = home.write("a.pak", forge::header(count, name_width, length, 0));
    File::options().write(true).open(path).unwrap().set_len(length).unwrap();
    home
}

#[test]
fn too_many_descriptors() {
    let home = claiming(4_000_001, 8);
    for line in READERS {
        refuses(&home, line, &["`a.pak`", "limit of 4,000,000 files"]);
    }
}

#[test]
fn too_large_a_table() {
    let home = claiming((1 << 30) / (1024 + 32) + 1, 1024);
    for line in READERS {
        refuses(&home, line, &["`a.pak`", "limit of 1 GiB"]);
    }
}

#[test]
fn too_wide_a_name_in_a_pack() {
    let home = claiming(1_000_000, 1032);
    for line in READERS {
        refuses(&home, line, &["`a.pak`", "descriptor size"]);
    }
}

// Elsewhere a whole path may be no longer than this.
#[cfg(target_os = "linux")]
#[test]
fn too_long_a_name_on_disk() {
    let home = crate::game();
    let longest = format!("{}/", "d".repeat(203)).repeat(5) + "file";
    assert_eq!(longest.len(), 1024);
    home.write(&format!("in/{longest}"), "");
    home.ok("create a.pak in");

    let before = home.read("a.pak");
    home.write(&format!("in/{longest}s"), "");
    for line in ["create a.pak in", "add a.pak -C in ."] {
        refuses(&home, line, &["ddd", "longer than 1024 bytes"]);
        assert!(home.read("a.pak") == before);
    }
}

#[test]
fn too_much_to_extract() {
    let home = Tree::empty();
    let data = vec![1; 1 << 20];
    let shared = forge::file("", 32, &data);
    let rows = (0..1000).map(|n| forge::Row { name: format!("{n:03}").into(), ..shared });
    home.write("a.pak", forge::archive(&data, &rows.collect::<Vec<_>>()));
    refuses(&home, "extract a.pak -C out", &["1048576000 bytes", "size limit", "--max-size"]);
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_file_gets_no_memory_for_what_it_claims() {
    // One block, that claims a terabyte; and 12 GiB of blocks, that claim a megabyte.
    for (blocks, size, cause) in [(1, 1 << 40, "less than"), (100_000, 1 << 20, "more than")] {
        let home = Tree::empty();
        home.write("a.pak", forge::compressed(2, &forge::zstd_zeros(blocks), size, 0));
        for line in ["cat a.pak x", "verify a.pak", "compact a.pak"] {
            refuses(&home, line, &["`x` in `a.pak`", cause]);
        }
        if size == 1 << 40 {
            refuses(&home, "extract a.pak -C out", &["--max-size"]);
        }
    }
}
