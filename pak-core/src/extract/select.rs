//! Which files and folders go out, and under what names.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name::{self, Alphabet};
use pak_base::sort;

use crate::read::{Catalog, FileInfo};

pub(super) type Rename<'a> = Box<dyn FnMut(&str) -> String + Send + 'a>;

/// A file or an empty folder that is to be written.
pub(super) struct Output {
    /// Its name in the destination. A folder's ends in `/`, so that it sorts beside its contents.
    pub name: String,
    /// Its name in the catalog.
    pub source: String,
    /// All zero for a folder.
    pub info: FileInfo,
}

/// The options that choose and name the outputs.
#[derive(Default)]
pub(super) struct Selector<'a> {
    pub subtree: String,
    pub only: Option<Vec<String>>,
    pub renames: Vec<Rename<'a>>,
}

/// What a [`Selector`] chose.
pub(super) struct Selection {
    /// In bytewise order of name. No two collide.
    pub outputs: Vec<Output>,
    pub scope: Scope,
    /// See [`Inventory::stored_size`](crate::read::Inventory::stored_size).
    pub stored_size: Option<u64>,
}

/// The sorted names that were given to `only`, if it was called.
pub(super) struct Scope(Option<Vec<String>>);

impl Scope {
    /// Whether `name`, or a folder that holds it, was asked for.
    pub fn covers(&self, name: &str) -> bool {
        let Some(places) = &self.0 else { return true };
        let has = |place: &str| places.binary_search_by(|it| it.as_str().cmp(place)).is_ok();
        has("") || has(name) || name::folders_above(name).any(has)
    }
}

impl Selector<'_> {
    pub fn select(&mut self, catalog: &dyn Catalog) -> Result<Selection> {
        let (subtree, inventory) = (catalog.find(&self.subtree)?, catalog.list()?);
        if inventory.items.iter().any(|(name, info)| *name == subtree && info.is_some()) {
            let message = format!("{} is a file, not a folder", quoted(&subtree));
            return Err(Error::new(ErrorKind::NotADirectory, message));
        }
        let scope = self.scope(catalog, &subtree)?;

        let mut outputs = Vec::new();
        for (source, info) in inventory.items {
            let Some(name) = inside(&subtree, &source).filter(|it| scope.covers(it)) else {
                continue;
            };
            let mut name = self.renamed(name)?;
            if info.is_none() {
                name.push('/');
            }
            outputs.push(Output { name, source, info: info.unwrap_or_default() });
        }
        sort::by(&mut outputs, |a, b| a.name.cmp(&b.name));
        outputs.dedup_by(|a, b| a.name.ends_with('/') && a.name == b.name);
        if !self.renames.is_empty() {
            check_collisions(&outputs)?;
        }
        Ok(Selection { outputs, scope, stored_size: inventory.stored_size })
    }

    fn scope(&self, catalog: &dyn Catalog, subtree: &str) -> Result<Scope> {
        let Some(only) = &self.only else { return Ok(Scope(None)) };
        let mut places = Vec::new();
        for typed in only {
            let found = catalog.find(&name::join(subtree, typed))?;
            places.push(inside(subtree, &found).unwrap_or_default().to_owned());
        }
        sort::by(&mut places, String::cmp);
        Ok(Scope(Some(places)))
    }

    fn renamed(&mut self, original: &str) -> Result<String> {
        let mut name = original.to_owned();
        for rename in &mut self.renames {
            let typed = rename(&name);
            name = stored_form(&typed).map_err(|why| {
                let (original, typed) = (quoted(original), quoted(&typed));
                let message = format!("cannot rename {original} to {typed}: the new name {why}");
                Error::new(ErrorKind::InvalidName, message)
            })?;
        }
        Ok(name)
    }
}

/// `name` relative to `folder`, if it lies inside that.
fn inside<'a>(folder: &str, name: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(name) } else { name.strip_prefix(folder)?.strip_prefix('/') }
}

/// Tidies the separators of a new name, and checks it. Accents stay as they were typed, since the
/// program may go on to use the same text in a path.
fn stored_form(typed: &str) -> Result<String, String> {
    if typed.starts_with(['/', '\\']) {
        return Err("starts with a separator, and must be relative to the destination".to_owned());
    }
    let name = Alphabet::ASCII.normalize_unchecked(typed).ok_or(name::Fault::TooLong);
    match name.and_then(|name| name::check(&name).map(|()| name)) {
        Ok(name) => Ok(String::from_utf8_lossy(&name).into_owned()),
        Err(fault) => Err(fault.to_string()),
    }
}

/// Fails if a file has the name of another file, or of a folder.
fn check_collisions(outputs: &[Output]) -> Result<()> {
    for (at, file) in outputs.iter().enumerate().filter(|(_, it)| !it.name.ends_with('/')) {
        let (later, folder) = (&outputs[at + 1..], format!("{}/", file.name));
        let twin = later.first().filter(|it| it.name == file.name);
        let first_inside = later.get(later.partition_point(|it| it.name < folder));
        if let Some(other) = twin.or(first_inside.filter(|it| it.name.starts_with(&folder))) {
            let (a, b, name) = (quoted(&file.source), quoted(&other.source), quoted(&file.name));
            let message = format!("once renamed, {a} and {b} would both need the name {name}");
            return Err(Error::new(ErrorKind::AlreadyExists, message));
        }
    }
    Ok(())
}
