//! Both readers, on the input as it is and with its checksums made right.

#![no_main]

use std::collections::BTreeSet;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use pak_core::{ErrorKind, Pak, PakFile};
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    compare_readers(bytes);
    let mut resealed = bytes.to_vec();
    fuzz::reseal(&mut resealed);
    compare_readers(&resealed);
});

fn compare_readers(bytes: &[u8]) {
    FILE.as_file().write_all_at(bytes, 0).unwrap();
    FILE.as_file().set_len(bytes.len() as u64).unwrap();
    let (pak, file) = match (Pak::from_bytes(bytes), PakFile::open(FILE.path())) {
        (Ok(pak), Ok(file)) => (pak, file),
        (Err(a), Ok(file)) if a.kind() == ErrorKind::Unsupported => return read_compressed(file),
        (Err(a), Err(b)) => return assert_eq!(a.kind(), b.kind(), "{a}; {b}"),
        (a, b) => panic!("the readers disagree: {a:?}; {b:?}"),
    };
    assert_eq!(pak.verify().is_ok(), file.verify().is_ok());

    let names: Vec<_> = pak.descriptors().map(|row| row.name()).collect();
    assert!(names.is_sorted_by(|a, b| a < b));
    for name in &names {
        assert!(!name.split('/').any(|segment| matches!(segment, "" | "." | "..")));
        assert!(
            name.match_indices('/').all(|(end, _)| names.binary_search(&&name[..end]).is_err())
        );
    }
    let tops: BTreeSet<_> = names.iter().filter_map(|name| name.split('/').next()).collect();
    assert!(pak.read_dir("").unwrap().map(|child| child.name()).eq(tops));

    for entry in pak.files() {
        assert_eq!(pak.get(entry.name()).unwrap().bytes(), entry.bytes());
        assert_eq!(file.get(entry.name()).unwrap().size(), entry.bytes().len() as u64);
        // `read` takes typed names, so a stored one that is not in form NFC is out of its reach.
        if unicode_normalization::is_nfc(entry.name()) {
            let expected = entry.is_intact().then_some(entry.bytes());
            assert_eq!(file.read(entry.name()).ok().as_deref(), expected);
        }
    }
}

/// Reading whole and streaming must agree, and give only what the descriptor promises.
fn read_compressed(pack: PakFile) {
    const LIMIT: u64 = 4 << 20;
    assert!(pack.files().any(|file| file.codec().is_some()));
    let pack = pack.max_decoded_size(LIMIT);
    for file in pack.files().filter(|file| unicode_normalization::is_nfc(file.name())) {
        let whole = pack.read(file.name());
        if file.size() > LIMIT {
            assert_eq!(whole.unwrap_err().kind(), ErrorKind::TooLarge);
            continue;
        }
        let mut streamed = Vec::new();
        let streamed = pack.copy_to(file.name(), &mut streamed).map(|()| streamed);
        assert_eq!(whole.as_ref().ok(), streamed.as_ref().ok());
        if let Ok(bytes) = whole {
            assert_eq!((bytes.len() as u64, crc32fast::hash(&bytes)), (file.size(), file.crc32()));
        }
    }
}
