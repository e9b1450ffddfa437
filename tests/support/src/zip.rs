//! Zip files built byte by byte, so that a test can give any field any value.

/// One entry. The fields are written as they are, whether or not they agree.
#[derive(Clone, Debug)]
pub struct ZipEntry {
    /// The name, in whatever encoding.
    pub name: Vec<u8>,
    /// The general-purpose flags.
    pub flags: u16,
    /// 0 is stored, and 8 deflate.
    pub method: u16,
    /// The bytes that follow the local header.
    pub stored: Vec<u8>,
    /// The size of the original.
    pub size: u64,
    /// The CRC-32 of the original.
    pub crc: u32,
    /// The Unix mode.
    pub mode: u32,
    /// The extra fields of the central directory.
    pub extra: Vec<u8>,
    /// Where the directory says that its local header is, if not where it is written.
    pub offset: Option<u64>,
}

impl ZipEntry {
    /// A sound entry that is not compressed. A name that ends in `/` is a folder.
    pub fn stored(name: impl AsRef<[u8]>, contents: impl AsRef<[u8]>) -> Self {
        let contents = contents.as_ref();
        Self {
            name: name.as_ref().to_vec(),
            flags: 0,
            method: 0,
            stored: contents.to_vec(),
            size: contents.len() as u64,
            crc: crc32fast::hash(contents),
            mode: 0o100_644,
            extra: Vec::new(),
            offset: None,
        }
    }

    /// A sound entry that is compressed.
    pub fn deflated(name: impl AsRef<[u8]>, contents: impl AsRef<[u8]>) -> Self {
        let stored = miniz_oxide::deflate::compress_to_vec(contents.as_ref(), 1);
        Self { method: 8, stored, ..Self::stored(name, contents) }
    }

    /// Adds an extra field.
    pub fn with_extra(mut self, id: u16, data: &[u8]) -> Self {
        put(&mut self.extra, &[(id.into(), 2), (data.len() as u64, 2)]);
        self.extra.extend(data);
        self
    }

    /// What both headers hold, from the version needed to the length of the name. The sizes are
    /// left to a zip64 field.
    fn put_common(&self, out: &mut Vec<u8>) {
        put(out, &[(45, 2), (self.flags.into(), 2), (self.method.into(), 2), (0, 4)]);
        put(out, &[(self.crc.into(), 4), (u64::MAX, 8), (self.name.len() as u64, 2)]);
    }
}

/// A zip file of these entries.
pub fn zip(entries: &[ZipEntry]) -> Vec<u8> {
    const MADE_ON_UNIX: u64 = 0x032d;

    let (mut out, mut directory) = (Vec::new(), Vec::new());
    for entry in entries {
        let offset = entry.offset.unwrap_or(out.len() as u64);
        let sizes = [(entry.size, 8), (entry.stored.len() as u64, 8)];
        out.extend(b"PK\x03\x04");
        entry.put_common(&mut out);
        put(&mut out, &[(20, 2)]);
        out.extend(&entry.name);
        put(&mut out, &[(1, 2), (16, 2), sizes[0], sizes[1]]);
        out.extend(&entry.stored);

        directory.extend(b"PK\x01\x02");
        put(&mut directory, &[(MADE_ON_UNIX, 2)]);
        entry.put_common(&mut directory);
        put(&mut directory, &[(28 + entry.extra.len() as u64, 2), (0, 6)]);
        put(&mut directory, &[(u64::from(entry.mode) << 16, 4), (u64::MAX, 4)]);
        directory.extend(&entry.name);
        put(&mut directory, &[(1, 2), (24, 2), sizes[0], sizes[1], (offset, 8)]);
        directory.extend(&entry.extra);
    }
    let (count, start) = (entries.len() as u64, out.len() as u64);
    out.extend(&directory);
    out.extend(b"PK\x05\x06");
    put(
        &mut out,
        &[(0, 4), (count, 2), (count, 2), (directory.len() as u64, 4), (start, 4), (0, 2)],
    );
    out
}

/// The same with the records of Zip64, to which the last record leaves all its numbers.
pub fn zip64(entries: &[ZipEntry]) -> Vec<u8> {
    let mut out = zip(entries);
    let last = out.split_off(out.len() - 22);
    let (count, start) = (entries.len() as u64, out.len() as u64);
    out.extend(b"PK\x06\x06");
    put(&mut out, &[(44, 8), (45, 2), (45, 2), (0, 8), (count, 8), (count, 8)]);
    out.extend([&last[12..16], &[0; 4], &last[16..20], &[0; 4]].concat());
    out.extend(b"PK\x06\x07");
    put(&mut out, &[(0, 4), (start, 8), (1, 4)]);
    out.extend(b"PK\x05\x06");
    put(&mut out, &[(0, 4), (u64::MAX, 4), (u64::MAX, 8), (0, 2)]);
    out
}

/// Appends each number in so many little-endian bytes.
pub(crate) fn put(out: &mut Vec<u8>, numbers: &[(u64, usize)]) {
    numbers.iter().for_each(|&(number, width)| out.extend(&number.to_le_bytes()[..width]));
}
