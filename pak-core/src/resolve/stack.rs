//! Precedence for one name: which layer answers.

use std::sync::Arc;

use pak_base::error::{Error, Result};

use super::Asset;
use super::index::LayerIndex;
use super::miss::MissContext;
use crate::layer::{FileRef, Key, Mounted, Node, Role};

/// A resolver's layers as of one build or refresh. Every name passed in is in its stored form.
pub(crate) struct Stack {
    /// The highest first. A layer's *position* is its index in this list.
    pub layers: Vec<Mounted>,
    pub ignore_case: bool,
    /// The strictest alignment that any layer promises, which an override must keep too.
    pub align: usize,
    pub max_decoded_size: u64,
    pub miss_context: Arc<MissContext>,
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
        Self { layers, ignore_case, align, max_decoded_size, miss_context, whole: None, index }
    }

    /// The same layers, showing only `folder`.
    pub fn within(self: &Arc<Self>, folder: &str) -> Self {
        let layers = self.layers.iter().filter_map(|layer| layer.within(folder)).collect();
        let left_out = self.miss_context.left_out.clone();
        let part = Self::new(layers, self.ignore_case, self.align, self.max_decoded_size, left_out);
        Self { whole: Some(Arc::clone(self)), ..part }
    }

    /// What a name is, and the position of the layer that answers.
    #[inline(always)]
    pub fn find(&self, key: Key<'_>, purpose: Purpose) -> Result<Option<(usize, Node)>> {
        match self.find_from(0, key, purpose)? {
            Some((position, Node::Folder)) if self.is_removed_folder(position, key.name)? => {
                Ok(None)
            }
            found => Ok(found),
        }
    }

    /// The rule of precedence: from position `start` on, the first layer that has the name answers,
    /// unless a layer before it removes the name.
    #[inline(always)]
    fn find_from(
        &self,
        start: usize,
        key: Key<'_>,
        purpose: Purpose,
    ) -> Result<Option<(usize, Node)>> {
        for position in self.index.worth_asking(key).filter(|&position| position >= start) {
            let layer = &self.layers[position];
            if let Some(mut node) = layer.find(key)? {
                let was_deleted = match &mut node {
                    Node::File(file) => purpose == Purpose::Read && !file.open()?,
                    Node::Folder => false,
                };
                if !was_deleted {
                    return Ok(Some((position, node)));
                }
            }
            if layer.removes(key.name)? {
                break;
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
        let (key, mut copies, mut previous) = (Key::new(name), Vec::new(), None);
        let mut next = self.find(key, Purpose::Read)?;
        while let Some((position, node)) = next {
            let layer = &self.layers[position];
            match node {
                Node::File(file) if !is_debug_duplicate(&self.layers, position, previous) => {
                    copies.push(self.load(Found { file, layer })?);
                }
                Node::Folder if previous.is_none() => {
                    return Err(Error::not_a_file(name, &layer.origin));
                }
                _ => {}
            }
            if layer.removes(name)? {
                break;
            }
            previous = Some(position);
            next = self.find_from(position + 1, key, Purpose::Read)?;
        }
        Ok(copies)
    }

    pub fn found(&self, position: usize, file: FileRef) -> Found<'_> {
        Found { file, layer: &self.layers[position] }
    }

    #[inline(always)]
    pub fn load(&self, Found { file, layer }: Found<'_>) -> Result<Asset> {
        Asset::load(file, layer.origin.clone(), self.align, self.max_decoded_size)
    }

    /// The error for a name that no layer has.
    pub fn miss(&self, name: &str) -> Error {
        Error::missing(name, Arc::<MissContext>::clone(&self.miss_context))
    }
}

/// Whether the layer at `position` is an embedded archive whose source folder, at `previous`, has
/// just given the same file. Skipping it gives a debug build as many copies as a release build.
pub(super) fn is_debug_duplicate(
    layers: &[Mounted],
    position: usize,
    previous: Option<usize>,
) -> bool {
    matches!(layers[position].role, Role::DebugFallback)
        && previous.is_some_and(|previous| previous + 1 == position)
}
