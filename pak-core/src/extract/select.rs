//! Which files and folders go out, and under what names.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name::{self, Alphabet};
use pak_base::sort;

use crate::read::{Catalog, FileInfo, Summary};

type Rename<'a> = Box<dyn FnMut(&str) -> String + Send + 'a>;
type Pass<'a> = fn(&mut Selector<'a>, &mut Selection) -> Result<()>;

/// A file or an empty folder that is to be written.
pub(super) struct Output {
    /// Its name in the destination. A folder's ends in `/`, so that it sorts beside its contents.
    pub name: String,
    /// Its name in the catalog.
    pub source: String,
    /// All zero for a folder.
    pub info: FileInfo,
}

impl Output {
    pub fn is_dir(&self) -> bool {
        self.name.ends_with('/')
    }
}

/// The options that choose and name the outputs.
///
/// Each pass is set along with an option that needs it, so that a program links only those it uses.
#[derive(Default)]
pub(super) struct Selector<'a> {
    subtree: String,
    only: Option<Vec<String>>,
    renames: Vec<Rename<'a>>,
    narrow: Option<Pass<'a>>,
    rename: Option<Pass<'a>>,
}

/// What a [`Selector`] chose.
pub(super) struct Selection {
    /// The names in a folder are neighbours, and no two collide.
    pub outputs: Vec<Output>,
    /// `None` unless `only` was called.
    pub scope: Option<Scope>,
    pub summary: Summary,
}

/// The files and folders that were given to `only`.
pub(super) struct Scope {
    /// Sorted, and in their comparable form.
    places: Vec<String>,
    comparable: fn(&str) -> String,
}

impl Scope {
    /// Whether `name`, or a folder that holds it, was asked for.
    pub fn covers(&self, name: &str) -> bool {
        let name = (self.comparable)(name);
        let has = |place: &str| self.places.binary_search_by(|it| it.as_str().cmp(place)).is_ok();
        has("") || has(&name) || name::folders_above(&name).any(has)
    }
}

impl<'a> Selector<'a> {
    pub fn set_subtree(&mut self, folder: &str) {
        folder.clone_into(&mut self.subtree);
        self.narrow = Some(Self::narrow);
    }

    pub fn add_only(&mut self, names: Vec<String>) {
        self.only.get_or_insert_default().extend(names);
        self.narrow = Some(Self::narrow);
    }

    pub fn add_rename(&mut self, rename: Rename<'a>) {
        self.renames.push(rename);
        self.rename = Some(Self::rename);
    }

    pub fn select(&mut self, catalog: &dyn Catalog) -> Result<Selection> {
        let mut outputs = Vec::new();
        let summary = catalog.list(&mut |source, info| {
            let name = source.to_owned() + if info.is_some() { "" } else { "/" };
            outputs.push(Output { name, source: source.into(), info: info.unwrap_or_default() });
        })?;
        let mut selection = Selection { outputs, scope: None, summary };
        for pass in [self.narrow, self.rename].iter().flatten() {
            pass(self, &mut selection)?;
        }
        Ok(selection)
    }

    /// Applies `subtree` and `only`.
    fn narrow(&mut self, selection: &mut Selection) -> Result<()> {
        let (finder, comparable) = (Finder::new(selection), selection.summary.comparable);
        let subtree = finder.require(&self.subtree)?;
        if finder.has_file(&subtree) {
            let message = format!("{} is a file, not a folder", quoted(&self.subtree));
            return Err(Error::new(ErrorKind::NotADirectory, message));
        }
        if let Some(only) = &self.only {
            let mut places = Vec::new();
            for typed in only {
                let place = finder.require(&name::join(&self.subtree, typed))?;
                places.push(place[subtree.len()..].trim_start_matches('/').to_owned());
            }
            sort::by(&mut places, String::cmp);
            selection.scope = Some(Scope { places, comparable });
        }
        let depth = name::segments(&subtree).count();
        let prefix = if subtree.is_empty() { subtree } else { subtree + "/" };
        selection.outputs.retain_mut(|output| {
            let is_inside = comparable(&output.source).starts_with(&prefix);
            output.name = output.name.splitn(depth + 1, '/').last().unwrap_or_default().to_owned();
            is_inside && selection.scope.as_ref().is_none_or(|scope| scope.covers(&output.name))
        });
        // Where case is ignored, two folders may have become one.
        settle(&mut selection.outputs)
    }

