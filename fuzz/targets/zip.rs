//! A zip file that mounts lists only valid names, and gives only bytes that match their record.

#![no_main]

use std::io::{self, Read};

use pak_core::{Mount, Resolver, name};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(assets) = Resolver::builder().mount(Mount::archive(bytes.to_vec())).build() else {
        return;
    };
    let is_zip = bytes.starts_with(b"PK");
    for name in assets.files().unwrap().iter().filter(|_| is_zip) {
        assert_eq!(name::normalize(name).unwrap(), *name);
        let metadata = assets.metadata(name).unwrap();
        let mut streamed = Vec::new();
        // A damaged local header is noticed on opening, and damaged bytes only on reading.
        let opened = assets.open(name).map_err(io::Error::from);
        let streaming = opened.and_then(|mut file| file.read_to_end(&mut streamed));
        match assets.read(name) {
            Ok(file) => {
                assert_eq!(streaming.unwrap() as u64, metadata.size());
                assert_eq!(file.bytes(), streamed);
                assert_eq!(Some(crc32fast::hash(&file)), metadata.crc32());
            }
            Err(_) => assert!(streaming.is_err()),
        }
    }
});
