//! Recognising an executable by its first bytes.

/// The formats of executable that an archive can be part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executable {
    /// Linux and the BSDs.
    Elf,
    /// Windows.
    Pe,
    /// macOS.
    MachO,
    /// Several Mach-O programs in one file, each for another processor.
    UniversalMachO,
    /// WebAssembly.
    Wasm,
}

impl Executable {
    /// How many bytes [`recognize`](Self::recognize) looks at.
    pub const START: usize = 8;

    /// The format that a file with this `start` claims to have.
    pub fn recognize(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x7f, b'E', b'L', b'F', ..] => Self::Elf,
            [b'M', b'Z', ..] => Self::Pe,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => Self::MachO,
            // A Java class starts the same way, but goes on with a version of 45 or more.
            [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..45, ..] => Self::UniversalMachO,
            [0, b'a', b's', b'm', ..] => Self::Wasm,
            _ => return None,
        })
    }
}
