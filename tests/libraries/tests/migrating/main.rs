//! Each row of docs/migrating.md, run against the real peer on the same tree.

mod from_include_dir;
mod from_rust_embed;
mod patterns;
mod trees;

/// The recipes that cannot run as doctests are files here, so the manual must have the same text.
#[test]
fn the_manual_has_the_recipes_that_are_tested() {
    assert!(include_str!("../../../../docs/migrating.md").contains(include_str!("../../build.rs")));
    let (_header, insta) = include_str!("../golden.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../../../../docs/testing.md").contains(insta));
}
