//! Which layer an answer came from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, quoted_path};
use pak_base::format::describe_embedded;
use pak_base::sys;

/// One layer of a resolver: where an asset came from.
///
/// It displays as a phrase, such as ``the folder `/opt/app/overrides` ``.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin(Identity);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    /// It needs no allocation, so that reading an embedded file needs none. The address tells apart
    /// archives that have the same label.
    Embedded {
        label: &'static &'static str,
        address: usize,
        has_mtimes: bool,
    },
    Mounted(Arc<Details>),
}

#[derive(PartialEq, Eq, Hash)]
struct Details {
    kind: OriginKind,
    /// What it displays as.
    phrase: String,
    path: Option<PathBuf>,
    /// Tells apart layers that have no path.
    serial: u64,
}

/// The kinds of layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OriginKind {
    /// A loose override folder.
    Dir,
    /// A pack file.
    PakFile,
    /// The folder that `include_pak!` named, which a debug build reads instead of the archive.
    SourceDir,
    /// An archive inside the executable.
    Embedded,
    /// A zip file.
    ZipFile,
    /// An archive or files that the program gave as bytes.
    Memory,
    /// A [`Source`](crate::Source) of the program's own.
    Custom,
}

impl Origin {
    #[inline]
    pub(crate) fn embedded(
        label: &'static &'static str,
        archive: &'static [u8],
        has_mtimes: bool,
    ) -> Self {
        Self(Identity::Embedded { label, address: archive.as_ptr().addr(), has_mtimes })
    }

    pub(crate) fn on_disk(kind: OriginKind, path: &Path) -> Self {
        let noun = match kind {
            OriginKind::PakFile => "pack",
            OriginKind::ZipFile => "zip file",
            OriginKind::SourceDir => "asset folder",
            _ => "folder",
        };
        let phrase = format!("the {noun} {}", quoted_path(path));
        Self(Identity::Mounted(Arc::new(Details {
            kind,
            phrase,
            path: Some(path.into()),
            serial: 0,
        })))
    }

    /// An origin that only its clones are equal to.
    pub(crate) fn unique(kind: OriginKind, phrase: String) -> Self {
        Self(Identity::Mounted(Arc::new(Details {
            kind,
            phrase,
            path: None,
            serial: sys::random(),
        })))
    }

    /// Whether every file is known to have a modification time. The format does not record that,
    /// so it is known only from the `mtime` option of `include_pak!`.
    pub(crate) fn has_mtimes(&self) -> bool {
        matches!(self.0, Identity::Embedded { has_mtimes: true, .. })
    }

    /// An error that reads "this layer `predicate`", and has the layer's path.
    pub(crate) fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        let error = Error::new(kind, format!("{self} {predicate}"));
        match self.path() {
            Some(path) => error.at(path),
            None => error,
        }
    }

    /// The kind of layer.
    pub fn kind(&self) -> OriginKind {
        match &self.0 {
            Identity::Embedded { .. } => OriginKind::Embedded,
            Identity::Mounted(layer) => layer.kind,
        }
    }

    /// The absolute path of the folder, pack or zip file. Other kinds have none.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Identity::Embedded { .. } => None,
            Identity::Mounted(layer) => layer.path.as_deref(),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Identity::Embedded { label, .. } => out.pad(&describe_embedded(label)),
            Identity::Mounted(layer) => out.pad(&layer.phrase),
        }
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
