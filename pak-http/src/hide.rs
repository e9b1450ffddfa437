//! Files that are served as if they were absent.

use std::iter;

use pak_core::Pattern;
use pak_core::name::fold_case;

use crate::accept::Coding;

/// Where certificate authorities and phones look for a site's proofs (RFC 8615).
const WELL_KNOWN: &str = ".well-known";

#[derive(Clone, Debug, Default)]
pub(crate) struct Hidden {
    as_typed: Vec<Pattern>,
    /// The same patterns, case-folded, since a resolver may open `secret.map` for `SECRET.MAP`.
    folded: Vec<Pattern>,
}

impl Hidden {
    pub fn add(&mut self, pattern: &str) -> pak_core::Result<()> {
        self.as_typed.push(Pattern::new(pattern)?);
        self.folded.push(Pattern::new(&fold_case(pattern))?);
        Ok(())
    }

    pub fn covers(&self, name: &str) -> bool {
        !self.as_typed.is_empty()
            && (hides(&self.as_typed, name) || hides(&self.folded, &fold_case(name)))
    }
}

fn hides(patterns: &[Pattern], name: &str) -> bool {
    let is_well_known = name.split('/').next() == Some(WELL_KNOWN);
    iter::successors(Some(name), |name| Coding::original_of(name)).any(|name| {
        patterns.iter().any(|pattern| {
            // Match without the leading dot, so that `.*` spares the folder, unless the pattern
            // names the folder itself.
            let spares_dot = is_well_known && !pattern.as_str().contains(WELL_KNOWN);
            pattern.covers(if spares_dot { &name[1..] } else { name })
        })
    })
}
