//! Gathering a folder's contents from all layers.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::copy::Contents;
use crate::layer::{Content, Origin, OriginKind};
use crate::resolve::Resolver;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::name;

pub(super) struct Gathered {
    /// The highest layer that has the folder.
    pub origin: Origin,
    /// The folder on disk that already holds all of it, if there is one.
    pub loose_path: Option<PathBuf>,
    /// Named from the folder's parent.
    pub contents: Contents,
}

pub(super) fn gather(resolver: &Resolver, folder: &str) -> Result<Gathered> {
    let stack = resolver.detached_stack();
    let mut contents = Contents { folders: Vec::new(), files: Vec::new() };
    let mut has_one_layer = true;
    let mut supplier = None;
    let mut unlisted = vec![(folder.to_owned(), name::base(folder).to_owned())];
    while let Some((full_name, copy_name)) = unlisted.pop() {
        for entry in stack.read_dir(&full_name)? {
            has_one_layer &=
                supplier.get_or_insert_with(|| entry.origin().clone()) == entry.origin();
            let copy_name = name::join(&copy_name, entry.bare_name());
            if entry.is_dir() {
                unlisted.push((entry.name().to_owned(), copy_name));
            } else {
                contents.files.push((copy_name, stack.found_at(entry.name())?.content));
            }
        }
        contents.folders.push(copy_name);
    }
    check_size(folder, &contents)?;

    // Every layer has the top folder, even one that is missing from the disk.
    let highest = stack.require(folder)?.1;
    let origin = supplier.as_ref().filter(|_| folder.is_empty()).unwrap_or(highest).clone();
    let supplier = supplier.as_ref().unwrap_or(highest);
    let loose_path = loose_path(supplier, folder, &contents).filter(|path| {
        // What a debug build leaves out of the archive must not be found beside its files either.
        let is_source = supplier.kind() == OriginKind::SourceDir;
        has_one_layer && !(is_source && holds_more(path, &contents))
    });
    Ok(Gathered { origin, loose_path, contents })
}

/// Where `folder` lies in the layer `supplier`, if that is loose and has every file right there.
fn loose_path(supplier: &Origin, folder: &str, contents: &Contents) -> Option<PathBuf> {
    if !matches!(supplier.kind(), OriginKind::Dir | OriginKind::SourceDir) {
        return None;
    }
    // The disk may spell the folder in another case or Unicode form, so its files are asked.
    let depth = name::segments(folder).count();
    let mut homes = contents.files.iter().map(|(_, content)| match content {
        Content::Loose(file) => {
            file.path.ancestors().nth(name::segments(&file.name).count() - depth)
        }
        _ => None,
    });
    match homes.next() {
        Some(first) => first.filter(|_| homes.all(|home| home == first)).map(Path::to_owned),
        None => name::to_path(supplier.path()?, folder).ok().filter(|path| path.is_dir()),
    }
}

fn holds_more(folder: &Path, contents: &Contents) -> bool {
    let listed = contents.folders.len() + contents.files.len();
    WalkDir::new(folder).follow_links(true).into_iter().nth(listed).is_some()
}

/// Names can share their bytes, so a small mod could otherwise fill the disk.
fn check_size(folder: &str, contents: &Contents) -> Result<()> {
    let (mut total, mut limit) = (0_u64, 0);
    for (_, content) in &contents.files {
        if let Content::Packed(file) = content {
            total = total.saturating_add(file.extent.size);
            limit = limit.max(file.pack.archive().extraction_limit());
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
