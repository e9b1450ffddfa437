//! Files with just the headers that make them executables of each system, which cannot be run.

use crate::zip::put;

/// What fills a program after its headers.
const CODE: u8 = 0xcc;
/// Where a program from [`windows`] says where its signature is.
const CERTIFICATE_ENTRY: usize = 64 + 24 + 112 + 32;

/// A 32-bit ELF program of `size` bytes, all in one segment.
pub fn linux(size: usize) -> Vec<u8> {
    let mut out = b"\x7fELF\x01\x01\x01".to_vec();
    out.resize(16, 0);
    put(&mut out, &[(2, 2), (3, 2), (1, 4), (0, 4), (52, 4), (0, 8), (52, 2), (32, 2), (1, 2)]);
    put(&mut out, &[(0, 6), (1, 4), (0, 4), (0, 8), (size as u64, 4)]);
    out.resize(size, CODE);
    out
}

/// What `patchelf` makes of a program from [`linux`] that is position-independent: it adds a part
/// after everything else in the file, at a multiple of `page`.
pub fn with_part_added(mut program: Vec<u8>, page: usize) -> Vec<u8> {
    let (offset, mut segment) = (program.len().next_multiple_of(page), Vec::new());
    put(&mut segment, &[(1, 4), (offset as u64, 4), (0, 8), (100, 4)]);
    program[44] = 2;
    program[84..][..segment.len()].copy_from_slice(&segment);
    program.resize(offset, 0);
    program.resize(offset + 100, CODE);
    program
}

/// What it makes of any other: it puts a page into the program, which moves all that follows.
pub fn with_page_inserted(mut program: Vec<u8>) -> Vec<u8> {
    let size = u32::from_le_bytes(program[68..72].try_into().unwrap());
    program[68..72].copy_from_slice(&(size + 4096).to_le_bytes());
    program.splice(200..200, [CODE; 4096]);
    program
}

/// A 64-bit PE program of `size` bytes, with one section.
pub fn windows(size: usize) -> Vec<u8> {
    let mut out = b"MZ".to_vec();
    out.resize(60, 0);
    put(&mut out, &[(64, 4)]);
    out.extend(b"PE\0\0");
    put(&mut out, &[(0x8664, 2), (1, 2), (0, 4), (0, 8), (240, 2), (2, 2), (0x20b, 2)]);
    out.resize(64 + 24 + 108, 0);
    put(&mut out, &[(16, 4)]);
    out.resize(64 + 24 + 240 + 16, 0);
    put(&mut out, &[(size as u64 - 512, 4), (512, 4)]);
    out.resize(size, CODE);
    out
}

/// Appends `padding` zeros and a stand-in for a signature to a program from [`windows`].
pub fn signed(mut program: Vec<u8>, padding: usize) -> Vec<u8> {
    let (offset, mut entry) = (program.len() + padding, Vec::new());
    put(&mut entry, &[(offset as u64, 4), (64, 4)]);
    program[CERTIFICATE_ENTRY..][..8].copy_from_slice(&entry);
    program.resize(offset, 0);
    program.resize(offset + 64, b's');
    program
}

/// A 64-bit Mach-O program of `size` bytes, all in one segment.
pub fn macos(size: usize) -> Vec<u8> {
    let mut out = Vec::new();
    put(&mut out, &[(0xfeed_facf, 4), (0x0100_000c, 8), (2, 4), (1, 4), (72, 4), (0, 8)]);
    put(&mut out, &[(0x19, 4), (72, 4)]);
    out.resize(32 + 48, 0);
    put(&mut out, &[(size as u64, 8)]);
    out.resize(size, CODE);
    out
}

/// A universal Mach-O file of `size` bytes, which holds one program.
pub fn macos_universal(size: usize) -> Vec<u8> {
    let header = [0xcafe_babe, 1, 0x0100_000c, 0, 32, size as u32 - 32, 0, 0];
    [header.map(u32::to_be_bytes).concat(), macos(size - 32)].concat()
}
