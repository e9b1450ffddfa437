//! A resolver's layers, and looking one name up in them.

use std::sync::Arc;

use pak_base::error::{Error, Result};

use super::Asset;
use super::index::LayerIndex;
use super::miss::MissContext;
use super::precedence::LayerSearch;
use crate::layer::{FileRef, Key, Mounted, Node, Origin};
use crate::mount::Check;

/// A resolver's layers as of one build or refresh. Every name passed in is in its stored form.
pub(crate) struct Stack {
    /// The highest first. A layer's *position* is its index in this list.
    pub layers: Vec<Mounted>,
    pub ignore_case: bool,
    /// The strictest alignment that any layer promises, which an override must keep too.
    pub align: usize,
    pub max_decoded_size: u64,
    pub miss_context: Arc<MissContext>,
    /// They find the problems that are looked for only when someone asks.
    pub(super) checks: Vec<Check>,
    /// The stack that this one is a subtree of, if it is one.
    pub(super) whole: Option<Arc<Self>>,
    pub(super) index: LayerIndex,
}

/// Why a name is looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To learn whether it is there, or to describe it.
    Look,
    /// To read it. The file is opened as soon as it is found, so that the next layer can answer if
    /// it has just been deleted.
    Read,
}

/// The file that answers a name, and its layer.
pub(crate) struct Found<'a> {
    pub file: FileRef,
    pub layer: &'a Mounted,
}

impl Found<'_> {
    /// Where the file's bytes come from.
    pub fn origin(&self) -> &Origin {
        self.file.origin().unwrap_or(&self.layer.origin)
    }
}

impl Stack {
    /// `left_out` says why other layers are missing.
    pub fn new(
        layers: Vec<Mounted>,
        ignore_case: bool,
        align: usize,
        max_decoded_size: u64,
        left_out: Vec<Error>,
    ) -> Self {
        let miss_context = Arc::new(MissContext::new(&layers, left_out));
        let index = LayerIndex::new(&layers, ignore_case);
        let (checks, whole) = (Vec::new(), None);
        Self { layers, ignore_case, align, max_decoded_size, miss_context, checks, whole, index }
    }

    /// The same layers, showing only `folder`.
    pub fn within(self: &Arc<Self>, folder: &str) -> Self {
        let layers = self.layers.iter().filter_map(|layer| layer.within(folder)).collect();
        let left_out = self.miss_context.left_out.clone();
        let part = Self::new(layers, self.ignore_case, self.align, self.max_decoded_size, left_out);
        Self { whole: Some(Arc::clone(self)), ..part }
    }

    #[inline(always)]
    pub(super) fn layers_for<'k>(&self, key: Key<'k>) -> LayerSearch<'_, 'k> {
        LayerSearch::new(&self.layers, &self.index, key)
    }

    /// What a name is, and the position of the layer that answers.
    #[inline(always)]
    pub fn find(&self, key: Key<'_>, purpose: Purpose) -> Result<Option<(usize, Node)>> {
        let mut layers = self.layers_for(key);
        while let Some((position, layer)) = layers.next()? {
            match layer.find(key)? {
                Some(Node::File(mut file)) => {
                    let was_deleted = purpose == Purpose::Read && !file.open()?;
                    if !was_deleted {
                        return Ok(Some((position, Node::File(file))));
                    }
                }
                Some(Node::Folder) => {
                    let is_removed = is_removed_folder(&self.layers, position, key.name)?;
                    return Ok((!is_removed).then_some((position, Node::Folder)));
                }
                None => {}
            }
        }
        Ok(None)
    }

    /// The file called `name`. It is `None` for a folder.
    pub fn file(&self, name: &str, purpose: Purpose) -> Result<Option<Found<'_>>> {
        Ok(match self.find(Key::new(name), purpose)? {
            Some((position, Node::File(file))) => Some(self.found(position, file)),
            _ => None,
        })
    }

    /// The file or folder of this name, or else an error.
    pub fn require(&self, key: Key<'_>) -> Result<(&Mounted, Node)> {
        let (position, node) = self.find(key, Purpose::Look)?.ok_or_else(|| self.miss(key.name))?;
        Ok((&self.layers[position], node))
    }

    /// The file of this name, or else an error.
    #[inline(always)]
    pub fn require_file(&self, key: Key<'_>, purpose: Purpose) -> Result<Found<'_>> {
        match self.find(key, purpose)? {
            Some((position, Node::File(file))) => Ok(self.found(position, file)),
            Some((position, Node::Folder)) => {
                Err(Error::not_a_file(key.name, &self.layers[position].origin))
            }
            None => Err(self.miss(key.name)),
        }
    }

    /// See [`Resolver::read_all`](super::Resolver::read_all).
    pub fn read_all(&self, name: &str) -> Result<Vec<Asset>> {
        let (key, mut copies) = (Key::new(name), Vec::new());
        let mut layers = self.layers_for(key);
        while let Some((position, layer)) = layers.next()? {
            match layer.find(key)? {
                Some(Node::File(mut file)) => {
                    let was_deleted = !file.open()?;
                    if !was_deleted {
                        copies.push(self.load(Found { file, layer })?);
                    }
                }
                Some(Node::Folder) if copies.is_empty() => {
                    if is_removed_folder(&self.layers, position, name)? {
                        break;
                    }
                    return Err(Error::not_a_file(name, &layer.origin));
                }
                _ => {}
            }
        }
        Ok(copies)
    }

    pub fn found(&self, position: usize, file: FileRef) -> Found<'_> {
        Found { file, layer: &self.layers[position] }
    }

    #[inline(always)]
    pub fn load(&self, found: Found<'_>) -> Result<Asset> {
        Asset::load(found.file, &found.layer.origin, self.align, self.max_decoded_size)
    }

    /// The error for a name that no layer has.
    pub fn miss(&self, name: &str) -> Error {
        Error::missing(name, Arc::<MissContext>::clone(&self.miss_context))
    }
}

/// See [`Removals::removes_own_folder`](crate::layer::Removals::removes_own_folder).
pub(super) fn is_removed_folder(layers: &[Mounted], position: usize, name: &str) -> Result<bool> {
    let removals = layers[position].removals.as_ref();
    removals.map_or(Ok(false), |removals| removals.removes_own_folder(layers, position, name))
}
