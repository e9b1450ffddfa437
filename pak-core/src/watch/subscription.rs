//! Subscribing to the system's events for a resolver's folders and pack files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{io, iter};

use notify::RecursiveMode::{NonRecursive, Recursive};
use notify::{Config, EventHandler, RecommendedWatcher, Watcher};
use pak_base::error::{Error, ErrorKind, Result, quoted_path};
use pak_base::walk::Tree;
use pak_base::{name, sys};
use walkdir::WalkDir;

use crate::mount::Input;

/// A subscription to the inputs as they are now. After an input is created, moved or deleted, a
/// new subscription is needed.
pub(super) struct Subscription {
    /// Each input and its path with links followed, which is what some systems report.
    inputs: Vec<(Input, PathBuf)>,
    /// The links to folders inside the inputs, under the inputs' own paths.
    links: Vec<PathBuf>,
    _watcher: RecommendedWatcher,
}

/// What an event at some path has to do with an input.
pub(super) enum Relation {
    /// The event is inside the input. This is its path, under the input's own path.
    Inside(PathBuf),
    /// The event is at the input itself, or at a folder above it. This is the input's path.
    AtOrAbove(PathBuf),
}

impl Input {
    fn path(&self) -> &Path {
        match self {
            Self::Folder(tree) => &tree.root,
            Self::File(path) | Self::FileOrFolder(path) => path,
        }
    }

    /// Whether something at the relative path `inside` could make a difference. An editor's swap
    /// file cannot, and a scan after each write to it would walk every folder.
    fn depends_on(&self, inside: &Path) -> bool {
        let Self::Folder(Tree { root, filter, .. }) = self else {
            return false;
        };
        let (mut verdict, mut name, mut path) = (filter.root(), String::new(), root.clone());
        for segment in inside {
            let text = segment.to_string_lossy();
            let base = name::nfc(&text);
            (name, path) = (name::join(&name, &base), path.join(segment));
            // What has been deleted may have been a folder or a file.
            let apply = |folder| filter.apply(verdict, &name, &base, folder);
            let Some(next) = apply(Some(&path)).or_else(|| apply(None)) else { return false };
            verdict = next;
        }
        true
    }

    /// Only Linux watches through links, so they are not looked for elsewhere.
    fn links_to_folders(&self) -> impl Iterator<Item = PathBuf> {
        let is_followed = cfg!(target_os = "linux") && matches!(self, Self::Folder(_));
        let walk = is_followed.then(|| WalkDir::new(self.path()).min_depth(1).follow_links(true));
        let entries = walk.into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.path_is_symlink() && entry.file_type().is_dir())
            .map(walkdir::DirEntry::into_path)
    }
}

impl Subscription {
    pub fn new(inputs: Vec<Input>, handler: impl EventHandler) -> Result<Self> {
        let links = inputs.iter().flat_map(Input::links_to_folders).collect();
        let mut watcher =
            RecommendedWatcher::new(handler, Config::default()).map_err(watch_error)?;
        let inputs: Vec<_> = inputs
            .into_iter()
            .map(|input| {
                let real = follow_links(input.path());
                (input, real)
            })
            .collect();

        for (folder, depth) in folders_to_watch(&inputs) {
            let outcome = match depth {
                Depth::Tree => watch_tree(&mut watcher, &folder),
                Depth::Parent => watcher.watch(&folder, NonRecursive),
            };
            match outcome {
                Err(cause) if depth != Depth::Parent && folder.is_dir() => {
                    return Err(watch_error(cause));
                }
                Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(watch_error(cause));
                }
                // It is not there yet, or is a folder above that this user may not list.
                _ => {}
            }
        }
        Ok(Self { inputs, links, _watcher: watcher })
    }

    /// Whether a link to a folder was at or below `path`. It shares one watch with its target, so
    /// the target is no longer watched once the link has gone.
    pub fn had_links_at(&self, path: &Path) -> bool {
        self.links.iter().any(|link| link.starts_with(path))
    }

    pub fn relations(&self, event_path: &Path) -> impl Iterator<Item = Relation> {
        self.inputs.iter().filter_map(move |(input, real)| {
            let path = input.path();
            let unfollowed = || Some(follow_links(path.parent()?).join(path.file_name()?));
            if let Some(inside) =
                event_path.strip_prefix(real).ok().filter(|rest| *rest != Path::new(""))
            {
                return input.depends_on(inside).then(|| Relation::Inside(path.join(inside)));
            }
            let is_at_or_above = real.starts_with(event_path)
                || (event_path.file_name() == path.file_name()
                    && unfollowed().as_deref() == Some(event_path));
            is_at_or_above.then(|| Relation::AtOrAbove(path.to_owned()))
        })
    }
}

