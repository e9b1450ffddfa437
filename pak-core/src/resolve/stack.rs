//! Precedence: which layer answers.

use std::borrow::Cow;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

use super::Asset;
use super::miss::Catalogue;
use super::routes::Routes;
use crate::layer::{FileRef, Key, Mounted, Node, Origin};
use crate::read::MAX_DECODED_SIZE;

/// A resolver's layers at one moment. Every name passed in is in its stored form.
pub(crate) struct Stack {
    /// The highest first.
    pub layers: Vec<Mounted>,
    pub ignore_case: bool,
    /// The strictest alignment that any layer promises, which an override must keep too.
    pub align: usize,
    pub max_decoded_size: u64,
    pub catalogue: Arc<Catalogue>,
    pub(super) routes: Routes,
}

/// Why a name is looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Look,
    /// The file is opened as it is found, so that the next layer answers if it has just gone.
    Read,
}

/// The file that answers a name, and its layer.
pub(crate) struct Found<'a> {
    pub file: FileRef,
    pub layer: &'a Mounted,
}

impl Stack {
    /// `problems` say which layers were left out.
    pub fn new(
        layers: Vec<Mounted>,
        ignore_case: bool,
        align: usize,
        problems: Vec<Error>,
    ) -> Self {
        let catalogue = Arc::new(Catalogue::new(&layers, problems));
        let routes = Routes::new(&layers, ignore_case);
        Self { layers, ignore_case, align, max_decoded_size: MAX_DECODED_SIZE, catalogue, routes }
    }

    /// The same layers, cut down to `folder`.
    pub fn within(&self, folder: &str) -> Self {
        let layers = self.layers.iter().filter_map(|layer| layer.within(folder)).collect();
        let stack =
            Self::new(layers, self.ignore_case, self.align, self.catalogue.left_out.clone());
        Self { max_decoded_size: self.max_decoded_size, ..stack }
    }

    /// The rule of precedence: the first layer from position `start` on that has `name` answers,
    /// unless one before it removes the name.
    #[inline(always)]
    pub fn find_from(
        &self,
        start: usize,
        key: Key<'_>,
        purpose: Purpose,
    ) -> Result<Option<(usize, Node)>> {
        for position in self.routes.worth_asking(key).filter(|&position| position >= start) {
            let layer = &self.layers[position];
            if let Some(mut node) = layer.find(key)? {
                let has_gone = match &mut node {
                    Node::File(file) => purpose == Purpose::Read && !file.open()?,
                    Node::Folder => false,
                };
                if !has_gone {
                    return Ok(Some((position, node)));
                }
            }
            if layer.hides(key.name)? {
                break;
            }
        }
        Ok(None)
    }

    /// The file called `name`. A folder is not a file.
    pub fn file(&self, name: &str, purpose: Purpose) -> Result<Option<Found<'_>>> {
        Ok(match self.find_from(0, Key::new(name), purpose)? {
            Some((position, Node::File(file))) => Some(self.found(position, file)),
            _ => None,
        })
    }

    pub fn require(&self, key: Key<'_>) -> Result<(&Mounted, Node)> {
        let (position, node) =
            self.find_from(0, key, Purpose::Look)?.ok_or_else(|| self.miss(key.name))?;
        Ok((&self.layers[position], node))
    }

    pub fn require_file(&self, key: Key<'_>, purpose: Purpose) -> Result<Found<'_>> {
        match self.find_from(0, key, purpose)? {
            Some((position, Node::File(file))) => Ok(self.found(position, file)),
            Some((position, Node::Folder)) => {
                Err(not_a_file(key.name, &self.layers[position].origin))
            }
            None => Err(self.miss(key.name)),
        }
    }

    /// Hands each layer's copy of the file `name` to `take`, opened, the winner first.
    pub fn each_copy(
        &self,
        name: &str,
        take: &mut dyn FnMut(Found<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut start = 0;
        while let Some((position, node)) = self.find_from(start, Key::new(name), Purpose::Read)? {
            let layer = &self.layers[position];
            match node {
                Node::Folder if start == 0 => return Err(not_a_file(name, &layer.origin)),
                // Or a debug build would give a copy more than a release build does.
                Node::File(_) if layer.is_understudy && start == position => {}
                Node::File(file) => take(self.found(position, file))?,
                Node::Folder => {}
            }
            if layer.hides(name)? {
                break;
            }
            start = position + 1;
        }
        Ok(())
    }

    pub fn found(&self, position: usize, file: FileRef) -> Found<'_> {
        Found { file, layer: &self.layers[position] }
    }

    pub fn load(&self, Found { file, layer }: Found<'_>) -> Result<Asset> {
        Asset::load(file, layer.origin.clone(), self.align, self.max_decoded_size)
    }

    /// `name` in the form in which it equals every name that this resolver takes for the same.
    pub fn comparable<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignore_case { name::fold_case(name).into() } else { name.into() }
    }

    pub fn miss(&self, name: &str) -> Error {
        Error::missing(name, Arc::<Catalogue>::clone(&self.catalogue))
    }
}

pub(crate) fn not_a_file(name: &str, origin: &Origin) -> Error {
    let message = format!("{} is a folder in {origin}, not a file", quoted(name));
    Error::new(ErrorKind::IsADirectory, message)
}
