//! `Pak`: exact lookup, listings and views of folders.

use bstpak::Pak;

use crate::{FIXTURE, archive, names};

/// The fixture with its hash index, and without.
fn both() -> [Pak<'static>; 2] {
    [FIXTURE.pak(), Pak::from_bytes(FIXTURE.pak().as_bytes()).unwrap()]
}

#[test]
fn get_takes_the_stored_name_exactly() {
    for pak in both() {
        assert_eq!(pak.get("a/b.txt").unwrap().as_str(), Ok("inside a"));
        for other in ["", "a", "a/", "/a/b.txt", "a\\b.txt", "A/b.txt", "docs/cafe\u{301} menu.txt"]
        {
            assert!(pak.get(other).is_none(), "{other}");
        }
    }
}

#[test]
fn a_subtree_has_relative_names() {
    for pak in both() {
        let textures = pak.subtree("./textures\\").unwrap();
        assert_eq!(names(textures), ["Floor.tga", "stone/twin.tga", "wall.tga"]);
        assert_eq!(textures.subtree("stone").unwrap().get("twin.tga").unwrap().bytes(), b"wall");
        assert_eq!(textures.glob("/*.tga").unwrap().count(), 2);
        assert!(textures.get("a.txt").is_none());
        assert!(["a.txt", "text", "textures/.."].iter().all(|name| pak.subtree(name).is_none()));
    }
}

#[test]
fn read_dir_is_in_name_order_although_the_table_is_not() {
    let bytes =
        archive(&[("a/x", ""), ("a b/x", ""), ("a b.c", ""), ("a.b", ""), ("a0", ""), ("b/", "")]);
    let children = Pak::from_bytes(&bytes).unwrap().read_dir("").unwrap();
    assert_eq!(
        children.map(|child| (child.name(), child.is_dir())).collect::<Vec<_>>(),
        [("a", true), ("a b", true), ("a b.c", false), ("a.b", false), ("a0", false), ("b", true)]
    );
}

#[test]
fn a_child_is_named_as_its_lister_takes_it() {
    for pak in both() {
        let children: Vec<_> = pak.read_dir("textures/").unwrap().collect();
        let named = children.iter().map(|child| (child.name(), child.bare_name()));
        assert!(named.skip(1).eq([("textures/stone", "stone"), ("textures/wall.tga", "wall.tga")]));
        assert_eq!(children[2].file().unwrap().name(), "textures/wall.tga");
        let mut deeper = pak.subtree("textures").unwrap().read_dir("stone").unwrap();
        assert_eq!(deeper.next().unwrap().name(), "stone/twin.tga");
    }
}

#[test]
fn a_pattern_may_be_in_either_unicode_form() {
    assert_eq!(FIXTURE.pak().glob("cafe\u{301}*").unwrap().count(), 1);
}
