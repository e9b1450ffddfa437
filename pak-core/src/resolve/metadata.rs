use std::time::SystemTime;

use crate::layer::{Content, LooseFile, Node, Origin};
use pak_base::sys::{self, Stat};

/// What is known of a file or folder without reading it.
#[derive(Clone, Debug)]
pub struct Metadata {
    origin: Origin,
    is_dir: bool,
    size: u64,
    is_executable: bool,
    modified: Option<SystemTime>,
    crc32: Option<u32>,
}

impl Metadata {
    pub(super) fn of_node(node: &Node, origin: Origin) -> Self {
        match node {
            Node::File(content) => Self::of_file(content, origin),
            Node::Folder => Self {
                origin,
                is_dir: true,
                size: 0,
                is_executable: false,
                modified: None,
                crc32: None,
            },
        }
    }

    pub(super) fn of_file(content: &Content, origin: Origin) -> Self {
        let (size, is_executable, mtime, crc) = match content {
            Content::Loose(file) => return Self::of_loose(file, origin),
            Content::Packed(file) => {
                (file.extent.size, file.is_executable, file.mtime, file.extent.crc)
            }
            Content::Embedded(entry) => {
                (entry.bytes().len() as u64, entry.is_executable(), entry.mtime(), entry.crc32())
            }
        };
        let modified = mtime.and_then(sys::from_unix_seconds);
        Self { origin, is_dir: false, size, is_executable, modified, crc32: Some(crc) }
    }

    pub(super) fn of_loose(file: &LooseFile, origin: Origin) -> Self {
        let Stat { size, is_executable, modified, .. } = file.stat;
        let modified = modified.filter(|_| file.is_dated);
        Self { origin, is_dir: false, size, is_executable, modified, crc32: None }
    }

    /// The layer that answered.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether it is a folder.
    pub fn is_dir(&self) -> bool {
        self.is_dir
    }

    /// The size in bytes, or 0 for a folder.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it is a file with an executable bit.
    pub fn is_executable(&self) -> bool {
        self.is_executable
    }

    /// When a loose file was modified, or a packed one if its archive records times. A debug
    /// build's source folder goes by its archive.
    pub fn modified(&self) -> Option<SystemTime> {
        self.modified
    }

    /// The recorded CRC-32 of a packed file. A loose one has none, and that includes a debug
    /// build's source folder.
    pub fn crc32(&self) -> Option<u32> {
        self.crc32
    }
}
