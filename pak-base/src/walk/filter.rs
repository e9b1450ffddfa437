//! Which items of a folder are assets.

use std::path::Path;

use crate::error::Result;
use crate::name::{Glob, Pattern};

/// The `include`, `exclude` and `keep` patterns, and the built-in rules about clutter.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// If there are any, only what these cover is an asset.
    pub include: Vec<Pattern>,
    exclude: Vec<Pattern>,
    keep: Vec<Pattern>,
    /// The rules for files that end up in an archive. An override folder has none of them, and with
    /// a flag in place of this, its program would link the matching of patterns.
    packing: Option<Rules>,
    /// Whether the walk stops at a file that is named like a secret.
    pub(super) refuses_secrets: bool,
}

/// See [`Filter::apply`].
type Rules = fn(&Filter, FilterState, &str, &str, Option<&Path>) -> Option<FilterState>;

/// What the filter has decided about an item. Everything inside a folder inherits it.
#[derive(Clone, Copy, Debug)]
pub struct FilterState {
    included: bool,
    kept: bool,
    clutter: bool,
    secret: bool,
}

impl FilterState {
    /// Whether it is included, and is not clutter or else is kept.
    pub fn is_asset(self) -> bool {
        self.included && (self.kept || !self.clutter)
    }

    /// Whether it is named like a secret, and `keep` does not cover it.
    pub fn is_secret(self) -> bool {
        self.secret && !self.kept
    }
}

impl Filter {
    /// The filter of an asset folder. The default is that of an override folder.
    ///
    /// A debug build reads such a folder while it runs. A secret that was put there after the
    /// build is then an error, as it will be in the next build.
    pub fn packing(include: &[&str], exclude: &[&str], keep: &[&str]) -> Result<Self> {
        let checked = |patterns: &[&str]| -> Result<Vec<Pattern>> {
            patterns.iter().map(|text| Pattern::new(text)).collect()
        };
        let (include, exclude, keep) = (checked(include)?, checked(exclude)?, checked(keep)?);
        Ok(Self {
            include,
            exclude,
            keep,
            packing: Some(Self::apply_packing),
            refuses_secrets: true,
        })
    }

    /// Lets secrets through, for a caller that reports them together with the other suspect files.
    pub fn listing_secrets(self) -> Self {
        Self { refuses_secrets: false, ..self }
    }

    /// Ends advice such as "remove". An override folder has no `exclude` to offer.
    pub fn or_exclude_it(&self) -> &'static str {
        if self.packing.is_some() { " or exclude it" } else { " it" }
    }

    /// The state of the top folder.
    pub fn root(&self) -> FilterState {
        FilterState {
            included: self.include.is_empty(),
            kept: false,
            clutter: false,
            secret: false,
        }
    }

    /// Judges the item `name`, whose last segment is `base`, in a folder judged `parent`.
    /// `None` means that neither it nor anything inside it is an asset.
    pub fn apply(
        &self,
        parent: FilterState,
        name: &str,
        base: &str,
        folder: Option<&Path>,
    ) -> Option<FilterState> {
        match self.packing {
            Some(rules) => rules(self, parent, name, base, folder),
            None => (!is_clutter(base.as_bytes())).then_some(parent),
        }
    }

    fn apply_packing(
        &self,
        parent: FilterState,
        name: &str,
        base: &str,
        folder: Option<&Path>,
    ) -> Option<FilterState> {
        let is_dir = folder.is_some();
        let listed_in = |patterns: &[Pattern]| {
            !patterns.is_empty()
                && patterns.iter().any(|pattern| Glob::of(pattern).matches(name, is_dir))
        };
        if listed_in(&self.exclude) {
            return None;
        }
        let is_build_output = folder.is_some_and(is_cargo_target);
        let state = FilterState {
            included: parent.included || listed_in(&self.include),
            kept: parent.kept || listed_in(&self.keep),
            clutter: parent.clutter || is_clutter(base.as_bytes()) || is_build_output,
            secret: parent.secret || is_secret_name(base, is_dir),
        };
        let worth_a_visit = if is_dir {
            let leads_through = |pattern| Glob::of(pattern).leads_through(name);
            !state.clutter || state.kept || self.keep.iter().any(leads_through)
        } else {
            state.is_asset()
        };
        worth_a_visit.then_some(state)
    }
}

/// What version control, file managers and editors leave lying around.
pub fn is_clutter(base: &[u8]) -> bool {
    match base {
        b".git" | b".hg" | b".svn" | b".DS_Store" | b"Icon\r" => true,
        // The record of `install_to`, whose folder is often an override folder too.
        b".bstpak-installed" => true,
        // `.wh.intro.swf` looks like a Vim swap file, but is the removal marker for `intro.swf`.
        [b'.', b'w', b'h', b'.', .., b'.', b's', b'w', b'a'..=b'm'] => false,
        [b'.', b'_' | b'#', ..] | [.., b'~'] | [b'.', .., b'.', b's', b'w', _] => true,
        [b't' | b'T', .., b'b' | b'B'] => base.eq_ignore_ascii_case(b"thumbs.db"),
        [b'd' | b'D', .., b'i' | b'I'] => base.eq_ignore_ascii_case(b"desktop.ini"),
        // Windows' mark on a download, once copied to Linux. WSL shows the colon as U+F03A.
        [.., b'r'] => base
            .strip_suffix(b"Zone.Identifier")
            .is_some_and(|name| name.ends_with(b":") || name.ends_with("\u{f03a}".as_bytes())),
        _ => false,
    }
}

/// Whether the name alone shows a secret: `.env` and its kin, and the private keys of SSH.
pub(super) fn is_secret_name(base: &str, is_dir: bool) -> bool {
    match base.as_bytes() {
        [b'.', b'e' | b'E', b'n' | b'N', b'v' | b'V'] => true,
        _ if is_dir => false,
        [b'.', b'e' | b'E', b'n' | b'N', b'v' | b'V', b'.' | b'-' | b'_', ..] => !is_template(base),
        b".envrc" | b"id_rsa" | b"id_dsa" | b"id_ecdsa" | b"id_ed25519" => true,
        _ => false,
    }
}

/// Whether a name such as `.env.example` says that the values in the file are made up.
pub(super) fn is_template(base: &str) -> bool {
    const WORDS: [&str; 9] =
        ["example", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema"];
    base.to_ascii_lowercase().split(['.', '-', '_']).any(|word| WORDS.contains(&word))
}

/// Cargo's target folder can have any name, so it is known by what Cargo puts in it.
pub fn is_cargo_target(folder: &Path) -> bool {
    let tagged_by_cargo = || {
        let tag = folder.join("CACHEDIR.TAG");
        tag.is_file() && std::fs::read_to_string(tag).is_ok_and(|tag| tag.contains("by cargo"))
    };
    // A target folder made by hand gets no tag, but each profile's folder in it has a lock.
    tagged_by_cargo()
        || folder.join(".rustc_info.json").exists()
        || folder.join(".cargo-lock").exists()
}