    fn rename(&mut self, selection: &mut Selection) -> Result<()> {
        for output in &mut selection.outputs {
            let ending = if output.is_dir() { "/" } else { "" };
            for rename in &mut self.renames {
                let typed = rename(output.name.trim_end_matches('/'));
                let name = stored_form(&typed).map_err(|why| {
                    let (old, new) = (quoted(&output.source), quoted(&typed));
                    let message = format!("cannot rename {old} to {new}: the new name {why}");
                    Error::new(ErrorKind::InvalidName, message)
                })?;
                output.name = name + ending;
            }
        }
        settle(&mut selection.outputs)
    }
}

/// Looks names up in a selection as people type them.
struct Finder<'a> {
    selection: &'a Selection,
    /// Its names in their comparable form, sorted.
    keys: Vec<String>,
}

impl<'a> Finder<'a> {
    fn new(selection: &'a Selection) -> Self {
        let comparable = selection.summary.comparable;
        let mut keys: Vec<_> = selection.outputs.iter().map(|it| comparable(&it.name)).collect();
        sort::by(&mut keys, String::cmp);
        Self { selection, keys }
    }

    fn has_file(&self, key: &String) -> bool {
        self.keys.binary_search(key).is_ok()
    }

    /// The comparable form of `typed`, which must be a file or a folder.
    fn require(&self, typed: &str) -> Result<String> {
        let Summary { alphabet, comparable, .. } = self.selection.summary;
        let name = alphabet.normalize(typed)?;
        let key = comparable(&name);
        let is_folder = || key.is_empty() || first_inside(&self.keys, &key, |it| it).is_some();
        if self.has_file(&key) || is_folder() {
            return Ok(key);
        }
        let names: Vec<_> = self.selection.outputs.iter().map(|it| it.source.as_str()).collect();
        let hint = alphabet.suggestion(&name, &names);
        Err(Error::new(ErrorKind::NotFound, format!("{} was not found{hint}", quoted(&name))))
    }
}

pub(super) fn sort_by_name(outputs: &mut [Output]) {
    sort::by(outputs, |a, b| a.name.cmp(&b.name));
}

/// The first of `sorted` whose name starts with `folder` and a `/`.
pub(super) fn first_inside<'a, T>(
    sorted: &'a [T],
    folder: &str,
    name: fn(&T) -> &str,
) -> Option<&'a T> {
    let prefix = format!("{folder}/");
    let first = sorted.get(sorted.partition_point(|it| name(it) < prefix.as_str()))?;
    name(first).starts_with(&prefix).then_some(first)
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

/// Puts outputs in order once their names have changed. It fails if a file has the name of another
/// file, or of a folder.
fn settle(outputs: &mut Vec<Output>) -> Result<()> {
    sort_by_name(outputs);
    outputs.dedup_by(|a, b| a.is_dir() && a.name == b.name);
    for (at, file) in outputs.iter().enumerate().filter(|(_, it)| !it.is_dir()) {
        let twin = outputs.get(at + 1).filter(|next| next.name == file.name);
        if let Some(other) = twin.or(first_inside(outputs, &file.name, |it| &it.name)) {
            let (a, b, name) = (quoted(&file.source), quoted(&other.source), quoted(&file.name));
            let message = format!("cannot extract both {a} and {b}: each needs the name {name}");
            return Err(Error::new(ErrorKind::AlreadyExists, message));
        }
    }
    Ok(())
}
