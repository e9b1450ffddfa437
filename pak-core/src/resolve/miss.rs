//! Explaining that a name was not found.

use std::fmt;

use pak_base::error::{Error, Searched};
use pak_base::name;

use crate::layer::{Mounted, RowKind};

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
        for (position, layer) in self.layers.iter().enumerate() {
            let Some(removals) = &layer.removals else { continue };
            let removes_own = || removals.removes_own_folder(&self.layers, position, name);
            if layer.removes(name).unwrap_or(false) || removes_own().unwrap_or(false) {
                return write!(out, "; {} removes it", layer.origin);
            }
        }
        let files = self.files();
        let others: Vec<_> =
            files.iter().map(String::as_str).filter(|&it| it != name && is_eligible(it)).collect();
        match (name::suggestion(name, &others).as_str(), self.left_out.first()) {
            ("", Some(problem)) => write!(out, "; note that {problem}"),
            (suggestion, _) => out.write_str(suggestion),
        }
    }

    /// Every layer's files, but for those that a higher layer removes.
    fn files(&self) -> Vec<String> {
        let (mut files, mut removing) = (Vec::new(), Vec::<&Mounted>::new());
        for layer in &self.layers {
            for row in layer.rows().unwrap_or_default() {
                let removes = |higher: &&Mounted| higher.removes(&row.name).unwrap_or(true);
                if row.kind == RowKind::File && !removing.iter().any(removes) {
                    files.push(row.name);
                }
            }
            if layer.removals.is_some() {
                removing.push(layer);
            }
        }
        files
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