/// On Linux `notify` gives up at the first folder that may not be read, such as `lost+found`, so
/// the others are then watched one by one.
fn watch_tree(watcher: &mut RecommendedWatcher, root: &Path) -> notify::Result<()> {
    let is_forbidden = |cause: &notify::Error| match &cause.kind {
        notify::ErrorKind::Io(cause) => cause.kind() == io::ErrorKind::PermissionDenied,
        _ => false,
    };
    match watcher.watch(root, Recursive) {
        Err(cause) if is_forbidden(&cause) => {}
        other => return other,
    }
    let items = WalkDir::new(root).follow_links(true).into_iter().flatten();
    for folder in items.filter(|item| item.file_type().is_dir()) {
        match watcher.watch(folder.path(), NonRecursive) {
            Err(cause)
                if folder.depth() > 0 && (is_forbidden(&cause) || !folder.path().exists()) => {}
            other => other?,
        }
    }
    Ok(())
}

/// How much of a folder is watched. Each depth covers the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// Its own items, if that is allowed, to see an input come and go.
    Parent,
    /// Everything inside it.
    Tree,
}

/// The folders to watch, none of which lies in a watched tree. A second watch of a folder would
/// spoil the first on Linux, and leak its handle on Windows.
fn folders_to_watch(inputs: &[(Input, PathBuf)]) -> BTreeMap<PathBuf, Depth> {
    let mut folders = BTreeMap::new();
    let mut add = |folder, depth: Depth| {
        let deepest = folders.entry(folder).or_insert(depth);
        *deepest = depth.max(*deepest);
    };
    for (input, real) in inputs {
        // The nearest folder above sees an input come and go, which the input itself cannot.
        for path in [input.path(), real] {
            if let Some(above) = path.ancestors().skip(1).find(|folder| folder.is_dir()) {
                add(follow_links(above), Depth::Parent);
            }
        }
        match input {
            Input::Folder(_) => add(real.clone(), Depth::Tree),
            Input::File(_) | Input::FileOrFolder(_) => {}
        }
    }
    let all = folders.clone();
    folders.retain(|folder, _| {
        !folder.ancestors().skip(1).any(|up| all.get(up) == Some(&Depth::Tree))
    });
    folders
}

/// `path` with links followed as far as it exists, even those that lead to nothing yet.
fn follow_links(path: &Path) -> PathBuf {
    let step = |path: &PathBuf| {
        let existing = path.ancestors().find(|above| above.symlink_metadata().is_ok())?;
        let mut next: PathBuf = sys::follow_links(existing).components().collect();
        next.extend(path.strip_prefix(existing).ok()?);
        (next != *path).then_some(next)
    };
    // A link may lead into itself.
    iter::successors(Some(path.to_owned()), step).take(sys::MAX_LINKS).last().unwrap_or_default()
}

pub(super) fn watch_error(mut cause: notify::Error) -> Error {
    let path = std::mem::take(&mut cause.paths).pop();
    let what = path.as_deref().map_or("files".to_owned(), quoted_path);
    let fix = match cause.kind {
        notify::ErrorKind::MaxFilesWatch => " Raise `fs.inotify.max_user_watches`.",
        _ => "",
    };
    let error = Error::new(ErrorKind::Io, format!("cannot watch {what}: {cause}{fix}"));
    match path {
        Some(path) => error.at(&path),
        None => error,
    }
}
