use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

use super::{Metadata, Stack, Version};
use crate::layer::{Content, Origin, PackedFile, TableLayer};
use crate::read::PakFile;
use pak_base::error::{Context, Result};
use pak_base::sys::{self, Stat};

/// An open file of any layer, with a position of its own.
///
/// It is not buffered. A file in a pack that is read in order, from its start to its end, has its
/// CRC checked by the last read.
pub struct AssetReader {
    input: Input,
    position: u64,
    metadata: Metadata,
}

enum Input {
    Embedded(&'static [u8]),
    /// With the CRC of the first `checked` bytes.
    Packed {
        file: Box<PackedFile>,
        crc: crc32fast::Hasher,
        checked: u64,
    },
    Loose {
        file: File,
        path: PathBuf,
        stat: Stat,
    },
}

impl AssetReader {
    pub(super) fn open(content: Content, origin: Origin) -> Result<Self> {
        let mut metadata = Metadata::of_file(&content, origin);
        let input = match content {
            Content::Embedded(entry) => Input::Embedded(entry.bytes()),
            Content::Packed(file) => {
                Input::Packed { file, crc: crc32fast::Hasher::new(), checked: 0 }
            }
            Content::Loose(mut loose) => {
                let file = File::open(&loose.path).context("open", &loose.path)?;
                // An editor may have replaced the file since it was found.
                loose.stat = Stat::new(&file.metadata().context("open", &loose.path)?);
                metadata = Metadata::of_loose(&loose, metadata.origin().clone());
                Input::Loose { file, path: loose.path, stat: loose.stat }
            }
        };
        Ok(Self { input, position: 0, metadata })
    }

    /// The file as it was when opened, and the layer that answered.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The whole contents if they are embedded, in which case there is no need to read them.
    pub fn resident(&self) -> Option<&'static [u8]> {
        match self.input {
            Input::Embedded(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// A key for remembering something about the contents. `None` for a loose file changed so
    /// lately that another edit could get the same times.
    pub fn version(&self) -> Option<Version> {
        Some(self.raw_version()).filter(Version::is_settled)
    }

    fn raw_version(&self) -> Version {
        match &self.input {
            Input::Embedded(bytes) => {
                Version::Embedded { address: bytes.as_ptr().addr(), size: bytes.len() }
            }
            Input::Packed { file, .. } => Version::Packed {
                pack: file.pack.serial(),
                offset: file.extent.offset,
                size: file.extent.size,
            },
            Input::Loose { path, stat, .. } => Version::Loose(Box::new((path.clone(), *stat))),
        }
    }

    fn read_at_position(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let (position, size) = (self.position, self.metadata.size());
        let count = size.saturating_sub(position).min(buffer.len() as u64) as usize;
        if count == 0 {
            return Ok(0);
        }
        let buffer = &mut buffer[..count];
        match &mut self.input {
            Input::Embedded(bytes) => buffer.copy_from_slice(&bytes[position as usize..][..count]),
            Input::Loose { file, path, .. } => {
                return sys::fill_at(file, buffer, position).context("read", path);
            }
            Input::Packed { file, crc, checked } => {
                file.pack.read_exact_at(buffer, file.extent.offset + position)?;
                let end = position + count as u64;
                if (position..end).contains(checked) {
                    crc.update(&buffer[(*checked - position) as usize..]);
                    *checked = end;
                }
                if *checked == size {
                    file.pack.archive().check_crc(
                        &file.name,
                        crc.clone().finalize(),
                        file.extent,
                    )?;
                }
            }
        }
        Ok(count)
    }
}

impl PakFile {
    /// Opens one of its files, to be read in parts or from any position.
    pub fn open_file(&self, name: &str) -> Result<AssetReader> {
        let name = self.archive().require_file(name)?.name();
        let layer = Box::new(TableLayer::pack(self.clone()));
        let stack =
            Arc::new(Stack { layers: vec![layer], ignore_case: false, align: self.align() });
        let (content, origin) = stack.require_file(name)?;
        AssetReader::open(content, origin.clone())
    }
}

impl Read for AssetReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_at_position(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for AssetReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.metadata.size().checked_add_signed(step),
        };
        let outside =
            || io::Error::new(io::ErrorKind::InvalidInput, "cannot seek before the start");
        self.position = position.ok_or_else(outside)?;
        Ok(self.position)
    }
}

impl fmt::Debug for AssetReader {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("AssetReader")
            .field("position", &self.position)
            .field("metadata", &self.metadata)
            .finish()
    }
}
