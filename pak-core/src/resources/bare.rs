//! Finding a file by its name alone, in whatever folder it is.

use std::collections::HashMap;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::{name, sort};

use crate::layer::{FileRef, Key, Node, Origin};
use crate::resolve::{Asset, Found, Purpose, Resolver, Stack};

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

/// A search for a file whose folder is not known.
pub(crate) struct Search<'a> {
    /// What was asked for, in its stored form.
    pub name: &'a str,
    /// The segments that the file's name may end in, with their case folded.
    pub suffixes: &'a [String],
    /// How well a file fits when names are compared with the given [`Equality`]. A lower rank is a
    /// better fit, and `None` is no fit.
    pub rank: &'a dyn Fn(&str, Equality) -> Option<u8>,
}

/// Whether two names count as the same.
pub(crate) type Equality = fn(&str, &str) -> bool;

#[cfg(feature = "resources")]
impl Resolver {
    /// The full name of the file called `name`, in whatever folder it is.
    ///
    /// The first layer with a match decides, so a flat `mods/wall.tga` overrides an embedded
    /// `textures/wall.tga`. Within that layer a file at the top wins, since `name` is its full
    /// name; otherwise two matches are an error that lists them. A name with a folder in it is a
    /// full name. Where case is ignored, a match in the exact case beats an otherwise equal one.
    ///
    /// Archives and [snapshots](crate::ResolverBuilder::snapshot) answer from an index, built on
    /// first use. A live folder is searched on each call.
    pub fn find_bare(&self, name: &str) -> Result<String> {
        let stack = self.stack();
        stack.respell(stack.find_bare(name, Purpose::Look)?.file.name())
    }

    /// Reads the file that [`find_bare`](Self::find_bare) finds.
    pub fn read_bare(&self, name: &str) -> Result<Asset> {
        let stack = self.stack();
        stack.load(stack.find_bare(name, Purpose::Read)?)
    }

    /// Every bare name that [`find_bare`](Self::find_bare) would refuse as ambiguous, in bytewise order.
    pub fn clashes(&self) -> Result<Vec<Clash>> {
        self.stack().clashes()
    }
}

#[cfg(all(feature = "packs", feature = "resources"))]
impl crate::packs::PakFile {
    /// What [`Resolver::clashes`] gives for this pack on its own.
    pub fn clashes(&self) -> Result<Vec<Clash>> {
        Resolver::builder().mount(crate::mount::Mount::pack(self.clone())).build()?.clashes()
    }
}

impl Stack {
    /// The file that [`Resolver::find_bare`] describes. `typed` need not be in its stored form.
    pub fn find_bare(&self, typed: &str, purpose: Purpose) -> Result<Found<'_>> {
        let name = &*name::normalize(typed)?;
        if !name.contains('/') {
            let rank = |file: &str, same: Equality| {
                same(name::base(file), name).then(|| u8::from(file.contains('/')))
            };
            let search = Search { name, suffixes: &[name::fold_case(name)], rank: &rank };
            if let Some(found) = self.search(&search, purpose)? {
                return Ok(found);
            }
        }
        self.require_file(Key::new(name), purpose)
    }

    /// The best fit in the first layer that has any.
    pub fn search(&self, search: &Search<'_>, purpose: Purpose) -> Result<Option<Found<'_>>> {
        for (position, layer) in self.layers.iter().enumerate() {
            let files = layer.files_ending(search.suffixes)?.into_iter();
            let mut fits: Vec<_> =
                files.filter_map(|file| Some((self.fit(search, &file)?, file))).collect();
            sort::by(&mut fits, Ord::cmp);
            // Suffixes may repeat, and a file must not clash with itself.
            fits.dedup();
            for equally_good in fits.chunk_by(|a, b| a.0 == b.0) {
                let mut visible = Vec::new();
                for (_, name) in equally_good {
                    // The file may be shadowed or removed, or deleted since a snapshot was taken.
                    match self.find(Key::new(name), Purpose::Look)? {
                        Some((at, Node::File(file))) if at <= position => visible.push((at, file)),
                        _ => {}
                    }
                }
                if visible.len() > 1 {
                    return Err(ambiguous(search.name, &visible, &layer.origin));
                }
                let Some((at, mut file)) = visible.pop() else { continue };
                if purpose == Purpose::Look || file.open()? {
                    return Ok(Some(self.found(at, file)));
                }
                // It has just been deleted, which may have uncovered a lower copy.
                if let Some(lower) = self.file(file.name(), purpose)? {
                    return Ok(Some(lower));
                }
            }
        }
        Ok(None)
    }

    /// A key that sorts better fits first: the rank of `file`, and then whether it reaches that
    /// rank only by ignoring case.
    fn fit(&self, search: &Search<'_>, file: &str) -> Option<(u8, bool)> {
        let exact = (search.rank)(file, |a, b| a == b);
        if !self.ignore_case {
            return Some((exact?, false));
        }
        let rank = (search.rank)(file, |a, b| name::fold_case(a) == name::fold_case(b))?;
        Some((rank, exact != Some(rank)))
    }

    fn clashes(&self) -> Result<Vec<Clash>> {
        // For each bare name: the highest layer that has it, and that layer's files of that name.
        let mut by_bare_name = HashMap::<String, (usize, Vec<String>)>::new();
        for (name, position) in self.files()?.into_iter().map(|file| (file.name, file.position)) {
            let bare_name = self.layers[position].placement.comparable(name::base(&name));
            let (highest, files) =
                by_bare_name.entry(bare_name.into_owned()).or_insert((position, Vec::new()));
            if position < *highest {
                (*highest, *files) = (position, Vec::new());
            }
            if position == *highest {
                files.push(name);
            }
        }
        let mut clashes = Vec::new();
        for (position, mut files) in by_bare_name.into_values() {
            // A file at the top beats those in folders.
            if files.iter().any(|file| !file.contains('/')) {
                files.retain(|file| !file.contains('/'));
            }
            if files.len() > 1 {
                clashes.push(Clash { files, origin: self.layers[position].origin.clone() });
            }
        }
        sort::by(&mut clashes, |a, b| a.bare_name().cmp(b.bare_name()));
        Ok(clashes)
    }
}

fn ambiguous(name: &str, files: &[(usize, FileRef)], origin: &Origin) -> Error {
    let mut listed: Vec<_> =
        files.iter().take(MAX_LISTED).map(|(_, file)| quoted(file.name())).collect();
    if files.len() > MAX_LISTED {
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
