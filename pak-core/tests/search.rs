//! Finding archives inside other files.

#![cfg(feature = "std")]

use pak_core::{ErrorKind, Packer, PakFile};
use test_support::{Tree, assert_mentions};

fn pack_of(name: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let source = Tree::empty();
    source.write(name, bytes);
    Packer::new(source.path()).into_vec().unwrap()
}

#[test]
fn finds_each_archive_but_not_a_pack_that_is_an_asset() {
    let inner = pack_of("inner.txt", "1");
    let (first, second) = (pack_of("dlc.pak", &inner), pack_of("b.txt", "2"));
    let noise = b"MZ is not a BSTPAK archive, and nor is BSTPAKBSTPAK".as_slice();
    let home = Tree::empty();
    let found = PakFile::find_in(home.write("game", [noise, &first, &second, noise].concat()));
    let found: Vec<_> = found.unwrap().into_iter().map(Result::unwrap).collect();

    let offsets: Vec<_> = found.iter().map(|pack| pack.offset() as usize).collect();
    assert_eq!(offsets, [noise.len(), noise.len() + first.len()]);
    assert_eq!(found[0].read("dlc.pak").unwrap(), inner);
    found[1].extract_to(home.join("out")).unwrap();
    assert_eq!(home.read("out/b.txt"), b"2");
}

#[test]
fn finds_a_header_across_the_edge_of_a_read() {
    let pack = pack_of("a", "1");
    for start in (0..2).chain(65_490..65_540) {
        let bytes = [vec![b'B'; start], pack.clone()].concat();
        let found = find_in_bytes(&bytes).unwrap();
        assert!(matches!(&found[..], [Ok(range)] if *range == (start..bytes.len())), "{start}");
    }
}

#[test]
fn an_archive_that_cannot_be_opened_is_reported_and_hides_no_other() {
    let (big, small) = (pack_of("a", [1; 100]), pack_of("b", "2"));
    let mut newer = small.clone();
    newer[10] = 3;
    let crc = crc32fast::hash(&newer[..28]);
    newer[28..32].copy_from_slice(&crc.to_le_bytes());

    let found = find_in_bytes(&[&big[..40], &small, &newer, &big[..40]].concat()).unwrap();
    let [Err(damaged), Ok(sound), Err(newer), Err(cut)] = &found[..] else { panic!("{found:?}") };
    assert_mentions(damaged, &["at byte 0", "damaged"]);
    assert_eq!(*sound, 40..40 + small.len());
    assert_eq!((newer.kind(), cut.kind()), (ErrorKind::NewerVersion, ErrorKind::Truncated));
}

#[test]
fn the_number_of_archives_is_limited() {
    let empty = Packer::new(Tree::empty().path()).optional(true).into_vec().unwrap();
    assert_eq!(find_in_bytes(&empty.repeat(4096)).unwrap().len(), 4096);
    assert_eq!(find_in_bytes(&empty.repeat(4097)).unwrap_err().kind(), ErrorKind::TooLarge);
}

/// Where each archive lies in a file of these bytes.
fn find_in_bytes(bytes: &[u8]) -> pak_core::Result<Vec<pak_core::Result<std::ops::Range<usize>>>> {
    let tree = test_support::Tree::empty();
    let range =
        |pack: pak_core::PakFile| pack.offset() as usize..(pack.offset() + pack.size()) as usize;
    Ok(pak_core::PakFile::find_in(tree.write("program", bytes))?
        .into_iter()
        .map(|found| found.map(range))
        .collect())
}
