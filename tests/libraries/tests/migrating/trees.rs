//! Trees that cannot be committed, so they are made at run time. Each side lists them with the
//! function that its macro uses.

use bstpak::{Packer, Result};
use rust_embed::utils::{PathMatcher, get_files};
use test_support::Tree;

/// The names that rust-embed would embed, sorted.
pub fn theirs(tree: &Tree, include: &[&str]) -> Vec<String> {
    let folder = tree.path().to_str().unwrap().to_owned();
    let files = get_files(folder, PathMatcher::new(include, &[]));
    let mut names: Vec<_> = files.map(|file| file.rel_path).collect();
    names.sort();
    names
}

/// The names that `packer` would pack.
pub fn ours(packer: Packer<'_>) -> Result<Vec<String>> {
    let bytes = packer.optional(true).into_vec()?;
    Ok(bstpak::Pak::from_bytes(&bytes)?.files().map(|file| file.name().to_owned()).collect())
}

#[test]
fn clutter_is_left_out_unless_it_is_kept() {
    let tree = Tree::new(&[(".DS_Store", ""), (".git/HEAD", ""), (".hidden", "a")]);
    assert_eq!(ours(Packer::new(tree.path())).unwrap(), [".hidden"]);
    assert_eq!(ours(Packer::new(tree.path()).keep(["*"])).unwrap(), theirs(&tree, &[]));
}

#[test]
fn an_include_that_covers_nothing_is_refused() {
    let tree = Tree::new(&[("a.txt", "")]);
    assert_eq!(theirs(&tree, &["*.txt", "*.png"]), ["a.txt"]);
    assert!(ours(Packer::new(tree.path()).include(["*.txt", "*.png"])).is_err());
}

#[test]
fn an_env_file_is_refused_until_it_is_excluded_or_kept() {
    let tree = Tree::new(&[(".env", ""), ("a.txt", "")]);
    assert!(ours(Packer::new(tree.path())).is_err());
    assert_eq!(ours(Packer::new(tree.path()).exclude([".env"])).unwrap(), ["a.txt"]);
    assert_eq!(ours(Packer::new(tree.path()).keep([".env"])).unwrap(), theirs(&tree, &[]));
}

#[test]
fn a_key_an_lfs_pointer_and_a_link_as_text_are_refused() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 7\n",
        "0".repeat(64)
    );
    for contents in ["-----BEGIN PRIVATE KEY-----\nAAAA\n", &pointer, "../a.txt"] {
        let tree = Tree::new(&[("a.txt", ""), ("b/odd", contents)]);
        assert_eq!(theirs(&tree, &[]), ["a.txt", "b/odd"]);
        assert!(ours(Packer::new(tree.path())).is_err(), "{contents}");
    }
}

#[test]
#[cfg(unix)]
fn what_rust_embed_skips_is_refused_until_it_is_excluded() {
    let makers: [fn(&Tree); 3] = [
        |tree| tree.link("odd", "nowhere"),
        |tree| tree.link("odd", "."),
        |tree| drop(std::os::unix::net::UnixListener::bind(tree.join("odd")).unwrap()),
    ];
    for make in makers {
        let tree = Tree::new(&[("a.txt", "")]);
        make(&tree);
        assert!(ours(Packer::new(tree.path())).is_err());
        assert_eq!(ours(Packer::new(tree.path()).exclude(["odd"])).unwrap(), theirs(&tree, &[]));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_portable_are_refused() {
    for names in [&["a\\b"][..], &["a\tb"], &["\u{e9}", "e\u{301}"]] {
        let tree = Tree::empty();
        for name in names {
            tree.write(name, "");
        }
        assert_eq!(theirs(&tree, &[]).len(), names.len());
        assert!(ours(Packer::new(tree.path())).is_err(), "{names:?}");
    }
}
