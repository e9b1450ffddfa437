//! Each row of docs/migrating.md, run against the real peer on the same tree.

/// Runs the same code on an `EmbeddedPak`, and on the resolver that `with_overrides` makes of it. So
/// a call that the two do not share fails to compile.
macro_rules! with_and_without_overrides {
    ($embedded:expr, |$assets:ident| $check:expr) => {{
        let $assets = $embedded;
        $check;
        let $assets = $assets.with_overrides("no such folder");
        $check;
    }};
}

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
