//! A layer as a resolver sees it: under its outer names, in any case if case is ignored, and with
//! what it removes. Every kind of layer gets all of that from here.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

use super::{FileRef, Key, Layer, Node, Origin, Placement, Row};

/// A layer in its place. Its methods take and give outer names; see [`Placement`].
#[derive(Clone)]
pub(crate) struct Mounted {
    pub layer: Arc<Layer>,
    pub origin: Origin,
    pub placement: Placement,
    pub removals: Option<Arc<dyn Removals>>,
}

/// The names that a layer takes away from the layers beneath it. Most layers take none.
pub(crate) trait Removals: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Whether `layer` removes the outer name `name`, or a folder that holds it.
    fn removes(&self, layer: &Mounted, name: &str) -> Result<bool>;

    /// Whether the folder `name`, for which `layers[position]` answers, is gone all the same.
    fn removes_own_folder(&self, layers: &[Mounted], position: usize, name: &str) -> Result<bool>;

    /// Whether a file stands for a removal, and so is not shown.
    fn is_marker(&self, file: &FileRef) -> bool;

    /// Turns the row of such a file into a removal, and leaves any other row as it is.
    fn read_marker(&self, layer: &Mounted, row: Row) -> Result<Row>;
}

impl Mounted {
    pub fn new(layer: Arc<Layer>, origin: Origin, placement: Placement) -> Self {
        Self { layer, origin, placement, removals: None }
    }

    /// See [`Removals::removes`].
    #[inline(always)]
    pub fn removes(&self, name: &str) -> Result<bool> {
        self.removals.as_ref().map_or(Ok(false), |removals| removals.removes(self, name))
    }

    /// Looks a name up.
    #[inline(always)]
    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        let is_plain = self.placement.keeps_names() && !self.placement.ignore_case;
        if is_plain && self.removals.is_none() && !key.name.is_empty() {
            // The key's hash can be used as it is.
            return self.layer.find(key);
        }
        self.find_outer(key.name)
    }

    fn find_outer(&self, name: &str) -> Result<Option<Node>> {
        if self.placement.split_at_folder(name).is_some() {
            return Ok(Some(Node::Folder));
        }
        let Some(inner) = self.placement.inner(name) else { return Ok(None) };
        Ok(match self.find_inner(&inner)? {
            Some(Node::File(file))
                if self.removals.as_ref().is_some_and(|it| it.is_marker(&file)) =>
            {
                None
            }
            Some(Node::File(file)) if !self.placement.keeps_names() => {
                let outer = self.placement.outer(file.name().to_owned());
                outer.map(|name| Node::File(file.renamed(name)))
            }
            other => other,
        })
    }

    /// Looks up an inner name: exactly, and then in any case if case is ignored.
    pub fn find_inner(&self, name: &str) -> Result<Option<Node>> {
        let exact = self.layer.find(Key::new(name))?;
        if exact.is_some() || !self.placement.ignore_case {
            return Ok(exact);
        }
        let mut spellings = self.layer.spellings(name)?;
        // The subtree may have been given in another case. A name that is exact inside it still wins.
        let outer = self.placement.outer(name.to_owned());
        let is_exact = |it: &String| outer.is_some() && self.placement.outer(it.clone()) == outer;
        if spellings.iter().any(is_exact) {
            spellings.retain(is_exact);
        }
        match &spellings[..] {
            [] => Ok(None),
            [only] => self.layer.find(Key::new(only)),
            several => {
                let listed: Vec<_> = several.iter().map(|name| quoted(name)).collect();
                let (name, listed, origin) = (quoted(name), listed.join(" and "), &self.origin);
                let message =
                    format!("{name} fits {listed} in {origin}; ask for one in its exact case");
                Err(Error::new(ErrorKind::Ambiguous, message))
            }
        }
    }

    /// Whether the layer has the folder that was to be mounted.
    pub fn has_subtree(&self) -> Result<bool> {
        let subtree = &self.placement.subtree;
        Ok(subtree.is_empty() || matches!(self.find_inner(subtree)?, Some(Node::Folder)))
    }

    /// The files and folders whose names differ from `name` at most in case.
    pub fn spellings(&self, name: &str) -> Result<Vec<String>> {
        if let Some((folder, _)) = self.placement.split_at_folder(name) {
            return Ok(vec![folder.to_owned()]);
        }
        let Some(inner) = self.placement.inner(name) else { return Ok(Vec::new()) };
        Ok(self.outer_names(self.layer.spellings(&inner)?))
    }

    /// The files, folders and removals directly inside `folder`, and the removal of `folder` itself.
    pub fn children(&self, folder: &str) -> Result<Vec<Row>> {
        let mut rows = self.own_children(folder)?;
        if self.removes(folder)? {
            rows.push(Row::removal(folder.to_owned()));
        }
        Ok(rows)
    }

    fn own_children(&self, folder: &str) -> Result<Vec<Row>> {
        if let Some((folder, rest)) = self.placement.split_at_folder(folder)
            && let Some(next) = name::segments(rest).next()
        {
            return Ok(vec![Row::new(name::join(folder, next), true)]);
        }
        let Some(inner) = self.placement.inner(folder) else { return Ok(Vec::new()) };
        if !self.placement.ignore_case || inner.is_empty() {
            return self.outer_rows(self.layer.children(&inner)?);
        }
        let mut rows = Vec::new();
        for spelling in self.layer.spellings(&inner)? {
            rows.append(&mut self.layer.children(&spelling)?);
        }
        self.outer_rows(rows)
    }

    /// Every file, empty folder and removal. The names inside any one folder are neighbours.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = self.outer_rows(self.layer.rows()?)?;
        let at = &self.placement.at;
        if !at.is_empty() && rows.is_empty() {
            rows.push(Row::new(at.clone(), true));
        }
        // The marker for the whole subtree lies outside it, so it is not among the rows yet.
        if self.removes(at)? {
            rows.push(Row::removal(at.clone()));
        }
        Ok(rows)
    }

    /// The part of it inside `folder`, with names relative to that. `None` if no part can be.
    pub fn within(&self, folder: &str) -> Option<Self> {
        Some(Self { placement: self.placement.within(folder)?, ..self.clone() })
    }

    /// A copy that can be listed but holds no file open, for an error to keep.
    pub fn names_only(&self) -> Self {
        let Layer::Table(table) = &*self.layer else { return self.clone() };
        Self { layer: Arc::new(Layer::Table(table.names_only())), ..self.clone() }
    }

    pub fn outer_names(&self, inner_names: Vec<String>) -> Vec<String> {
        inner_names.into_iter().filter_map(|inner| self.placement.outer(inner)).collect()
    }

    fn outer_rows(&self, inner_rows: Vec<Row>) -> Result<Vec<Row>> {
        if self.placement.keeps_names() && self.removals.is_none() {
            return Ok(inner_rows);
        }
        let mut rows = Vec::with_capacity(inner_rows.len());
        for mut row in inner_rows {
            if let Some(removals) = &self.removals {
                row = removals.read_marker(self, row)?;
            }
            if let Some(name) = self.placement.outer(row.name) {
                rows.push(Row { name, ..row });
            }
        }
        Ok(rows)
    }
}
