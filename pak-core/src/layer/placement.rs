//! Where a layer's files appear in a resolver.
//!
//! A layer's own names are called *inner* names, and the resolver's are *outer* names. With the
//! subtree `data` mounted at `ui`, the inner name `data/a.png` is the outer name `ui/a.png`.

use std::borrow::Cow;

use pak_base::name;

/// The mapping between inner and outer names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    /// The inner folder whose contents are shown.
    pub subtree: String,
    /// The outer folder in which they are shown.
    pub at: String,
    pub ignore_case: bool,
}

impl Placement {
    /// Whether every outer name is the same as its inner name.
    pub fn keeps_names(&self) -> bool {
        self.subtree.is_empty() && self.at.is_empty()
    }

    /// The inner name of `outer`. `None` if that is not inside [`at`](Self::at).
    pub fn inner(&self, outer: &str) -> Option<String> {
        Some(name::join(&self.subtree, self.strip_folder(outer, &self.at)?))
    }

    /// The outer name of `inner`. `None` if that is not inside the [`subtree`](Self::subtree).
    pub fn outer(&self, inner: String) -> Option<String> {
        if self.keeps_names() {
            return Some(inner);
        }
        let rest = self.strip_folder(&inner, &self.subtree).filter(|rest| !rest.is_empty())?;
        Some(name::join(&self.at, rest))
    }

    /// Splits [`at`](Self::at) after the folder `outer`, if that is one of the folders that lead
    /// to it. Those folders exist whatever the layer holds.
    pub fn split_at_folder(&self, outer: &str) -> Option<(&str, &str)> {
        let rest = self.strip_folder(&self.at, outer)?;
        Some((self.at[..self.at.len() - rest.len()].trim_end_matches('/'), rest))
    }

    /// The placement in a resolver that shows only the outer folder `folder`. `None` if nothing of
    /// the layer can be in there.
    pub fn within(&self, folder: &str) -> Option<Self> {
        let (subtree, at) = match self.inner(folder) {
            Some(inner) => (inner, String::new()),
            None => (self.subtree.clone(), self.split_at_folder(folder)?.1.to_owned()),
        };
        Some(Self { subtree, at, ..*self })
    }

    /// The placement of a layer whose files are all wrapped in the inner folder `top`.
    pub fn inside(&self, top: &str) -> Self {
        Self { subtree: name::join(top, &self.subtree), ..self.clone() }
    }

    /// `name` in a form that is equal for all the names that count as the same.
    pub fn comparable<'a>(&self, name: &'a str) -> Cow<'a, str> {
        name::comparable(name, self.ignore_case)
    }

    /// `name` relative to `folder`, which is empty for the folder itself. `None` if it is elsewhere.
    fn strip_folder<'a>(&self, name: &'a str, folder: &str) -> Option<&'a str> {
        name::segments(folder).try_fold(name, |rest, wanted| {
            let (first, rest) = rest.split_once('/').unwrap_or((rest, ""));
            (first == wanted || self.comparable(first) == self.comparable(wanted)).then_some(rest)
        })
    }
}
