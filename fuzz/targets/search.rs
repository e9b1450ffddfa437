//! The search for archives in an executable, against trying every offset.

#![no_main]

use pak_core::__private::find_in_bytes;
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
        let length = Pak::from_bytes(&bytes[start..]).ok().map(|pak| pak.as_bytes().len());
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
