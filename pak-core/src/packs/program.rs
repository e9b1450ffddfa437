//! The little that fusing needs from an executable's headers: its format, its size, and where its
//! signature is. The field names in the comments are those of each format's specification.

use std::ops::Range;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::format::Executable;
use pak_base::sort;

use super::Storage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProgramFormat {
    /// Linux and the BSDs.
    Elf { is_64_bit: bool },
    /// Windows. `coff` is the offset of the COFF header, which follows the `PE` signature.
    Pe { coff: u64 },
    /// macOS.
    MachO { is_64_bit: bool },
    /// Several Mach-O programs in one file, each for another processor.
    UniversalMachO,
}

/// A file that starts as an executable does. Nothing else in it is trusted.
pub(crate) struct Program<'a> {
    pub format: ProgramFormat,
    fields: Fields<'a>,
}

const COFF_HEADER_SIZE: u64 = 20;

impl<'a> Program<'a> {
    /// `None` unless `storage` holds a program that a pack can be attached to.
    pub fn recognize(storage: &'a Storage) -> Result<Option<Self>> {
        let mut start = [0; Executable::START];
        storage.fill_at(&mut start, 0)?;
        let mut fields = Fields { storage, is_big_endian: false };
        let format = match Executable::recognize(&start) {
            Some(Executable::Elf) => {
                fields.is_big_endian = start[5] == 2; // `EI_DATA`
                // `e_type` tells a program from an object file or a core dump.
                if !matches!(fields.u16(16)?, 2 | 3) {
                    return Ok(None);
                }
                ProgramFormat::Elf { is_64_bit: start[4] == 2 } // `EI_CLASS`
            }
            Some(Executable::Pe) => {
                let signature = fields.u32(0x3c)?;
                if fields.u32(signature)? != u32::from_le_bytes(*b"PE\0\0").into() {
                    return Ok(None);
                }
                ProgramFormat::Pe { coff: signature + 4 }
            }
            Some(Executable::MachO) => ProgramFormat::MachO { is_64_bit: start[0] == 0xcf },
            Some(Executable::UniversalMachO) => {
                fields.is_big_endian = true;
                ProgramFormat::UniversalMachO
            }
            Some(Executable::Wasm) | None => return Ok(None),
        };
        Ok(Some(Self { format, fields }))
    }

    /// Where the Authenticode signature starts, if this is a signed Windows program.
    pub fn signature_offset(&self) -> Result<Option<u64>> {
        const PE32_PLUS: u64 = 0x20b;
        /// The certificate table's position among the data directories, which take 8 bytes each.
        const CERTIFICATES: u64 = 4;

        let ProgramFormat::Pe { coff } = self.format else { return Ok(None) };
        let (fields, optional_header) = (&self.fields, coff + COFF_HEADER_SIZE);
        let is_64_bit = fields.u16(optional_header)? == PE32_PLUS;
        let directories = optional_header + if is_64_bit { 112 } else { 96 };
        let (count, entry) = (fields.u32(directories - 4)?, directories + CERTIFICATES * 8);
        let (offset, size) = (fields.u32(entry)?, fields.u32(entry + 4)?);
        Ok((count > CERTIFICATES && size > 0).then_some(offset))
    }

    /// Fails if the file is shorter than its headers say. Such a program may still start.
    pub fn require_whole(&self) -> Result<()> {
        let (storage, needed) = (self.fields.storage, self.described_size()?);
        if storage.size() < needed {
            let found = storage.size();
            let why =
                format!("is a program that is truncated: it has {found} bytes and needs {needed}");
            return Err(Error::about(ErrorKind::Truncated, storage.path(), &why));
        }
        Ok(())
    }

    /// The end of the last part that the headers describe. Whatever follows was appended.
    pub fn described_size(&self) -> Result<u64> {
        match self.format {
            ProgramFormat::Elf { is_64_bit } => {
                Ok(elf_parts(&self.fields, is_64_bit)?.iter().fold(0, |end, it| end.max(it.end)))
            }
            ProgramFormat::Pe { coff } => pe_size(&self.fields, coff),
            ProgramFormat::MachO { is_64_bit } => mach_o_size(&self.fields, is_64_bit),
            ProgramFormat::UniversalMachO => universal_size(&self.fields),
        }
    }

    /// The ranges of an ELF file that lie between the parts that its headers describe. `patchelf`
    /// adds its parts at the end of the file, so whatever had been appended ends up in one of these.
    pub fn gaps(&self) -> Result<Vec<Range<u64>>> {
        let ProgramFormat::Elf { is_64_bit } = self.format else { return Ok(Vec::new()) };
        let mut parts = elf_parts(&self.fields, is_64_bit)?;
        sort::by(&mut parts, |a, b| a.start.cmp(&b.start));
        let (mut gaps, mut end) = (Vec::new(), 0);
        for part in parts {
            if end < part.start && part.start <= self.fields.storage.size() {
                gaps.push(end..part.start);
            }
            end = end.max(part.end);
        }
        Ok(gaps)
    }
}

