//! Noticing a mod that does nothing because its files are wrapped in an extra folder.
//!
//! That happens when `frost.zip`, which holds `frost/`, is renamed or is unpacked into a folder of
//! its own. The mod is mounted as it is, because the guess may be wrong, and gets a problem.

use std::collections::{HashMap, HashSet};

use pak_base::error::{Error, ErrorKind, quoted};
use pak_base::name;

use crate::layer::{Mounted, Origin, Placement, Row, RowKind};

/// The mods without a marker file, each with the inner folder in which its files are taken to start.
pub(super) type Tops = HashMap<Origin, String>;

/// A problem for each such mod among `layers`, of which the highest is first.
pub(super) fn problems(layers: &[Mounted], tops: &Tops) -> Vec<Error> {
    let is_mod = |layer: &Mounted| tops.contains_key(&layer.origin);
    let highest_mod = layers.iter().position(is_mod).unwrap_or(layers.len());
    let (mut problems, mut lower_files) = (Vec::new(), HashSet::new());
    for layer in layers[highest_mod..].iter().rev() {
        // A layer that cannot be listed has a problem of its own already.
        let rows = layer.rows().unwrap_or_default();
        let top = tops.get(&layer.origin);
        if let Some(folder) = top.and_then(|top| extra_folder(layer, top, &rows, &lower_files)) {
            let why = format!(
                "overrides nothing, because its files are inside the extra folder {}; move them up \
                 out of it",
                quoted(&folder)
            );
            problems.push(layer.origin.error(ErrorKind::InvalidInput, &why));
            // Its files are not noted, or another mod with the same mistake would override them.
            continue;
        }
        let files = rows.iter().filter(|row| row.kind == RowKind::File);
        lower_files.extend(files.map(|row| layer.placement.comparable(&row.name).into_owned()));
    }
    problems
}

/// The folder from inside which a mod would override one of `lower_files`, if it overrides none as
/// it is. `rows` are the mod's own.
fn extra_folder(
    layer: &Mounted,
    top: &str,
    rows: &[Row],
    lower_files: &HashSet<String>,
) -> Option<String> {
    let overrides = |name: &str, kind| {
        kind != RowKind::Folder && lower_files.contains(&*layer.placement.comparable(name))
    };
    if rows.iter().any(|row| overrides(&row.name, row.kind)) {
        return None;
    }
    // Each file is tried as if the mod had been mounted from the top folder that holds that file.
    let subtree = layer.placement.subtree.strip_prefix(top)?.trim_start_matches('/');
    let as_given = Placement { subtree: subtree.to_owned(), ..layer.placement.clone() };
    let depth = name::segments(top).count();
    layer.layer.rows().ok()?.into_iter().find_map(|row| {
        let folder = name::folders_above(&row.name).nth(depth)?.to_owned();
        let outer = as_given.inside(&folder).outer(row.name)?;
        overrides(&outer, row.kind).then_some(folder)
    })
}
