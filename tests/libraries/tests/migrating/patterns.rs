//! The table "Patterns", in its order.

use bstpak::Packer;
use test_support::Tree;

use crate::trees::{ours, theirs};

/// Checks one row. `there` is what rust-embed's `pattern` covers among `files`, and `here` is what
/// the same text covers for us, or `None` if it is refused. `rewritten` must cover `there`.
#[track_caller]
fn check(files: &[&str], pattern: &str, there: &[&str], here: Option<&[&str]>, rewritten: &[&str]) {
    let tree = Tree::empty();
    for name in files {
        tree.write(name, "");
    }
    // Unlike `include`, `exclude` may cover nothing.
    let covered_by = |patterns: &[&str]| {
        let left = ours(Packer::new(tree.path()).exclude(patterns)).ok()?;
        Some(files.iter().copied().filter(|name| !left.iter().any(|it| it == name)).collect())
    };
    assert_eq!(theirs(&tree, &[pattern]), there);
    assert_eq!(covered_by(&[pattern]), here.map(<[_]>::to_vec));
    assert_eq!(covered_by(rewritten), Some(there.to_vec()));
}

#[test]
fn the_commonest_patterns_mean_the_same() {
    let files = ["a.png", "images/b.png", "images/icons/c.png", "x/images/d.txt"];
    for (pattern, covered) in [
        ("*.png", &files[..3]),
        ("**/*.png", &files[..3]),
        ("images/*", &files[1..3]),
        ("images/**", &files[1..3]),
        ("images/b.png", &files[1..2]),
        ("*.PNG", &[]),
    ] {
        check(&files, pattern, covered, Some(covered), &[pattern]);
    }
}

#[test]
fn our_wildcards_stop_at_a_slash() {
    let files = ["js/a.map", "js/vendor/a.map"];
    check(&files, "js/*.map", &files, Some(&files[..1]), &["js/**/*.map"]);
    let files = ["a-b", "a/b"];
    check(&files, "a?b", &files, Some(&files[..1]), &["/a?b", "a/b"]);
    check(&files, "a[!x]b", &files, Some(&files[..1]), &["/a[!x]b", "a/b"]);
}

#[test]
fn our_patterns_without_a_slash_match_at_any_depth() {
    let files = ["docs/index.html", "index.html"];
    check(&files, "index.html", &files[1..], Some(&files), &["/index.html"]);
}

#[test]
fn our_patterns_match_folders() {
    let files = ["drafts/a", "old.js/a"];
    check(&files, "drafts", &[], Some(&files[..1]), &[]);
    check(&files, "drafts/", &[], Some(&files[..1]), &[]);
    check(&files, "*.js", &[], Some(&files[1..]), &[]);
}

#[test]
fn our_patterns_may_start_with_a_slash() {
    check(&["a"], "/a", &[], Some(&["a"]), &[]);
    check(&["a"], "./a", &[], Some(&["a"]), &[]);
}

#[test]
fn we_have_no_named_classes() {
    check(&["1.txt"], "[[:digit:]].txt", &["1.txt"], None, &["/[0-9].txt"]);
}

#[test]
fn we_match_characters_and_not_bytes() {
    check(&["é"], "?", &[], Some(&["é"]), &[]);
    check(&["é"], "??", &["é"], Some(&[]), &["?"]);
    check(&["\u{e9}"], "e\u{301}", &[], Some(&["\u{e9}"]), &[]);
}

#[test]
fn we_refuse_braces_escapes_and_odd_segments() {
    let files = ["!a", "a.jpg", "a.png", "a[1]"];
    check(&files, "*.{png,jpg}", &files[1..3], None, &["*.png", "*.jpg"]);
    #[cfg(unix)]
    check(&files, r"a\[1\]", &files[3..], None, &["/a[[]1]"]);
    check(&files, "!a", &files[..1], None, &["/!a"]);
    for pattern in ["", "x//a.png", "../a.png"] {
        check(&files, pattern, &[], None, &[]);
    }
}
