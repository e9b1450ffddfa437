//! `test_each!` under tokio.

use bstpak::{Entry, Pak};
use tokio::task::yield_now;

bstpak::test_each!(#[tokio::test] async spawns, "tests/cases", cases = ["*.in"]);

async fn spawns(case: Entry<'static>, _: Pak<'static>) {
    let size = tokio::spawn(async move { case.bytes().len() }).await.unwrap();
    assert!(size > 0);
}

bstpak::test_each!(#[tokio::test] async known_failures, "tests/cases", fails = ["*.in"]);

async fn known_failures(case: Entry<'static>, _: Pak<'static>) -> Result<(), &'static str> {
    yield_now().await;
    assert_eq!(case.name(), "hello.in");
    Err("one case panics, and the other returns this")
}

mod imported_attribute {
    use tokio::test as on_tokio_test;

    bstpak::test_each!(
        #[on_tokio_test(flavor = "current_thread")]
        #[should_panic = "`nested` no longer fails"]
        async fixed,
        "tests/cases",
        folders = ["/*"],
        fails = ["nested"],
    );

    async fn fixed(_: &'static str, _: bstpak::Pak<'static>) {
        super::yield_now().await;
    }
}
