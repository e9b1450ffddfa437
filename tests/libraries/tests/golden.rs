//! The recipe for insta, as docs/testing.md gives it.

use bstpak::{Entry, Pak};

bstpak::test_each!(renders, "tests/cases", cases = ["*.in"]);

fn renders(case: Entry<'static>, _fixtures: Pak<'static>) {
    insta::assert_snapshot!(case.name(), case.as_str().unwrap().to_uppercase());
}
