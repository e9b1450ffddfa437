//! The manual's example of checking a signature, on a pack that `minisign -S` signed.

#![cfg(feature = "std")]

include!("example.rs");

use bstpak::Resolver;
use test_support::{Tree, assert_mentions};

const PACK: &[u8] = include_bytes!("../golden/v2.pak");
const SIGNATURE: &str = include_str!("v2.pak.minisig");
const PUBLIC_KEY: &str = "RWSH9h6KXbe8OI8hMNJlHcHMODLONtR9/KqQSgahsoXSSEe2aE/s1NRg";

fn mount(home: &Tree, pack: &[u8]) -> Result<Mount, Box<dyn Error>> {
    signed_mount(&home.write("dlc.pak", pack), &home.write("dlc.minisig", SIGNATURE), PUBLIC_KEY)
}

#[test]
fn the_manual_shows_this_very_code() {
    assert!(include_str!("../../docs/shipping.md").contains(include_str!("example.rs")));
}

#[test]
fn the_pack_that_was_checked_is_the_one_that_is_mounted() {
    let home = Tree::empty();
    let mount = mount(&home, PACK).unwrap();
    home.rename("dlc.pak", "checked.pak");
    home.write("dlc.pak", "something else");

    let assets = Resolver::builder().mount(mount).build().unwrap();
    assets.refresh().unwrap();
    let checked = PakFile::open(home.join("checked.pak")).unwrap();
    let file = checked.files().find(|file| file.codec().is_none() && file.size() > 0).unwrap();
    assert_eq!(assets.read(file.name()).unwrap().bytes(), checked.read(file.name()).unwrap());
}

#[test]
fn another_pack_is_refused_however_sound() {
    let error = mount(&Tree::empty(), include_bytes!("../golden/v1.pak")).unwrap_err();
    assert_mentions(error, &["signature"]);
}
