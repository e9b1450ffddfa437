//! What a watcher reports.

use pak_base::name;

use crate::layer::Origin;

/// A file whose name now resolves differently.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) name: String,
    pub(super) kind: ChangeKind,
    pub(super) origin: Origin,
}

/// What became of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// No layer had it, and now one does.
    Added,
    /// It was saved again, or another layer answers now.
    Changed,
    /// No layer has it any more.
    Removed,
}

impl Change {
    /// The full name, spelled as the resolver's listings spell it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without its folders. Compare this for what was loaded by bare name: a new flat
    /// `wall.tga` takes over from `textures/wall.tga`, which has not itself changed.
    pub fn bare_name(&self) -> &str {
        name::base(&self.name)
    }

    /// What became of it.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The layer that answers now, or the last that did if the name was removed.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }
}
