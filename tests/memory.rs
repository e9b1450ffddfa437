//! What is allocated. It has a binary of its own, because it replaces the allocator.

// There a thread-local allocates on first use, which an allocator cannot afford.
#![cfg(not(all(windows, target_env = "gnu")))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs::File;

use bstpak::{EmbeddedPak, ErrorKind, Mount, Packer, Pak, PakFile, Resolver, include_pak};
use test_support::Tree;

#[allow(dead_code)]
#[path = "runtime/forge.rs"]
mod forge;

static FIXTURE: EmbeddedPak = include_pak!("tests/fixtures/tree", debug = "embedded");

const MIB: usize = 1 << 20;

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().saturating_add(layout.size()));
        // SAFETY: the caller's promises hold for `System` as for us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that `work` allocates in all, freed or not.
fn allocated_by(work: impl FnOnce()) -> usize {
    ALLOCATED.set(0);
    work();
    ALLOCATED.get()
}

#[test]
fn a_hit_allocates_nothing() {
    let mods = Tree::new(&[("other", "")]);
    let resolver = Resolver::builder()
        .dir(mods.path())
        .mount(Mount::embedded(&FIXTURE))
        .snapshot(true)
        .build()
        .unwrap();
    let allocated = allocated_by(|| {
        for file in Pak::from_bytes(FIXTURE.pak().as_bytes()).unwrap().files() {
            assert_eq!(FIXTURE.read(file.name()).unwrap().as_ptr(), file.bytes().as_ptr());
            assert_eq!(resolver.read(file.name()).unwrap().as_ptr(), file.bytes().as_ptr());
        }
    });
    assert_eq!(allocated, 0);
}

#[test]
fn a_miss_allocates_only_its_name() {
    let resolver = FIXTURE.resolver();
    assert_eq!(allocated_by(|| assert!(resolver.read("absent").is_err())), "absent".len());
}

#[test]
fn packing_verifying_and_extracting_do_not_grow_with_a_file() {
    let home = Tree::new(&[("in/", "")]);
    File::create(home.join("in/big")).unwrap().set_len(32 * MIB as u64).unwrap();
    let allocated = allocated_by(|| {
        Packer::new(home.join("in")).write_to(home.join("x.pak")).unwrap();
        let pack = PakFile::open(home.join("x.pak")).unwrap();
        pack.verify().and_then(|()| pack.extract_to(home.join("out"))).unwrap();
    });
    assert!(allocated < 2 * MIB, "{allocated}");
}

#[test]
fn a_forged_header_cannot_claim_memory() {
    let home = Tree::empty();
    let length = 32 + 4_000_000 * 40;
    for (count, width, kind) in [
        (4_000_000, 8, ErrorKind::Damaged),
        (4_000_001, 8, ErrorKind::TooLarge),
        (2_000_000, 1024, ErrorKind::TooLarge),
    ] {
        let path = home.write("x.pak", forge::header(count, width, length, 0));
        File::options().write(true).open(&path).unwrap().set_len(length).unwrap();
        let allocated = allocated_by(|| assert_eq!(PakFile::open(&path).unwrap_err().kind(), kind));
        assert!(allocated < MIB, "{allocated}");
    }
}

#[test]
fn an_endless_name_is_refused_unread() {
    let (name, resolver) = ("é/".repeat(MIB), FIXTURE.resolver());
    let allocated = allocated_by(|| {
        assert_eq!(resolver.read(&name).unwrap_err().kind(), ErrorKind::InvalidName)
    });
    assert!(allocated < 4096, "{allocated}");
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_file_gets_memory_for_what_it_yields() {
    let home = Tree::empty();
    for (blocks, size, kind) in [
        (1, 1 << 40, ErrorKind::TooLarge),
        (1, 1 << 30, ErrorKind::Damaged),
        (8_000, 128 << 10, ErrorKind::Damaged),
    ] {
        let bytes = forge::compressed(2, &forge::zstd_zeros(blocks), size, 0);
        let pack = PakFile::open(home.write("x.pak", bytes)).unwrap();
        let allocated = allocated_by(|| assert_eq!(pack.read("x").unwrap_err().kind(), kind));
        assert!(allocated < 2 * MIB, "{allocated}");
    }
}
