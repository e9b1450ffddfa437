use bstpak::{ErrorKind, Pak, PakFile};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, archive, failure, forge};

fn names_on(disk: &Tree) -> Vec<String> {
    disk.contents().into_keys().collect()
}

#[test]
fn a_sub_folder_comes_out_under_relative_names() {
    let (from_view, from_file, home) = (Tree::empty(), Tree::empty(), Tree::empty());
    FIXTURE.pak().subtree("textures").unwrap().extract_to(from_view.path()).unwrap();
    let pack = PakFile::open(home.write("x.pak", FIXTURE.pak().as_bytes())).unwrap();
    pack.extractor().subtree("/textures/").write_to(from_file.path()).unwrap();
    assert_eq!(names_on(&from_view), ["Floor.tga", "stone/twin.tga", "wall.tga"]);
    assert_eq!(from_view.contents(), from_file.contents());
}

#[test]
fn only_the_named_files_and_folders_come_out() {
    let out = Tree::empty();
    let missing = FIXTURE.pak().extractor().only(["a", "bytes.bi"]).write_to(out.path());
    assert_mentions(missing.unwrap_err(), &["did you mean `bytes.bin`?"]);
    FIXTURE
        .pak()
        .extractor()
        .only(["a", "a/b.txt", "textures\\wall.tga"])
        .write_to(out.path())
        .unwrap();
    assert_eq!(names_on(&out), ["a/b.txt", "textures/wall.tga"]);
}

#[test]
fn a_conflict_is_found_before_anything_is_written() {
    for (obstacle, overwrite) in
        [("textures/wall.tga", false), ("textures", true), ("textures/wall.tga/", true)]
    {
        let out = Tree::new(&[(obstacle, "mine")]);
        let before = out.contents();
        let result = FIXTURE.pak().extractor().overwrite(overwrite).write_to(out.path());
        assert_eq!(failure(result), ErrorKind::AlreadyExists, "{obstacle}");
        assert_eq!(out.contents(), before);
    }
}

#[test]
fn a_damaged_file_replaces_nothing_and_leaves_nothing() {
    let mut bytes = archive(&[("a", "new")]);
    bytes[32] ^= 1;
    for out in [Tree::empty(), Tree::new(&[("a", "old")])] {
        let before = out.contents();
        let result =
            Pak::from_bytes(&bytes).unwrap().extractor().overwrite(true).write_to(out.path());
        assert_eq!(failure(result), ErrorKind::Damaged);
        assert_eq!(out.contents(), before);
    }
}

#[test]
fn shared_bytes_cannot_fill_the_disk() {
    let data = vec![0; 1 << 20];
    let row = forge::file("", 32, &data);
    let rows: Vec<_> =
        (100..300).map(|n| forge::Row { name: n.to_string().into(), ..row.clone() }).collect();
    let (bytes, out) = (forge::archive(&data, &rows), Tree::empty());
    assert_eq!(
        failure(Pak::from_bytes(&bytes).unwrap().extract_to(out.path())),
        ErrorKind::TooLarge
    );
    assert!(out.contents().is_empty());
}

#[cfg(windows)]
#[test]
fn names_that_windows_would_misread_are_refused() {
    for names in [&["c:a"][..], &["nul"], &["a."], &["A", "a"]] {
        let rows: Vec<_> = names.iter().map(|name| forge::empty(name)).collect();
        let (bytes, out) = (forge::archive(b"", &rows), Tree::empty());
        assert_mentions(
            Pak::from_bytes(&bytes).unwrap().extract_to(out.path()).unwrap_err(),
            &names[..1],
        );
        assert!(out.contents().is_empty());
    }
}
