//! Precedence: which layer answers.

use std::fmt;
use std::sync::Arc;

use crate::layer::{Content, Layer, Node, Origin};
use pak_base::error::{Error, ErrorKind, Result, Searched, quoted};
use pak_base::name;

/// A resolver's layers at one moment. Every name passed in is in its stored form.
pub(crate) struct Stack {
    /// The highest first.
    pub layers: Vec<Box<dyn Layer>>,
    pub ignore_case: bool,
    /// The strictest alignment that any layer promises, which an override must keep too.
    pub align: usize,
}

impl Stack {
    #[inline]
    pub fn find(&self, name: &str) -> Result<Option<(Node, &Origin)>> {
        for layer in &self.layers {
            if let Some(node) = self.find_in(layer.as_ref(), name)? {
                return Ok(Some((node, layer.origin())));
            }
        }
        Ok(None)
    }

    #[inline]
    pub fn require(self: &Arc<Self>, name: &str) -> Result<(Node, &Origin)> {
        self.find(name)?.ok_or_else(|| Error::missing(name, Arc::<Self>::clone(self)))
    }

    #[inline]
    pub fn require_file(self: &Arc<Self>, name: &str) -> Result<(Content, &Origin)> {
        match self.require(name)? {
            (Node::File(content), origin) => Ok((content, origin)),
            (Node::Folder, origin) => Err(not_a_file(name, origin)),
        }
    }

    pub fn file_in(&self, origin: &Origin, name: &str) -> Result<Option<Content>> {
        let Some(layer) = self.layers.iter().find(|layer| layer.origin() == origin) else {
            return Ok(None);
        };
        Ok(match self.find_in(layer.as_ref(), name)? {
            Some(Node::File(content)) => Some(content),
            _ => None,
        })
    }

    #[inline]
    pub fn find_in(&self, layer: &dyn Layer, name: &str) -> Result<Option<Node>> {
        if name.is_empty() {
            return Ok(Some(Node::Folder));
        }
        match layer.find(name)? {
            None if self.ignore_case => find_in_any_case(layer, name),
            exact => Ok(exact),
        }
    }

    /// `name` in the form in which it equals every name that this resolver takes for the same.
    pub fn comparable(&self, name: &str) -> String {
        if self.ignore_case { name::fold_case(name) } else { name.to_owned() }
    }
}

pub(super) fn not_a_file(name: &str, origin: &Origin) -> Error {
    let message = format!("{} is a folder in {origin}, not a file", quoted(name));
    Error::new(ErrorKind::IsADirectory, message)
}

fn find_in_any_case(layer: &dyn Layer, name: &str) -> Result<Option<Node>> {
    let mut spellings = layer.spellings(name)?;
    if spellings.len() < 2 {
        return spellings.first().map_or(Ok(None), |only| layer.find(only));
    }
    spellings.sort_unstable();
    let listed = spellings.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" and ");
    let message = format!(
        "{} fits {listed} in {}; ask for one in its exact case",
        quoted(name),
        layer.origin()
    );
    Err(Error::new(ErrorKind::Ambiguous, message))
}

impl Searched for Stack {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain_among(name, &|_| true, out)
    }
}

impl Stack {
    /// Lists the layers, and suggests the nearest name that `is_eligible`.
    pub fn explain_among(
        &self,
        name: &str,
        is_eligible: &dyn Fn(&str) -> bool,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        if self.layers.is_empty() {
            return out.write_str(": the resolver has no layers");
        }
        for (position, layer) in self.layers.iter().enumerate() {
            let joint = match position {
                0 => " in ",
                _ if position + 1 == self.layers.len() => " or ",
                _ => ", ",
            };
            write!(out, "{joint}{}", layer.origin())?;
        }
        // A layer that cannot be listed only makes for a poorer guess.
        let files: Vec<_> = self.layers.iter().flat_map(|layer| layer.files()).flatten().collect();
        let others: Vec<_> = files
            .iter()
            .map(String::as_str)
            .filter(|&file| file != name && is_eligible(file))
            .collect();
        out.write_str(&name::suggestion(name, &others))
    }
}
