//! Files that are served as if they were absent.

use std::iter;

use pak_core::Pattern;
use pak_core::name::fold_case;

use crate::accept::Coding;

/// Where certificate authorities and phones look for a site's proofs (RFC 8615).
const WELL_KNOWN: &str = ".well-known";

/// Which files are hidden. Each `name` here is in its stored form, so it has only one spelling.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hidden {
    as_typed: Vec<Pattern>,
    /// The same patterns, case-folded, since a resolver may open `secret.map` for `SECRET.MAP`.
    folded: Vec<Pattern>,
    revealed: Vec<Pattern>,
}

impl Hidden {
    pub fn hide(&mut self, pattern: &str) -> pak_core::Result<()> {
        self.as_typed.push(Pattern::new(pattern)?);
        self.folded.push(Pattern::new(&fold_case(pattern))?);
        Ok(())
    }

    pub fn reveal(&mut self, pattern: &str) -> pak_core::Result<()> {
        self.revealed.push(Pattern::new(pattern)?);
        Ok(())
    }

    pub fn covers(&self, name: &str) -> bool {
        self.by_pattern(name) || self.by_dot(name)
    }

    pub fn by_pattern(&self, name: &str) -> bool {
        !self.as_typed.is_empty()
            && (hides(&self.as_typed, name) || hides(&self.folded, &fold_case(name)))
    }

    pub fn by_dot(&self, name: &str) -> bool {
        let has_dot = (name.starts_with('.') && !is_well_known(name)) || name.contains("/.");
        has_dot && !self.revealed.iter().any(|pattern| pattern.covers(name))
    }
}

fn is_well_known(name: &str) -> bool {
    name.strip_prefix(WELL_KNOWN).is_some_and(|rest| rest.starts_with('/'))
}

fn hides(patterns: &[Pattern], name: &str) -> bool {
    iter::successors(Some(name), |name| Coding::original_of(name)).any(|name| {
        patterns.iter().any(|pattern| {
            // Match without the leading dot, so that `.*` spares the folder, unless the pattern
            // names the folder itself.
            let spares_dot = is_well_known(name) && !pattern.as_str().contains(WELL_KNOWN);
            pattern.covers(if spares_dot { &name[1..] } else { name })
        })
    })
}