/// Where the segments and the sections are, and the table of each.
fn elf_parts(fields: &Fields<'_>, is_64_bit: bool) -> Result<Vec<Range<u64>>> {
    /// The type of a section, such as `.bss`, that takes no room in the file.
    const NO_BITS: u64 = 8;

    // Offsets and sizes are one word wide, so the later fields move with the word.
    let word = if is_64_bit { 8 } else { 4 };
    let table = |offset_at, entry_size_at| -> Result<_> {
        let (entry_size, count) = (fields.u16(entry_size_at)?, fields.u16(entry_size_at + 2)?);
        Ok(Entries { offset: fields.number(offset_at, word)?, entry_size, count })
    };
    let segments = table(24 + word, 30 + 3 * word)?; // `e_phoff`, `e_phentsize`
    let sections = table(24 + 2 * word, 34 + 3 * word)?; // `e_shoff`, `e_shentsize`

    let mut parts = vec![segments.offset..segments.end(), sections.offset..sections.end()];
    if segments.end().max(sections.end()) > fields.storage.size() {
        return Ok(parts);
    }
    for at in segments.offsets() {
        parts.push(fields.part(at + word, at + 4 * word, word)?); // `p_offset`, `p_filesz`
    }
    for at in sections.offsets() {
        if fields.u32(at + 4)? != NO_BITS {
            let offset_at = at + 8 + 2 * word;
            parts.push(fields.part(offset_at, offset_at + word, word)?); // `sh_offset`, `sh_size`
        }
    }
    Ok(parts)
}

fn pe_size(fields: &Fields<'_>, coff: u64) -> Result<u64> {
    let offset = coff + COFF_HEADER_SIZE + fields.u16(coff + 16)?; // `SizeOfOptionalHeader`
    let sections = Entries { offset, entry_size: 40, count: fields.u16(coff + 2)? };
    let mut size = sections.end();
    for at in sections.offsets() {
        size = size.max(fields.part(at + 20, at + 16, 4)?.end); // `PointerToRawData`, `SizeOfRawData`
    }
    // MinGW leaves symbols after the sections, and then their names, which start with their size.
    let (offset, count) = (fields.u32(coff + 8)?, fields.u32(coff + 12)?);
    if offset > 0 {
        let names = Entries { offset, entry_size: 18, count }.end();
        size = size.max(names + fields.u32(names)?.max(4));
    }
    Ok(size)
}

fn mach_o_size(fields: &Fields<'_>, is_64_bit: bool) -> Result<u64> {
    let (mut at, word, segment_command) = if is_64_bit { (32, 8, 0x19) } else { (28, 4, 0x1) };
    let commands_end = at + fields.u32(20)?; // `sizeofcmds`
    let mut size = commands_end;
    while at < commands_end.min(fields.storage.size()) {
        if fields.u32(at)? == segment_command {
            let offset_at = at + 24 + 2 * word;
            size = size.max(fields.part(offset_at, offset_at + word, word)?.end); // `fileoff`, `filesize`
        }
        match fields.u32(at + 4)? {
            0 => break,
            command_size => at += command_size,
        }
    }
    Ok(size)
}

fn universal_size(fields: &Fields<'_>) -> Result<u64> {
    let programs = Entries { offset: 8, entry_size: 20, count: fields.u32(4)? };
    programs.offsets().try_fold(programs.end(), |size, at| {
        Ok(size.max(fields.part(at + 8, at + 12, 4)?.end)) // `offset`, `size`
    })
}

/// A table of equal entries in the headers.
struct Entries {
    offset: u64,
    entry_size: u64,
    count: u64,
}

impl Entries {
    fn offsets(&self) -> impl Iterator<Item = u64> {
        (0..self.count).map(|index| self.offset + index * self.entry_size)
    }

    fn end(&self) -> u64 {
        self.offset.saturating_add(self.count * self.entry_size)
    }
}

/// Reads the numbers in the headers. Bytes past the end of the file count as zeros.
struct Fields<'a> {
    storage: &'a Storage,
    is_big_endian: bool,
}

impl Fields<'_> {
    fn u16(&self, at: u64) -> Result<u64> {
        self.number(at, 2)
    }

    fn u32(&self, at: u64) -> Result<u64> {
        self.number(at, 4)
    }

    fn number(&self, at: u64, width: u64) -> Result<u64> {
        let mut bytes = [0; 8];
        let field = &mut bytes[..width as usize];
        self.storage.fill_at(field, at)?;
        if self.is_big_endian {
            field.reverse();
        }
        Ok(u64::from_le_bytes(bytes))
    }

    /// The part whose offset and size are in these two fields, or `0..0` if it is empty.
    fn part(&self, offset_at: u64, size_at: u64, width: u64) -> Result<Range<u64>> {
        let (offset, size) = (self.number(offset_at, width)?, self.number(size_at, width)?);
        Ok(if size == 0 { 0..0 } else { offset..offset.saturating_add(size) })
    }
}
