//! Listing one folder of a table, whose rows are only the files at every depth.

use super::{Place, Table};

/// Yields the name of each file and folder directly inside a folder, and what it is.
#[derive(Clone)]
pub struct ChildCursor<'a> {
    /// The folder's rows, named from the folder.
    inside: Table<'a>,
    /// The same rows, named as the caller wants them.
    outside: Table<'a>,
    row: usize,
    /// The name that was yielded last.
    latest: &'a str,
}

impl<'a> ChildCursor<'a> {
    pub(super) fn new(inside: Table<'a>, outside: Table<'a>) -> Self {
        Self { inside, outside, row: 0, latest: "" }
    }

    /// A folder that must be listed before `child` although its rows come later. The folder `a` is
    /// listed before `a.txt`, but the row `a/x` follows it, because `.` sorts before `/`.
    fn folder_listed_before(&self, child: &'a str) -> Option<&'a str> {
        let starts = child.match_indices(|c| c < '/').map(|(end, _)| &child[..end]);
        starts
            .filter(|&start| start > self.latest)
            .find(|start| !self.inside.rows_in(start.as_bytes()).is_empty())
    }
}

impl<'a> Iterator for ChildCursor<'a> {
    type Item = (&'a str, Place<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        while self.row < self.inside.len() {
            let name = self.inside.row(self.row).name();
            let child = name.split_once('/').map_or(name, |(folder, _)| folder);
            if child <= self.latest {
                self.row = self.inside.rows_in(child.as_bytes()).end;
                continue;
            }
            let descriptor = self.outside.row(self.row);
            self.latest = self.folder_listed_before(child).unwrap_or(child);
            self.row += usize::from(self.latest == child);

            let (full_name, beyond) = (descriptor.name(), name.len() - self.latest.len());
            let is_file = beyond == 0 && !descriptor.is_dir();
            let place = if is_file { Place::File(descriptor) } else { Place::Folder };
            return Some((&full_name[..full_name.len() - beyond], place));
        }
        None
    }
}
