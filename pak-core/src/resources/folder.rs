//! Gathering folders' contents from all layers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;
use walkdir::WalkDir;

use super::copy::{Inventory, Wanted};
use crate::layer::{FileRef, Key, Origin, OriginKind};
use crate::read;
use crate::resolve::{Purpose, Stack};

pub(super) struct Gathered {
    /// The highest layer that has the first folder.
    pub origin: Origin,
    /// Where that folder is on disk, if all that was asked for is there already.
    pub loose_path: Option<PathBuf>,
    /// Its name in the inventory.
    pub copy_name: String,
    pub inventory: Inventory,
}

/// Gathers `folders`, of which there is at least one, in their places relative to each other.
pub(super) fn gather(stack: &Stack, folders: &[String]) -> Result<Gathered> {
    let spelled = folders.iter().map(|it| stack.respell(it)).collect::<Result<Vec<_>>>()?;
    let top = common_folder(&spelled);
    let depth = name::segments(top).count();
    let below_top = |name: &str| name::segments(name).skip(depth).collect::<Vec<_>>().join("/");
    let copy_name = |below_top: &str| name::join(name::base(top), below_top);

    let (mut inventory, mut files) = (Inventory::default(), Vec::new());
    let mut suppliers: Vec<Origin> = Vec::new();
    let (mut unlisted, mut listed) = (folders.to_vec(), HashSet::new());
    while let Some(folder) = unlisted.pop() {
        let spelled = copy_name(&below_top(&stack.respell(&folder)?));
        if !listed.insert(spelled.clone()) {
            continue;
        }
        inventory.folders.push(spelled);
        for entry in stack.read_dir(&folder)? {
            if !suppliers.contains(entry.origin()) {
                suppliers.push(entry.origin().clone());
            }
            if entry.is_dir() {
                unlisted.push(entry.name().to_owned());
            } else if let Some(found) = stack.file(entry.name(), Purpose::Look)? {
                let name = below_top(entry.name());
                inventory.files.push(Wanted::new(copy_name(&name), &found.file));
                files.push((name, found.file));
            }
        }
    }
    check_size(&folders[0], &files)?;

    // Every layer has the top folder, even one that is missing from the disk.
    let highest = stack.require(Key::new(&folders[0]))?.0;
    let first = suppliers.first().filter(|_| folders[0].is_empty());
    let origin = first.unwrap_or(&highest.origin).clone();
    let supplier = suppliers.first().unwrap_or(&origin);
    let home = match &files[..] {
        [] if highest.placement.keeps_names() && is_loose(supplier) => {
            supplier.path().and_then(|root| name::to_path(root, top).ok())
        }
        files => home_of(files),
    };
    // A library must not find there what a debug build leaves out, nor a link that a lookup refuses.
    let is_source = supplier.kind() == OriginKind::SourceDir;
    let shows_too_much =
        |home: &Path| (is_source || has_link(home)) && holds_more(home, &inventory);
    let home = home.filter(|home| suppliers.len() < 2 && !shows_too_much(home));
    let own = below_top(&spelled[0]);
    let loose_path = home.map(|home| name::segments(&own).fold(home, |path, it| path.join(it)));
    let loose_path = loose_path.filter(|path| path.is_dir());
    Ok(Gathered { origin, loose_path, copy_name: copy_name(&own), inventory })
}

/// The innermost folder that is or holds each of `folders`.
fn common_folder(folders: &[String]) -> &str {
    let covers = |top: &str, it: &str| it == top || name::folders_above(it).any(|up| up == top);
    let candidates = name::folders_above(&folders[0]).chain([folders[0].as_str()]);
    candidates.filter(|top| folders.iter().all(|folder| covers(top, folder))).last().unwrap_or("")
}

fn is_loose(layer: &Origin) -> bool {
    matches!(layer.kind(), OriginKind::Dir | OriginKind::SourceDir)
}

/// The folder on disk in which each of `files` lies under the name beside it, if there is one.
fn home_of(files: &[(String, FileRef)]) -> Option<PathBuf> {
    let mut homes = files.iter().map(|(name, file)| {
        let path = file.path()?;
        let home = path.ancestors().nth(name::segments(name).count())?;
        (name::from_path(path.strip_prefix(home).ok()?).ok()? == *name).then_some(home)
    });
    let first = homes.next()?;
    first.filter(|_| homes.all(|home| home == first)).map(Path::to_owned)
}

fn has_link(folder: &Path) -> bool {
    WalkDir::new(folder).min_depth(1).into_iter().flatten().any(|item| item.path_is_symlink())
}

fn holds_more(folder: &Path, inventory: &Inventory) -> bool {
    let listed = inventory.folders.len() + inventory.files.len();
    WalkDir::new(folder).follow_links(true).into_iter().nth(listed).is_some()
}

/// Names can share their bytes, so a small mod could otherwise fill the disk.
fn check_size(folder: &str, files: &[(String, FileRef)]) -> Result<()> {
    let (mut total, mut limit) = (0_u64, 0);
    for info in files.iter().map(|(_, file)| file.info()) {
        if let Some(archive_size) = info.archive_size {
            total = total.saturating_add(info.size);
            limit = limit.max(read::extraction_limit(archive_size));
        }
    }
    if total <= limit {
        return Ok(());
    }
    let message = format!(
        "the folder {} unpacks to {total} bytes, which is over the limit of {limit} for its \
         packs; request its files one by one",
        quoted(folder)
    );
    Err(Error::new(ErrorKind::TooLarge, message))
}
