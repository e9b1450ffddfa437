//! Explaining that a name was not found.

use std::fmt;
use std::sync::Arc;

use pak_base::error::{Error, Searched};
use pak_base::name;

use crate::layer::{Mounted, RowKind};

/// What a "not found" keeps of a resolver: its layers' names, and none of their open files.
pub(crate) struct Catalogue {
    layers: Vec<Mounted>,
    /// Why the layers that are missing here were left out.
    pub left_out: Vec<Error>,
}

impl Catalogue {
    pub(super) fn new(layers: &[Mounted], left_out: Vec<Error>) -> Self {
        let names_only = |mounted: &Mounted| Mounted {
            layer: Arc::clone(&mounted.layer).names_only(),
            ..mounted.clone()
        };
        Self { layers: layers.iter().map(names_only).collect(), left_out }
    }

    /// Lists the layers, and suggests the nearest name that `is_eligible`.
    pub fn explain_among(
        &self,
        name: &str,
        is_eligible: &dyn Fn(&str) -> bool,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        if self.layers.is_empty() {
            out.write_str(": the resolver has no layers")?;
        }
        for (position, layer) in self.layers.iter().enumerate() {
            let joint = match position {
                0 => " in ",
                _ if position + 1 == self.layers.len() => " or ",
                _ => ", ",
            };
            write!(out, "{joint}{}", layer.origin)?;
        }

        let (mut files, mut removers) = (Vec::new(), Vec::<&Mounted>::new());
        for layer in &self.layers {
            // A layer that cannot be read only makes for a poorer guess.
            if layer.hides(name).unwrap_or(false) {
                return write!(out, "; {} removes it", layer.origin);
            }
            let mut rows = layer.rows().unwrap_or_default();
            rows.retain(|row| row.kind == RowKind::File && row.name != name);
            rows.retain(|row| !removers.iter().any(|it| it.hides(&row.name).unwrap_or(false)));
            files.extend(rows.into_iter().map(|row| row.name));
            removers.extend(layer.placement.removals.then_some(layer));
        }
        let others: Vec<_> =
            files.iter().map(String::as_str).filter(|it| is_eligible(it)).collect();
        match (name::suggestion(name, &others).as_str(), self.left_out.first()) {
            ("", Some(problem)) => write!(out, "; note that {problem}"),
            (suggestion, _) => out.write_str(suggestion),
        }
    }
}

impl Searched for Catalogue {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain_among(name, &|_| true, out)
    }
}
