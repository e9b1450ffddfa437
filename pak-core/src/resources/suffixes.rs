//! Finding a layer's files by how their names end.

use pak_base::error::{ErrorKind, Result};
use pak_base::{name, sort};

use crate::layer::{FolderLayer, Layer, Mounted, TableLayer};

impl Mounted {
    /// The files whose case-folded names end in one of `suffixes`, counting whole segments only,
    /// and perhaps more.
    pub(super) fn files_ending(&self, suffixes: &[String]) -> Result<Vec<String>> {
        let mut suffixes = suffixes.to_vec();
        // A suffix may reach into the folder `at`, which is no part of any inner name.
        if !self.placement.at.is_empty() {
            suffixes.iter_mut().for_each(|suffix| *suffix = name::base(suffix).to_owned());
        }
        Ok(self.outer_names(match &*self.layer {
            Layer::Folder(folder) => folder.files_ending(&suffixes)?,
            Layer::Table(table) => table.files_ending(&suffixes),
            Layer::Source(source) => source.current()?.files_ending(&suffixes)?,
        }))
    }
}

impl FolderLayer {
    /// It compares just the last segment.
    fn files_ending(&self, suffixes: &[String]) -> Result<Vec<String>> {
        let bases: Vec<_> = suffixes.iter().map(|suffix| name::base(suffix)).collect();
        let is_wanted = |base: &str| bases.contains(&name::fold_case(base).as_str());
        let mut files = Vec::new();
        if !self.exists()? {
            return Ok(files);
        }
        for item in self.tree.walk(&self.tree.top(), usize::MAX) {
            match item {
                Ok(item) if !item.is_dir && is_wanted(name::base(&item.name)) => {
                    files.push(item.name);
                }
                Ok(_) => {}
                // A bad file, such as a dangling link, is an error only if it has a wanted name.
                Err(error) => match error.path().filter(|path| !path.is_dir()) {
                    Some(path) if error.kind() != ErrorKind::NotFound => {
                        if is_wanted(&path.file_name().unwrap_or_default().to_string_lossy()) {
                            return Err(error);
                        }
                    }
                    _ => self.skip_or_fail(error, &mut Vec::new())?,
                },
            }
        }
        Ok(files)
    }
}

impl TableLayer {
    fn files_ending(&self, suffixes: &[String]) -> Vec<String> {
        let index = self.by_suffix.get_or_init(|| self.index_suffixes());
        let mut files = Vec::new();
        for start in suffixes.iter().map(|suffix| reversed(suffix)) {
            let first = index.partition_point(|(key, _)| *key < start);
            for &(_, row) in index[first..].iter().take_while(|(key, _)| key.starts_with(&start)) {
                files.push(self.table().row(row).name().to_owned());
            }
        }
        files
    }

    /// Each file's [reversed] name and its row, sorted, so that names that end alike are neighbours.
    fn index_suffixes(&self) -> Vec<(String, usize)> {
        let files = self.table().iter().zip(0..).filter(|(descriptor, _)| !descriptor.is_dir());
        let mut index: Vec<_> =
            files.map(|(file, row)| (reversed(&name::fold_case(file.name())), row)).collect();
        sort::by(&mut index, |a, b| a.0.cmp(&b.0));
        index
    }
}

/// The segments of `name` from the last to the first, each followed by a slash.
fn reversed(name: &str) -> String {
    name.rsplit('/').fold(String::with_capacity(name.len() + 1), |key, segment| key + segment + "/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layer::Row;

    #[test]
    fn a_suffix_with_a_folder_gives_only_the_files_in_such_a_folder() {
        for count in [250, 2500] {
            let rows: Vec<_> =
                (0..count).map(|n| Row::new(format!("art/{n}/Icon.png"), false)).collect();
            let layer = TableLayer::listed("x".as_ref(), &rows, |_, _| Ok(None)).unwrap();
            assert_eq!(layer.files_ending(&["7/icon.png".into()]), ["art/7/Icon.png"]);
            assert_eq!(layer.files_ending(&["icon.png".into()]).len(), count);
        }
    }
}
