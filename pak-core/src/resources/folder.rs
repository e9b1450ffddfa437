//! Gathering folders' contents from all layers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;
use walkdir::WalkDir;

use super::copy::{Inventory, InventoryFile};
use crate::layer::{FileRef, Key, Mounted, Origin, OriginKind};
use crate::read;
use crate::resolve::{Purpose, Stack};

/// What a request for folders must hand out.
pub(super) struct FolderContents {
    /// The highest layer that has the first folder.
    pub origin: Origin,
    /// Where that folder is on disk, if all that was asked for is there already.
    pub loose_path: Option<PathBuf>,
    /// The name of that folder in a copy.
    pub copy_name: String,
    pub inventory: Inventory,
}

/// Lists `folders`, of which there is at least one, in their places relative to each other.
///
/// The innermost folder that holds them all is called the *top*. A copy has the top's base name, and
/// inside it only what was asked for.
pub(super) fn gather(stack: &Stack, folders: &[String]) -> Result<FolderContents> {
    let spelled = folders.iter().map(|it| stack.respell(it)).collect::<Result<Vec<_>>>()?;
    let top = common_folder(&spelled);
    let items = RequestedItems::new(stack, folders, top)?;
    check_size(&folders[0], &items.files)?;

    // Every layer has the folder "", even one that is missing from the disk. So for that folder the
    // origin is the first layer that supplied something.
    let highest = stack.require(Key::new(&folders[0]))?.0;
    let first_supplier = items.suppliers.first().filter(|_| folders[0].is_empty());
    let origin = first_supplier.unwrap_or(&highest.origin).clone();

    let below_top = relative_to(top, &spelled[0]);
    let loose_path = items
        .top_on_disk(top, highest)
        .map(|top| name::segments(&below_top).fold(top, |path, segment| path.join(segment)))
        .filter(|path| path.is_dir());
    let copy_name = name::join(name::base(top), &below_top);
    Ok(FolderContents { origin, loose_path, copy_name, inventory: items.inventory })
}

/// Everything in the folders that were asked for, at every depth.
#[derive(Default)]
struct RequestedItems {
    inventory: Inventory,
    /// Each file, with its name relative to the top.
    files: Vec<(String, FileRef)>,
    /// The layers that the files and folders come from.
    suppliers: Vec<Origin>,
}

impl RequestedItems {
    fn new(stack: &Stack, folders: &[String], top: &str) -> Result<Self> {
        let copy_name = |below_top: &str| name::join(name::base(top), below_top);
        let mut items = Self::default();
        let (mut pending, mut seen) = (folders.to_vec(), HashSet::new());
        while let Some(folder) = pending.pop() {
            let in_copy = copy_name(&relative_to(top, &stack.respell(&folder)?));
            if !seen.insert(in_copy.clone()) {
                continue;
            }
            items.inventory.folders.push(in_copy);
            for entry in stack.read_dir(&folder)? {
                if !items.suppliers.contains(entry.origin()) {
                    items.suppliers.push(entry.origin().clone());
                }
                if entry.is_dir() {
                    pending.push(entry.name().to_owned());
                } else if let Some(found) = stack.file(entry.name(), Purpose::Look)? {
                    let name = relative_to(top, entry.name());
                    items.inventory.files.push(InventoryFile::new(copy_name(&name), &found.file));
                    items.files.push((name, found.file));
                }
            }
        }
        Ok(items)
    }

    /// The folder on disk that can be handed out as `top`, if one layer has all of it as loose files.
    /// `highest` is the highest layer that has the first folder.
    fn top_on_disk(&self, top: &str, highest: &Mounted) -> Option<PathBuf> {
        let supplier = match &self.suppliers[..] {
            [] => &highest.origin,
            [only] => only,
            _ => return None,
        };
        let has_no_files = self.files.is_empty();
        let path = if has_no_files && highest.placement.keeps_names() && is_loose(supplier) {
            name::to_path(supplier.path()?, top).ok()?
        } else {
            common_root(&self.files)?
        };
        // A library that is given the path must not find there a file that a debug build leaves out,
        // or a link that a lookup would refuse.
        let may_hide_files = supplier.kind() == OriginKind::SourceDir || has_link(&path);
        let shows_too_much = may_hide_files && holds_more(&path, &self.inventory);
        (!shows_too_much).then_some(path)
    }
}

/// `name` without the folder `top`. It counts segments, since the two may be spelled in other cases.
fn relative_to(top: &str, name: &str) -> String {
    name::segments(name).skip(name::segments(top).count()).collect::<Vec<_>>().join("/")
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

/// The folder on disk that has every one of `files` under its relative name, if there is one.
fn common_root(files: &[(String, FileRef)]) -> Option<PathBuf> {
    let mut roots = files.iter().map(|(name, file)| {
        let path = file.path()?;
        let root = path.ancestors().nth(name::segments(name).count())?;
        (name::from_path(path.strip_prefix(root).ok()?).ok()? == *name).then_some(root)
    });
    let first = roots.next()?;
    first.filter(|_| roots.all(|root| root == first)).map(Path::to_owned)
}

fn has_link(folder: &Path) -> bool {
    WalkDir::new(folder).min_depth(1).into_iter().flatten().any(|item| item.path_is_symlink())
}

/// Whether the folder on disk has more items than `inventory` lists.
fn holds_more(folder: &Path, inventory: &Inventory) -> bool {
    let listed = inventory.folders.len() + inventory.files.len();
    WalkDir::new(folder).follow_links(true).into_iter().nth(listed).is_some()
}

/// Refuses a folder that is far larger than its archives. Many names can share the same bytes, so a
/// small mod could otherwise fill the disk.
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
