//! A layer as a resolver sees it: cut down to a folder, moved under a prefix, perhaps in any case,
//! and with its markers of removal read. Every kind of layer gets all of that from here.

use std::path::PathBuf;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

use super::{FileRef, Key, Layer, Nature, Node, Origin, Row, RowKind};

/// What a marker of removal has before the name that it hides, as in OCI images.
const MARKER: &str = ".wh.";

/// How a layer's own names, the *inner* ones, become a resolver's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    /// The folder of the layer that is seen.
    pub subtree: String,
    /// Where that folder appears.
    pub at: String,
    pub removals: bool,
    pub ignore_case: bool,
}

#[derive(Clone)]
pub(crate) struct Mounted {
    pub layer: Arc<dyn Layer>,
    pub origin: Origin,
    pub placement: Placement,
    /// Whether it only stands in for the layer above, as an archive does for its source folder.
    pub is_understudy: bool,
}

impl Placement {
    /// Whether inner names are the resolver's too.
    pub fn keeps_names(&self) -> bool {
        self.subtree.is_empty() && self.at.is_empty()
    }

    /// `name` as named from `folder`, and empty if it is that folder. `None` if it lies elsewhere.
    fn strip<'a>(&self, name: &'a str, folder: &str) -> Option<&'a str> {
        name::segments(folder).try_fold(name, |rest, wanted| {
            let (first, rest) = rest.split_once('/').unwrap_or((rest, ""));
            let folded = || name::fold_case(first) == name::fold_case(wanted);
            (first == wanted || (self.ignore_case && folded())).then_some(rest)
        })
    }

    /// The part inside `folder`, with names relative to that. `None` if no part can be.
    fn within(&self, folder: &str) -> Option<Self> {
        let (subtree, at) = match self.inner(folder) {
            Some(inner) => (inner, String::new()),
            None => (self.subtree.clone(), self.strip(&self.at, folder)?.to_owned()),
        };
        Some(Self { subtree, at, ..*self })
    }

    /// The same for a layer whose names must first be put in `prefix`. `None` if none is then seen.
    pub fn after_prefix(&self, prefix: &str) -> Option<Self> {
        let prefixed = Self { subtree: String::new(), at: prefix.to_owned(), ..*self };
        let seen = prefixed.within(&self.subtree)?;
        Some(Self { at: name::join(&self.at, &seen.at), ..seen })
    }

    fn inner(&self, outer: &str) -> Option<String> {
        Some(name::join(&self.subtree, self.strip(outer, &self.at)?))
    }

    /// `None` for what is not inside the subtree.
    fn outer(&self, inner: String) -> Option<String> {
        if self.keeps_names() {
            return Some(inner);
        }
        let rest = self.strip(&inner, &self.subtree).filter(|rest| !rest.is_empty())?;
        Some(name::join(&self.at, rest))
    }
}

