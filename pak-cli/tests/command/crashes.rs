//! Real processes: killed, racing, and out of space.

use std::thread;
use std::time::Instant;

use pak_core::Pak;
use test_support::Tree;

use crate::{Shell, packed};

/// `a.pak`, with dead space, and under `in/` a file that it lacks.
fn ready_to_change() -> Tree {
    let home = packed(&[("old", &"o".repeat(2 << 20)), ("dead", "x"), ("small", "y")]);
    home.ok("remove a.pak dead --in-place");
    home.write("in/new", "n".repeat(2 << 20));
    home
}

const WRITERS: [&str; 4] =
    ["remove a.pak small", "add a.pak -C in new", "compact a.pak", "create a.pak in"];

fn files_beside_the_pack(home: &Tree) -> usize {
    std::fs::read_dir(home.path()).unwrap().count() - ["a.pak", "in"].len()
}

#[test]
fn a_writer_killed_at_any_moment_leaves_the_old_pack_or_the_new() {
    const MOMENTS: u32 = 16;
    for line in WRITERS {
        let home = ready_to_change();
        let (old, started) = (home.read("a.pak"), Instant::now());
        home.ok(line);
        let (duration, new) = (started.elapsed(), home.read("a.pak"));
        assert!(new != old);

        let mut killed = 0;
        for moment in 0..MOMENTS {
            home.write("a.pak", &old);
            let mut writer = home.command(line).spawn().unwrap();
            thread::sleep(duration * moment / MOMENTS);
            // It may have finished already.
            let _ = writer.kill();
            killed += u32::from(!writer.wait().unwrap().success());
            let file = home.read("a.pak");
            let pack = Pak::from_bytes(&file).unwrap().as_bytes();
            assert!(pack == old || pack == new, "pak {line}, killed at moment {moment}");
        }
        assert!(killed > 0);
        // Unless the last writer got through, the next one must clear up after it.
        if Pak::from_bytes(&home.read("a.pak")).unwrap().as_bytes() == old {
            home.ok(line);
        }
        assert!(home.read("a.pak") == new);
        assert_eq!(files_beside_the_pack(&home), 0);
    }
}

#[cfg(unix)]
#[test]
fn a_writer_that_runs_out_of_space_leaves_the_old_pack() {
    let home = ready_to_change();
    let old = home.read("a.pak");
    for line in WRITERS {
        let output = home.run_on_full_disk(line);
        assert_eq!(output.status.code(), Some(1));
        test_support::assert_mentions(String::from_utf8_lossy(&output.stderr), &["write `a.pak`"]);
        assert!(home.read("a.pak") == old);
        assert_eq!(files_beside_the_pack(&home), 0);
    }
}

#[test]
fn simultaneous_commands_lose_nothing() {
    let home = packed(&[("first", "")]);
    let mut writers = Vec::new();
    for n in 0..8 {
        home.write(&format!("in/{n}"), n.to_string());
        for line in [&format!("add a.pak -C in {n}"), "compact a.pak"] {
            writers.push(home.command(line).spawn().unwrap());
        }
    }
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));
    assert_eq!(home.ok("diff a.pak in"), "");
    assert_eq!(files_beside_the_pack(&home), 0);
}
