//! Explaining that a name was not found.

use std::fmt;

use pak_base::error::{Error, Searched};
use pak_base::name;

use super::merge::merge;
use super::spellings::Spellings;
use crate::layer::Mounted;

/// The most layers that a message names.
const MAX_NAMED: usize = 5;

/// What a "not found" error keeps of its resolver, to write its message if that is ever shown.
pub(crate) struct MissContext {
    /// They can be listed, but hold no file open.
    layers: Vec<Mounted>,
    /// Why other layers were left out.
    pub left_out: Vec<Error>,
}

impl MissContext {
    pub(super) fn new(layers: &[Mounted], left_out: Vec<Error>) -> Self {
        Self { layers: layers.iter().map(Mounted::names_only).collect(), left_out }
    }

    /// Says where `name` was looked for, and adds the most useful hint: the layer that removes it,
    /// or else the nearest name that `is_eligible`, or else a layer that was left out.
    pub fn explain_among(
        &self,
        name: &str,
        is_eligible: &dyn Fn(&str) -> bool,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        self.write_layers(out)?;
        // Errors are ignored from here on, as they only make for a poorer hint.
        let removes = |layer: &&Mounted| {
            layer.removes(name).unwrap_or(false) || layer.removes_if_empty(name).unwrap_or(false)
        };
        if let Some(layer) = self.layers.iter().find(removes) {
            return write!(out, "; {} removes it", layer.origin);
        }
        let list = |layer: &Mounted| Ok(layer.rows().unwrap_or_default());
        let items = merge(&self.layers, &list, &mut Spellings::default()).unwrap_or_default();
        let files = items.iter().filter(|item| !item.is_dir).map(|item| item.name.as_str());
        let others: Vec<_> = files.filter(|&file| file != name && is_eligible(file)).collect();
        match (name::suggestion(name, &others).as_str(), self.left_out.first()) {
            ("", Some(problem)) => write!(out, "; note that {problem}"),
            (suggestion, _) => out.write_str(suggestion),
        }
    }

    fn write_layers(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.layers.len();
        let named = if count > MAX_NAMED { MAX_NAMED - 1 } else { count };
        for (position, layer) in self.layers[..named].iter().enumerate() {
            let separator = match position {
                0 => " in ",
                _ if position + 1 == count => " or ",
                _ => ", ",
            };
            write!(out, "{separator}{}", layer.origin)?;
        }
        match count {
            0 => out.write_str(": the resolver has no layers"),
            _ if named < count => write!(out, " or {} other layers", count - named),
            _ => Ok(()),
        }
    }
}

impl Searched for MissContext {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain_among(name, &|_| true, out)
    }
}
