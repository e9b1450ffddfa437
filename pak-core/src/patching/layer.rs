//! One layer that holds an archive as its patches leave it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use pak_base::error::Result;

use super::markers;
use super::tree::{Changes, Tree};
use crate::layer::{Key, Layer, Node, Origin, Row, RowKind, TableLayer};

/// The archive, or one of its patches.
#[derive(Clone)]
pub(super) struct Part {
    pub layer: Arc<Layer>,
    pub origin: Origin,
}

/// Where a file's bytes are: the position of a part, and the position of a row in that part.
#[derive(Clone, Copy, Default)]
struct Place {
    part: usize,
    row: usize,
}

/// Applies each of `parts` but the first to the first, in order. No file is read.
pub(super) fn patched(parts: Arc<[Part]>) -> Result<Layer> {
    let mut tree = Tree::from_iter(entries(&parts, 0)?);
    for position in 1..parts.len() {
        changes(&parts, position)?.apply_to(&mut tree);
    }

    let (mut rows, mut places) = (Vec::new(), Vec::new());
    for (name, place) in tree {
        let origin = place.filter(|it| it.part > 0).map(|it| parts[it.part].origin.clone());
        rows.push(Row { origin, ..Row::new(name, place.is_none()) });
        places.push(place.unwrap_or_default());
    }
    let holders = Arc::clone(&parts);
    let fetch = move |name: &str, position: usize| {
        let Place { part, row } = places[position];
        match &*holders[part].layer {
            Layer::Table(table) => table.fetch_row(name, row),
            live => live.find(Key::new(name)),
        }
    };
    let label = parts[0].origin.path().unwrap_or("the patched archive".as_ref());
    let problems = parts.iter().flat_map(|part| part.layer.problems(&part.origin)).collect();
    let mut table = TableLayer::listed(label, &rows, fetch)?.with_problems(problems);
    table.made_from = Some(AssertUnwindSafe(Box::new(parts)));
    Ok(Layer::Table(table))
}

/// The part of `layer` that has this origin. That is all of it, unless it has been patched.
pub(crate) fn part_from<'a>(layer: &'a Layer, origin: &Origin) -> &'a Layer {
    let Layer::Table(TableLayer { made_from: Some(source), .. }) = layer else { return layer };
    let mut parts = source.0.downcast_ref::<Arc<[Part]>>().into_iter().flat_map(|it| it.iter());
    parts.find(|part| part.origin == *origin).map_or(layer, |part| &part.layer)
}

/// The files and empty folders of one of `parts`.
fn entries(parts: &[Part], part: usize) -> Result<Vec<(String, Option<Place>)>> {
    let entry = |(row, Row { name, kind, .. })| {
        (name, (kind == RowKind::File).then_some(Place { part, row }))
    };
    Ok(parts[part].layer.rows()?.into_iter().enumerate().map(entry).collect())
}

fn changes(parts: &[Part], patch: usize) -> Result<Changes<Place>> {
    let mut changes = Changes { entries: Vec::new(), markers: Vec::new() };
    for (name, place) in entries(parts, patch)? {
        let is_empty = |node| matches!(node, Node::File(file) if file.info().size == 0);
        if markers::removed_name(&name).is_some()
            && parts[patch].layer.find(Key::new(&name))?.is_some_and(is_empty)
        {
            changes.markers.push(name);
        } else {
            changes.entries.push((name, place));
        }
    }
    Ok(changes)
}
