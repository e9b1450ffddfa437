//! Exit statuses, help, pipes and hostile names.

use std::process::Stdio;

use test_support::{Tree, assert_mentions};

use crate::{Shell, packed};

#[test]
fn wrong_usage_exits_with_2() {
    let home = Tree::empty();
    for line in [
        "",
        "frobnicate",
        "list",
        "add a.pak",
        "create a.pak . --align 3",
        "create a.pak . --exclude [",
        "extract a.pak --max-size lots",
        "list a.pak --archive 0",
        "remove a.pak",
        "remove a.pak --glob [",
        "extract a.pak --force --skip-existing",
        "merge a.pak b.pak",
    ] {
        home.fails(line, 2, &["--help"]);
    }
    assert!(home.contents().is_empty());
}

#[test]
fn every_verb_has_examples_and_completions() {
    let home = Tree::empty();
    let verbs = "create list cat extract add remove rename compact verify info diff patch merge completions";
    let verbs: Vec<_> = verbs.split(' ').collect();
    for verb in &verbs {
        assert_mentions(
            home.ok(&format!("{verb} --help")),
            &["Example", &format!("\n  pak {verb} ")],
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(home.ok(&format!("completions {shell}")), &verbs);
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    // Each output is more than a pipe holds, so that the command must meet the closed end.
    let home = packed(&[]);
    let mut editor = pak_core::Editor::open(home.join("a.pak")).unwrap();
    editor.add_bytes("big", vec![1; 1 << 20]).unwrap();
    (0..1200).for_each(|n| editor.add_bytes(&format!("{n:01000}"), "").unwrap());
    editor.commit().unwrap();
    for (line, status) in [("cat a.pak big", 0), ("list a.pak", 0), ("diff a.pak in", 1)] {
        let piped = home.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = piped.unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &[][..]), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_is_a_failure() {
    let home = crate::game();
    for line in ["cat a.pak art/wall.tga", "list a.pak", "info a.pak"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(home.command(line).stdout(full).output().unwrap().status.code(), Some(1));
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    const NAME: &str = "a\u{9b}2J\u{202e}.\u{85}";
    let home = packed(&[(&format!("{NAME}/{NAME}"), "1"), (&format!("b/{NAME}"), "2")]);
    let mut bytes = home.read("a.pak");
    bytes[32] ^= 1;
    home.write("a.pak", bytes);
    for line in [
        "list a.pak",
        "list --json a.pak",
        "info a.pak",
        "verify a.pak",
        "diff a.pak in/b",
        "remove a.pak --\u{9b}2J",
    ] {
        let (_, output, errors) = home.run(line);
        let text = output + &errors;
        assert!(
            text.contains("9b") && !text.contains(['\u{9b}', '\u{202e}', '\u{85}']),
            "{text:?}"
        );
    }
    let listed: serde_json::Value = serde_json::from_str(&home.ok("list --json a.pak b")).unwrap();
    assert_eq!(listed[0]["name"], format!("b/{NAME}"));
}
