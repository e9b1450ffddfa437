//! The search for archives in an executable, against trying every offset.

#![no_main]

use pak_core::{ErrorKind, Pak};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    compare_with_brute_force(bytes);
    // Astride the edge of the search's 64 KiB window.
    let mut program = vec![0; (64 << 10) - bytes.len() % 48];
    let start = program.len();
    program.extend(bytes);
    fuzz::reseal(&mut program[start..]);
    compare_with_brute_force(if bytes.len().is_multiple_of(61) {
        &program
    } else {
        &program[start..]
    });
});

fn compare_with_brute_force(bytes: &[u8]) {
    let (mut expected, mut start) = (Vec::new(), 0);
    while start < bytes.len() {
        let length = length_of_archive(&bytes[start..]);
        expected.extend(length.map(|length| start..start + length));
        start += length.unwrap_or(1);
    }
    match find_in_bytes(bytes) {
        Ok(found) => assert_eq!(found.into_iter().flatten().collect::<Vec<_>>(), expected),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Damaged);
            assert!(bytes.windows(6).filter(|window| window == b"BSTPAK").count() > 16);
        }
    }
}

/// The length of the archive that `bytes` start with, if they do.
fn length_of_archive(bytes: &[u8]) -> Option<usize> {
    match Pak::from_bytes(bytes) {
        Ok(pak) => Some(pak.as_bytes().len()),
        // A sound archive with compressed files, which only a `PakFile` takes.
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            Some(pak_core::PakFile::open(&file).unwrap().size() as usize)
        }
        Err(_) => None,
    }
}

/// Where each archive lies in a file of these bytes.
fn find_in_bytes(bytes: &[u8]) -> pak_core::Result<Vec<pak_core::Result<std::ops::Range<usize>>>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let range =
        |pack: pak_core::PakFile| pack.offset() as usize..(pack.offset() + pack.size()) as usize;
    Ok(pak_core::PakFile::find_in(&file)?.into_iter().map(|found| found.map(range)).collect())
}
