use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{quoted, quoted_path};

/// One layer of a resolver: where an asset came from.
///
/// It displays as a phrase, such as ``the folder `/opt/game/mods` ``.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// The address tells apart archives that have the same label.
    Embedded {
        label: &'static str,
        address: usize,
    },
    Disk(Arc<(OriginKind, PathBuf)>),
}

/// The kinds of layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OriginKind {
    /// A loose override folder.
    Dir,
    /// A pack file.
    PakFile,
    /// The folder that `include_pak!` named, which a debug build reads first.
    SourceDir,
    /// An archive inside the executable.
    Embedded,
}

impl Origin {
    #[inline]
    pub(crate) fn embedded(label: &'static str, archive: &'static [u8]) -> Self {
        Self(Repr::Embedded { label, address: archive.as_ptr().addr() })
    }

    pub(crate) fn on_disk(kind: OriginKind, path: &Path) -> Self {
        Self(Repr::Disk(Arc::new((kind, path.into()))))
    }

    /// The kind of layer.
    pub fn kind(&self) -> OriginKind {
        match &self.0 {
            Repr::Embedded { .. } => OriginKind::Embedded,
            Repr::Disk(disk) => disk.0,
        }
    }

    /// The absolute path of the folder or pack file. An embedded archive has none.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Repr::Embedded { .. } => None,
            Repr::Disk(disk) => Some(&disk.1),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind() {
            OriginKind::Dir => "folder",
            OriginKind::PakFile => "pack",
            OriginKind::SourceDir => "source folder",
            OriginKind::Embedded => "embedded archive",
        };
        let name = match &self.0 {
            Repr::Embedded { label, .. } => quoted(label),
            Repr::Disk(disk) => quoted_path(&disk.1),
        };
        out.pad(&format!("the {kind} {name}"))
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
