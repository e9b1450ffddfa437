//! Finding a file by its name alone, in whatever folder it is.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::stack::Stack;
use super::{Asset, Resolver};
use crate::layer::{Content, Node, Origin, TableLayer};
use crate::read::PakFile;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

/// The most files that a message lists.
const MAX_LISTED: usize = 10;

/// A bare name that fits several files equally well, so that [`Resolver::find_bare`] refuses it.
///
/// Where case is ignored, a spelling that is exact for just one of the files is still accepted.
#[derive(Clone, Debug)]
pub struct Clash {
    files: Vec<String>,
    origin: Origin,
}

impl Clash {
    /// The name that the files share.
    pub fn bare_name(&self) -> &str {
        name::base(&self.files[0])
    }

    /// The full names that it fits, at least two, in bytewise order.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The layer that holds them.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }
}

/// The file that answers a name.
pub(crate) struct Found {
    pub content: Content,
    pub origin: Origin,
    pub align: usize,
}

impl Found {
    pub fn load(self) -> Result<Asset> {
        Asset::load(self.content, self.origin, self.align)
    }
}

/// A search for a file whose folder is not known.
pub(crate) struct Search<'a> {
    /// What was asked for, in its stored form.
    pub name: &'a str,
    /// The last segments that the file may have, with their case folded.
    pub bases: &'a [String],
    /// How well a file fits, the lowest best, when it is compared with the given [`Equality`].
    pub rank: &'a dyn Fn(&str, Equality) -> Option<u8>,
}

/// Whether two names count as the same.
pub(crate) type Equality = fn(&str, &str) -> bool;

impl Resolver {
    /// The full name of the file called `name`, in whatever folder it is.
    ///
    /// The first layer with a match decides, so a flat `mods/wall.tga` overrides an embedded
    /// `textures/wall.tga`. Within that layer a file at the top wins, since `name` is its full
    /// name; otherwise two matches are an error that lists them. A name with a folder in it is a
    /// full name.
    ///
    /// Archives and [snapshots](super::ResolverBuilder::snapshot) answer from an index, built on
    /// first use. A live folder is searched on each call.
    pub fn find_bare(&self, name: &str) -> Result<String> {
        Ok(self.find_file(name)?.content.name().to_owned())
    }

    /// Reads the file that [`find_bare`](Self::find_bare) finds.
    pub fn read_bare(&self, name: &str) -> Result<Asset> {
        self.find_file(name)?.load()
    }

    /// Every bare name that [`find_bare`](Self::find_bare) would refuse as ambiguous, in bytewise order.
    pub fn clashes(&self) -> Result<Vec<Clash>> {
        self.detached_stack().clashes()
    }

    pub(crate) fn find_file(&self, name: &str) -> Result<Found> {
        let name = &*name::normalize(name)?;
        let stack = self.detached_stack();
        if !name.contains('/') {
            let rank = |file: &str, same: Equality| {
                same(name::base(file), name).then(|| u8::from(file.contains('/')))
            };
            let search = Search { name, bases: &[name::fold_case(name)], rank: &rank };
            if let Some(found) = stack.search(&search)? {
                return Ok(found);
            }
        }
        stack.found_at(name)
    }
}

impl PakFile {
    /// What [`Resolver::clashes`] gives for this pack on its own.
    pub fn clashes(&self) -> Result<Vec<Clash>> {
        let layer = Box::new(TableLayer::pack(self.clone()));
        Stack { layers: vec![layer], ignore_case: false, align: self.align() }.clashes()
    }
}

impl Stack {
    /// The file with this full name.
    pub fn found_at(self: &Arc<Self>, name: &str) -> Result<Found> {
        let (content, origin) = self.require_file(name)?;
        Ok(Found { content, origin: origin.clone(), align: self.align })
    }

    /// The best fit in the first layer that has any.
    pub fn search(&self, search: &Search<'_>) -> Result<Option<Found>> {
        for (position, layer) in self.layers.iter().enumerate() {
            let mut best = Vec::new();
            let mut best_fit = (u8::MAX, true);
            for name in layer.files_called(search.bases)? {
                let Some(fit) = self.fit(search, &name).filter(|&fit| fit <= best_fit) else {
                    continue;
                };
                // A snapshot lists files that have since been deleted.
                let Some(Node::File(content)) = layer.find(&name)? else { continue };
                if self.is_shadowed(&name, position)? {
                    continue;
                }
                if fit < best_fit {
                    best_fit = fit;
                    best.clear();
                }
                best.push(content);
            }
            if best.len() > 1 {
                return Err(ambiguous(search.name, &best, layer.origin()));
            }
            if let Some(content) = best.pop() {
                let origin = layer.origin().clone();
                return Ok(Some(Found { content, origin, align: self.align }));
            }
        }
        Ok(None)
    }

    /// The rank of `file`, and then whether it takes ignoring case to reach that rank.
    fn fit(&self, search: &Search<'_>, file: &str) -> Option<(u8, bool)> {
        let exact = (search.rank)(file, |a, b| a == b);
        if !self.ignore_case {
            return Some((exact?, false));
        }
        let rank = (search.rank)(file, |a, b| name::fold_case(a) == name::fold_case(b))?;
        Some((rank, exact != Some(rank)))
    }

    fn clashes(&self) -> Result<Vec<Clash>> {
        let mut clashes = Vec::new();
        let mut decided = HashSet::new();
        for (position, layer) in self.layers.iter().enumerate() {
            let mut namesakes = HashMap::<_, Vec<_>>::new();
            for name in layer.files()? {
                let base = self.comparable(name::base(&name));
                if !decided.contains(&base) && !self.is_shadowed(&name, position)? {
                    namesakes.entry(base).or_default().push(name);
                }
            }
            for (base, mut files) in namesakes {
                decided.insert(base);
                if files.iter().any(|file| !file.contains('/')) {
                    files.retain(|file| !file.contains('/'));
                }
                if files.len() > 1 {
                    clashes.push(Clash { files, origin: layer.origin().clone() });
                }
            }
        }
        clashes.sort_unstable_by(|a, b| a.bare_name().cmp(b.bare_name()));
        Ok(clashes)
    }
}

fn ambiguous(name: &str, files: &[Content], origin: &Origin) -> Error {
    let mut listed: Vec<_> = files.iter().map(|file| quoted(file.name())).collect();
    listed.sort_unstable();
    if listed.len() > MAX_LISTED {
        listed.truncate(MAX_LISTED);
        listed.push(format!("{} more", files.len() - MAX_LISTED));
    }
    let last = listed.pop().unwrap_or_default();
    let message = format!(
        "{} fits {} and {last} in {origin}; ask for one by its full name",
        quoted(name),
        listed.join(", "),
    );
    Error::new(ErrorKind::Ambiguous, message)
}
