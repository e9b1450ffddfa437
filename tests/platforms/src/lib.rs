//! An embedded read, for the targets that cannot run a test harness. `.ci/platforms` builds it.

#![no_std]

use bstpak::{EmbeddedPak, Pak, asset, include_pak};

static ASSETS: EmbeddedPak = include_pak!("assets", align = 4096);

const FILES: [(&str, &[u8]); 2] = [
    (asset!(ASSETS, "hello.txt"), include_bytes!("../assets/hello.txt")),
    (asset!(ASSETS, "nested/bytes.bin"), include_bytes!("../assets/nested/bytes.bin")),
];

/// Reads every file back in each way that the target allows, and returns the whole archive.
///
/// # Panics
///
/// If anything is not as it was packed.
pub fn checked_archive() -> &'static [u8] {
    let embedded = ASSETS.pak();
    for pak in [embedded, Pak::from_bytes(embedded.as_bytes()).unwrap()] {
        assert_eq!(pak.files().count(), FILES.len());
        assert!(pak.get("missing").is_none());
        for (name, bytes) in FILES {
            let file = pak.get(name).unwrap();
            assert_eq!(file.bytes(), bytes);
            assert_eq!(core::hint::black_box(file.bytes().as_ptr()).addr() % 4096, 0);
            assert!(file.is_intact());
        }
    }

    // Where there are no files, neither the asset folder nor an override folder may get in the way.
    #[cfg(feature = "std")]
    for (name, bytes) in FILES {
        assert_eq!(&*ASSETS.read(name).unwrap(), bytes);
        assert_eq!(&*ASSETS.with_overrides("mods").read(name).unwrap(), bytes);
        assert_eq!(ASSETS.read("missing").unwrap_err().kind(), bstpak::ErrorKind::NotFound);
    }

    #[cfg(feature = "deflate")]
    {
        static SOURCE: EmbeddedPak = include_pak!("src", compress = "deflate", debug = "embedded");
        assert!(SOURCE.pak().descriptors().all(|file| file.codec().is_some()));
        assert_eq!(&*SOURCE.read("lib.rs").unwrap(), include_bytes!("lib.rs"));
        assert_eq!(SOURCE.pak().get("lib.rs").unwrap().bytes(), include_bytes!("lib.rs"));
    }
    embedded.as_bytes()
}