impl Mounted {
    #[inline(always)]
    pub fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        let Placement { removals, ignore_case, .. } = self.placement;
        if self.placement.keeps_names() && !removals && !ignore_case && !key.name.is_empty() {
            return self.layer.find(key);
        }
        self.find_placed(key.name)
    }

    fn find_placed(&self, name: &str) -> Result<Option<Node>> {
        if self.placement.strip(&self.placement.at, name).is_some() {
            return Ok(Some(Node::Folder));
        }
        let Some(inner) = self.placement.inner(name) else { return Ok(None) };
        Ok(match self.find_inner(&inner)? {
            Some(Node::File(file)) if self.is_marker(&file) => None,
            Some(Node::File(file)) if !self.placement.keeps_names() => {
                let outer = self.placement.outer(file.name().to_owned());
                outer.map(|name| Node::File(FileRef::Boxed(name, file.into_contents())))
            }
            other => other,
        })
    }

    fn find_inner(&self, name: &str) -> Result<Option<Node>> {
        match self.layer.find(Key::new(name))? {
            None if self.placement.ignore_case => {}
            exact => return Ok(exact),
        }
        let mut spellings = self.layer.spellings(name)?;
        if spellings.len() < 2 {
            return spellings.first().map_or(Ok(None), |only| self.layer.find(Key::new(only)));
        }
        spellings.sort_unstable();
        let listed = spellings.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" and ");
        let (name, origin) = (quoted(name), &self.origin);
        let message = format!("{name} fits {listed} in {origin}; ask for one in its exact case");
        Err(Error::new(ErrorKind::Ambiguous, message))
    }

    /// Whether `name` is at or below the place where it is mounted. The layer is asked for no other.
    pub fn spans(&self, name: &str) -> bool {
        self.placement.strip(name, &self.placement.at).is_some()
    }

    /// [`Layer::sole_path`] for one of the resolver's names.
    pub fn sole_path(&self, name: &str) -> Option<PathBuf> {
        let Placement { removals, ignore_case, .. } = self.placement;
        self.layer.sole_path(&self.placement.inner(name)?).filter(|_| !removals && !ignore_case)
    }

    /// Whether the subtree is a folder of the layer.
    pub fn has_subtree(&self) -> Result<bool> {
        let subtree = &self.placement.subtree;
        Ok(subtree.is_empty() || matches!(self.find_inner(subtree)?, Some(Node::Folder)))
    }

    /// Whether it has a marker for `name`, or for a folder that holds it.
    pub fn hides(&self, name: &str) -> Result<bool> {
        if self.placement.removals { self.has_marker_for(name) } else { Ok(false) }
    }

    fn has_marker_for(&self, name: &str) -> Result<bool> {
        let inner = self.placement.inner(name).unwrap_or_default();
        let mut folder = String::new();
        for segment in name::segments(&inner) {
            if self.has_marker(&name::join(&folder, &format!("{MARKER}{segment}")))? {
                return Ok(true);
            }
            folder = name::join(&folder, segment);
        }
        Ok(false)
    }

    fn has_marker(&self, inner: &str) -> Result<bool> {
        Ok(matches!(self.find_inner(inner)?, Some(Node::File(file)) if self.is_marker(&file)))
    }

    fn is_marker(&self, file: &FileRef) -> bool {
        self.hidden_by(file.name()).is_some() && file.info().size == 0
    }

    /// What a file called `inner` would hide, if it were empty.
    fn hidden_by(&self, inner: &str) -> Option<String> {
        let (folder, base) = inner.rsplit_once('/').unwrap_or(("", inner));
        let hidden = base.strip_prefix(MARKER).filter(|_| self.placement.removals)?;
        (!hidden.is_empty()).then(|| name::join(folder, hidden))
    }

    /// What is directly inside `folder`.
    pub fn children(&self, folder: &str) -> Result<Vec<Row>> {
        let Placement { at, ignore_case, .. } = &self.placement;
        if let Some(rest) = self.placement.strip(at, folder).filter(|rest| !rest.is_empty()) {
            let end = rest.find('/').map_or(at.len(), |end| at.len() - rest.len() + end);
            return Ok(vec![Row::new(at[..end].to_owned(), true)]);
        }
        let spellings = match self.placement.inner(folder) {
            Some(inner) if *ignore_case && !inner.is_empty() => self.layer.spellings(&inner)?,
            inner => Vec::from_iter(inner),
        };
        let mut rows = Vec::new();
        for spelling in spellings {
            rows.extend(self.layer.children(&spelling)?);
        }
        self.place(rows)
    }

    /// Every file, empty folder and removal. Names in one folder are neighbours.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let (mut rows, at) = (self.place(self.layer.rows()?)?, &self.placement.at);
        if !at.is_empty() {
            rows.push(Row::new(at.clone(), true));
        }
        if self.hides(at)? {
            rows.push(Row { name: at.clone(), kind: RowKind::Removal });
        }
        Ok(rows)
    }

    fn place(&self, rows: Vec<Row>) -> Result<Vec<Row>> {
        let mut placed = Vec::with_capacity(rows.len());
        for Row { name, kind } in rows {
            let (inner, kind) = match self.hidden_by(&name) {
                Some(hidden) if self.has_marker(&name)? => (hidden, RowKind::Removal),
                _ => (name, kind),
            };
            placed.extend(self.placement.outer(inner).map(|name| Row { name, kind }));
        }
        Ok(placed)
    }

    /// At least the files that [`Layer::files_ending`] describes.
    pub fn files_ending(&self, tails: &[String]) -> Result<Vec<String>> {
        let mut tails = tails.to_vec();
        // A tail may reach into the prefix, of which the layer knows nothing.
        if !self.placement.at.is_empty() {
            tails.iter_mut().for_each(|tail| *tail = name::base(tail).to_owned());
        }
        let files = self.layer.files_ending(&tails)?;
        Ok(files.into_iter().filter_map(|inner| self.placement.outer(inner)).collect())
    }

    /// The part of it inside `folder`, with names relative to that. `None` if no part can be.
    pub fn within(&self, folder: &str) -> Option<Self> {
        Some(Self { placement: self.placement.within(folder)?, ..self.clone() })
    }

    /// Stops looking for markers if its names are fixed and none is a marker's.
    pub fn settle_removals(&mut self) -> Result<()> {
        if self.placement.removals && self.layer.nature() != Nature::Live {
            let rows = self.layer.rows()?;
            self.placement.removals = rows.iter().any(|row| self.hidden_by(&row.name).is_some());
        }
        Ok(())
    }
}
