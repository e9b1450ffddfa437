//! Archives put together by hand from `docs/format.md`, sharing no code with the writer.

#[derive(Clone)]
pub struct Row {
    pub name: Vec<u8>,
    pub offset: u64,
    pub size: u64,
    pub crc: u32,
    pub flags: u16,
}

pub fn file(name: &str, offset: u64, contents: &[u8]) -> Row {
    Row {
        name: name.into(),
        offset,
        size: contents.len() as u64,
        crc: crc32fast::hash(contents),
        flags: 0,
    }
}

pub fn empty(name: &str) -> Row {
    file(name, 0, b"")
}

pub fn header(count: u32, width: u16, length: u64, table_crc: u32) -> Vec<u8> {
    let fields = [
        &b"BSTPAK"[..],
        &count.to_le_bytes(),
        &1u16.to_le_bytes(),
        &(width + 32).to_le_bytes(),
        &[4, 0],
        &length.to_le_bytes(),
        &table_crc.to_le_bytes(),
        &[0; 4],
    ];
    resealed(fields.concat())
}

/// An archive with names of up to 8 bytes. `data` starts at offset 32.
pub fn archive(data: &[u8], rows: &[Row]) -> Vec<u8> {
    wide_archive(8, data, rows)
}

pub fn wide_archive(width: u16, data: &[u8], rows: &[Row]) -> Vec<u8> {
    let mut data = data.to_vec();
    data.resize(data.len().next_multiple_of(8), 0);
    let mut table = Vec::new();
    for row in rows {
        table.extend(row.name.iter().chain(std::iter::repeat(&0)).take(width.into()));
        table.extend([row.offset, row.size, 0].map(u64::to_le_bytes).concat());
        table.extend(row.crc.to_le_bytes());
        table.extend([row.name.len() as u16, row.flags].map(u16::to_le_bytes).concat());
    }
    let length = (32 + data.len() + table.len()) as u64;
    [header(rows.len() as u32, width, length, crc32fast::hash(&table)), data, table].concat()
}

/// `bytes` with the header's own CRC made right.
pub fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let crc = crc32fast::hash(&bytes[..28]);
    bytes[28..32].copy_from_slice(&crc.to_le_bytes());
    bytes
}

/// A version 2 archive of one file, `x`, that says it comes to `size` bytes with this `crc`.
pub fn compressed(codec: u8, stored: &[u8], size: u64, crc: u32) -> Vec<u8> {
    let row = Row { size, crc, flags: u16::from(codec) << 8, ..file("x", 32, b"") };
    let mut bytes = archive(stored, &[row]);
    bytes.extend((stored.len() as u64).to_le_bytes());
    let table_crc = crc32fast::hash(&bytes[bytes.len() - 48..]);
    let mut header = header(1, 16, bytes.len() as u64, table_crc);
    header[10] = 2;
    bytes[..32].copy_from_slice(&resealed(header));
    bytes
}

/// A zstd frame of `blocks` runs of 128 KiB of zeros, which takes four bytes for each.
pub fn zstd_zeros(blocks: usize) -> Vec<u8> {
    let (start, run, last) = ([0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3], [2, 0, 16, 0], [3, 0, 16, 0]);
    [&start[..], &run.repeat(blocks - 1), &last].concat()
}
